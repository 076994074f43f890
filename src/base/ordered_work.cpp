#include "base/ordered_work.hpp"

namespace quern {

OrderedWork::OrderedWork(std::size_t item_memory, Make make)
    : item_memory_(item_memory),
      make_(std::move(make)),
      helpers_(mutex_, [this](std::unique_lock<std::mutex>& lock) {
        while (unstarted() > 0 && !has_stopped_) work(lock);
      }) {}

OrderedWork::~OrderedWork() {
  const std::lock_guard lock(mutex_);
  has_stopped_ = true;
}

bool OrderedWork::borrow_for_item() {
  if (!loan_.grow(item_memory_)) return false;
  ++affordable_;
  return true;
}

/// Help needs idle threads and memory for a second item: with one, the owner would only wait.
bool OrderedWork::can_overlap(std::size_t threads) {
  return ThreadPool::idle_threads() >= threads && (affordable_ > 1 || borrow_for_item());
}

bool OrderedWork::has_help(std::size_t threads) {
  const std::lock_guard lock(mutex_);
  return helpers_.count() > 0 || can_overlap(threads);
}

void OrderedWork::take_item() {
  std::unique_lock lock(mutex_);
  for (throw_if_failed(); free_.empty(); throw_if_failed()) {
    // Each thread has one item in hand and one waiting. More would only leave the CPU cache.
    const bool is_useful = made_ < 2 * (helpers_.count() + 1);
    if (made_ < affordable_ || (is_useful && borrow_for_item())) {
      lock.unlock();
      current_ = make_();
      ++made_;
      return;
    }
    work_or_wait(lock);
  }
  current_ = std::move(free_.back());
  free_.pop_back();
}

void OrderedWork::submit() {
  std::unique_lock lock(mutex_);
  throw_if_failed();
  in_order_.push_back(std::move(current_));
  if (unstarted() > helpers_.coming() && can_overlap(1)) helpers_.call();
  while (unstarted() > helpers_.coming() + 2 * helpers_.working() && !has_stopped_) work(lock);
  throw_if_failed();
}

void OrderedWork::wait() {
  std::unique_lock lock(mutex_);
  for (throw_if_failed(); !in_order_.empty(); throw_if_failed()) work_or_wait(lock);
}

void OrderedWork::finish() {
  if (current_) {
    const std::lock_guard lock(mutex_);
    in_order_.push_back(std::move(current_));
  }
  wait();
}

void OrderedWork::work_or_wait(std::unique_lock<std::mutex>& lock) {
  if (unstarted() > helpers_.coming()) {
    work(lock);
  } else {
    changed_.wait(lock);
  }
}

void OrderedWork::work(std::unique_lock<std::mutex>& lock) noexcept {
  Item& item = *in_order_[started_++];
  try {
    lock.unlock();
    item.prepare();
    lock.lock();
    item.is_prepared_ = true;
    deliver_prepared(lock);
  } catch (...) {
    if (!lock) lock.lock();
    if (!failure_) failure_ = std::current_exception();
    has_stopped_ = true;
    changed_.notify_one();
  }
}

void OrderedWork::deliver_prepared(std::unique_lock<std::mutex>& lock) {
  const std::unique_lock turn(delivery_mutex_, std::try_to_lock);
  while (turn && !has_stopped_ && !in_order_.empty() && in_order_.front()->is_prepared_) {
    Item& item = *in_order_.front();
    item.is_prepared_ = false;  // If it throws, nobody tries it again.
    lock.unlock();
    item.deliver();
    lock.lock();
    free_.push_back(std::move(in_order_.front()));
    in_order_.pop_front();
    --started_;
    changed_.notify_one();
  }
}

void OrderedWork::throw_if_failed() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace quern
