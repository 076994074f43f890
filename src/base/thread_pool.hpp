#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace quern {

class BackgroundWork;
class MemoryLoan;

/// The threads that do Quern's work. A phase's attempts run on them, and a thread that has no
/// attempt helps those that have, by taking BackgroundWork. Threads start when first needed.
///
/// While a pool lives it is the current one, on its own threads and on the thread that made it.
class ThreadPool {
 public:
  /// `spare_memory` is the part of the budget that pays for the buffers of helpers: see MemoryLoan.
  explicit ThreadPool(std::size_t threads, std::size_t spare_memory = 0);
  /// Finishes all the work that is queued.
  ~ThreadPool();

  /// How many threads of the current pool have nothing to do.
  static std::size_t idle_threads();
  /// Gives the current pool the memory of a thread that will run no more attempts.
  static void add_spare_memory(std::size_t bytes);

 private:
  friend BackgroundWork;
  friend MemoryLoan;

  void serve();
  [[nodiscard]] std::size_t unclaimed_threads() const;

  std::size_t most_threads_;
  std::shared_ptr<std::atomic<std::size_t>> spare_memory_;
  ThreadPool* outer_;
  std::mutex mutex_;
  std::condition_variable work_queued_;
  std::condition_variable work_done_;
  std::list<BackgroundWork*> queue_;
  std::size_t idle_threads_ = 0;
  bool is_stopping_ = false;
  std::vector<std::thread> threads_;
};

/// Some of the current pool's spare memory, which goes back when the loan is destroyed.
class MemoryLoan {
 public:
  MemoryLoan() = default;
  MemoryLoan(const MemoryLoan&) = delete;
  MemoryLoan& operator=(const MemoryLoan&) = delete;
  ~MemoryLoan();

  /// Returns false, having taken nothing, if the pool has less than `bytes` to spare.
  bool grow(std::size_t bytes);

 private:
  std::shared_ptr<std::atomic<std::size_t>> lender_;
  std::size_t bytes_ = 0;
};

/// Work for an idle thread of the current pool. If none has started it when its owner needs the
/// result, the owner does it, so waiting cannot deadlock and needs no pool at all.
class BackgroundWork {
 public:
  /// Whether the work waits for a thread of the pool if none is idle now.
  enum class Start { kWhenFree, kNowOrNever };

  explicit BackgroundWork(std::function<void()> work, Start start = Start::kWhenFree);
  /// Withdraws the work if it has not started, and otherwise waits for its end.
  ~BackgroundWork();

  [[nodiscard]] bool was_given_to_pool() const { return pool_ != nullptr; }
  [[nodiscard]] bool is_done() const { return state_ == State::kDone; }
  /// Does the work on this thread unless another has started it, and says whether it did.
  bool run_here();
  /// Returns once the work is done, here or elsewhere. Throws what the work threw.
  void finish();

 private:
  friend ThreadPool;
  enum class State { kQueued, kRunning, kDone };

  bool withdraw();
  void run() noexcept;
  void wait();

  std::function<void()> work_;
  ThreadPool* pool_;  ///< May be null. Once the work is done, the pool may be gone.
  std::list<BackgroundWork*>::iterator place_;
  std::atomic<State> state_ = State::kQueued;
  std::exception_ptr failure_;
};

/// Calls `work` for each index below `count`, in rising order and up to `at_once` at a time. It is
/// for calls that wait on a disk or a server, so it makes a pool of its own. After an exception no
/// more calls start, and that of the lowest index is rethrown.
void parallel_for(std::size_t count, int at_once, const std::function<void(std::size_t)>& work);

}  // namespace quern
