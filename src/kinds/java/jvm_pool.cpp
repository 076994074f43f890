#include "kinds/java/jvm_pool.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/system.hpp"
#include "base/text.hpp"

namespace quern {

JvmPool::JvmPool(std::vector<std::string> java, const Configuration& conf)
    : java_(std::move(java)), cache_(conf, "java_" + random_token()) {}

void JvmPool::warm_up(const JvmOptions& options) {
  const std::lock_guard lock(mutex_);
  start(options);
}

void JvmPool::start(const JvmOptions& options) {
  idle_.push_back(std::make_unique<TaskJvm>(java_, options,
                                            formatted("{}/jvm_{}", scratch_folder(), started_++)));
}

std::unique_ptr<TaskJvm> JvmPool::take(const JvmOptions& options, bool must_be_new,
                                       Heartbeat& heartbeat) {
  constexpr std::chrono::milliseconds kLookInterval(2);
  const auto suits = [&](const auto& jvm) {
    return jvm->options() == options && (jvm->is_new || !must_be_new);
  };
  // Each waiting thread needs a starting JVM of its own; `waiting_` counts those that are spoken
  // for.
  for (std::unique_lock lock(mutex_);; heartbeat.throw_if_stopped()) {
    const auto ready = std::ranges::find_if(
        idle_, [&](const auto& jvm) { return suits(jvm) && jvm->has_started(); });
    if (ready != idle_.end()) {
      std::unique_ptr<TaskJvm> taken = std::move(*ready);
      idle_.erase(ready);
      return taken;
    }
    if (std::cmp_less_equal(std::ranges::count_if(idle_, suits), waiting_)) {
      // The new one takes the place of one that is of no use, so that the heaps still fit.
      const auto useless = std::ranges::find_if_not(idle_, suits);
      if (useless != idle_.end()) idle_.erase(useless);
      start(options);
    }
    ++waiting_;
    lock.unlock();
    std::this_thread::sleep_for(kLookInterval);
    lock.lock();
    --waiting_;
  }
}

void JvmPool::give_back(std::unique_ptr<TaskJvm> jvm) {
  const std::lock_guard lock(mutex_);
  idle_.push_front(std::move(jvm));
}

}  // namespace quern
