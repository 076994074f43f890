#include "fs/s3/transfers.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "config/keys/s3.hpp"
#include "config/resources.hpp"

namespace quern::s3 {
namespace {

/// A connection has its socket, and libcurl's pair for waking it. Tasks need descriptors too.
std::size_t connections_allowed(const Configuration& conf) {
  constexpr rlim_t kDescriptorsForEach = 8;
  constexpr int kMostConnections = 4096;
  // A connection's thread stack and buffers, TLS included, as far as they are touched.
  constexpr std::size_t kMemoryOfEach = 256 << 10;
  constexpr std::size_t kAlwaysAffordable = 8;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const TransferMemory memory(conf);
  return std::min<std::size_t>(
      {static_cast<std::size_t>(keys::kS3Connections.get_within(conf, 1, kMostConnections)),
       limit.rlim_cur / kDescriptorsForEach + 1,
       std::max(memory.tasks * memory.for_reader / 2 / kMemoryOfEach, kAlwaysAffordable)});
}

}  // namespace

TransferMemory::TransferMemory(const Configuration& conf) {
  constexpr std::size_t kSmallestWindow = 512 << 10;
  const Budget budget = budget_of(conf);
  for_reader = std::max(budget.read_ahead(), kSmallestWindow);
  for_writer = std::max(budget.read_ahead(), kSmallestPart);
  tasks = budget.threads(for_reader + for_writer);
}

Transfers::Transfers(const Configuration& conf)
    : most_threads_(connections_allowed(conf)),
      memory_(conf),
      spill_folder_(temporary_folder(conf)) {}

Transfers::~Transfers() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  work_queued_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

std::future<void> Transfers::start(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  if (idle_threads_ <= queue_.size() && threads_.size() < most_threads_) {
    try {
      threads_.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
      if (threads_.empty()) throw;  // Otherwise those that the system allows will do.
    }
  }
  work_queued_.notify_one();
  return queue_.emplace_back(std::move(work)).get_future();
}

bool Transfers::reserve_for_part(std::size_t bytes) {
  const std::size_t held = held_by_parts_ += bytes;
  if (held <= memory_.tasks * memory_.for_writer) return true;
  held_by_parts_ -= bytes;
  return false;
}

void Transfers::serve() {
  for (;;) {
    std::unique_lock lock(mutex_);
    ++idle_threads_;
    work_queued_.wait(lock, [this] { return is_stopping_ || !queue_.empty(); });
    --idle_threads_;
    if (is_stopping_) return;
    std::packaged_task<void()> work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    work();
  }
}

}  // namespace quern::s3
