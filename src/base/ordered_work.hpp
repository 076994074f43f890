#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <vector>

#include "base/byte_stream.hpp"
#include "base/helpers.hpp"

namespace quern {

/// A stream of items that one owner fills, that idle threads prepare in parallel, and that are then
/// delivered in order. Items are used again, with their buffers.
///
/// While no thread is idle there is one item, which its owner prepares and delivers at once. More
/// are made only for helpers, and only as far as the pool has spare memory. The owner's calls throw
/// what an item has thrown, and no item after that one is delivered.
class OrderedWork {
 public:
  class Item : public Interface {
   public:
    /// Runs on any thread, for several items at once.
    virtual void prepare() {}
    /// Runs on any thread, for one item at a time. It leaves the item ready to be filled again.
    virtual void deliver() = 0;

   private:
    friend OrderedWork;
    bool is_prepared_ = false;
  };

  using Make = std::function<std::unique_ptr<Item>()>;

  /// The owner's own memory must cover one item.
  OrderedWork(std::size_t item_memory, Make make);
  /// Abandons what has not been delivered.
  ~OrderedWork();

  /// The item to fill, of the type that `make` gives. It is the same one until `submit`.
  template <class T>
  T& current() {
    if (!current_) take_item();
    return static_cast<T&>(*current_);
  }
  void submit();
  /// Returns once all that was submitted has been delivered.
  void wait();
  /// Submits the current item, if there is one, and waits. This wakes no helper.
  void finish();

  /// Whether at least `threads` threads are idle, or some are helping already. An owner asks this
  /// if handing its work over would cost a copy.
  bool has_help(std::size_t threads);

 private:
  [[nodiscard]] std::size_t unstarted() const { return in_order_.size() - started_; }
  bool can_overlap(std::size_t threads);
  bool borrow_for_item();
  void take_item();
  void work_or_wait(std::unique_lock<std::mutex>& lock);
  void work(std::unique_lock<std::mutex>& lock) noexcept;
  void deliver_prepared(std::unique_lock<std::mutex>& lock);
  void throw_if_failed() const;

  std::size_t item_memory_;
  Make make_;
  MemoryLoan loan_;
  std::size_t affordable_ = 1;
  std::size_t made_ = 0;
  std::unique_ptr<Item> current_;

  std::mutex delivery_mutex_;  ///< Nobody waits for it: whoever holds it delivers for all.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::unique_ptr<Item>> in_order_;
  std::size_t started_ = 0;  ///< How many of those, from the front, a thread has taken.
  std::vector<std::unique_ptr<Item>> free_;
  std::exception_ptr failure_;
  bool has_stopped_ = false;
  Helpers helpers_;  ///< Last, so that they end before what they use.
};

}  // namespace quern
