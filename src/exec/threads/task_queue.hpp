#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>

namespace quern {

/// Hands out the numbers below a count, in order, to the threads of one phase. Extra threads stay
/// idle until the remaining tasks can all start at once. The last tasks then share the cores and
/// end together, where otherwise some would run on beside idle cores.
class TaskQueue {
 public:
  TaskQueue(std::size_t count, std::size_t steady_threads, std::size_t extra_threads)
      : count_(count),
        steady_(std::min(count, steady_threads)),
        extra_(std::min(count - steady_, extra_threads)) {}

  [[nodiscard]] std::size_t threads() const { return steady_ + extra_; }

  /// Calls `work` with one number after another. If it throws, no thread gets another number.
  void serve(std::size_t thread, const auto& work) {
    if (thread >= steady_) wait_for_the_last();
    try {
      while (const std::optional<std::size_t> number = take()) work(*number);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      next_ = count_;
      few_left_.notify_all();
      throw;
    }
  }

  std::optional<std::size_t> take() {
    const std::lock_guard lock(mutex_);
    if (next_ == count_) return std::nullopt;
    if (count_ - next_ == extra_ + 1) few_left_.notify_all();
    return next_++;
  }

 private:
  void wait_for_the_last() {
    std::unique_lock lock(mutex_);
    few_left_.wait(lock, [&] { return count_ - next_ <= extra_; });
  }

  std::size_t count_;
  std::size_t steady_;
  std::size_t extra_;
  std::mutex mutex_;
  std::condition_variable few_left_;
  std::size_t next_ = 0;
};

}  // namespace quern
