#pragma once

#include <memory>
#include <quern/detail/fold.hpp>

#include "shuffle/key_table.hpp"

namespace quern {

using detail::Fold;
using detail::FoldStep;

/// One thread's table from keys to values of one size, in the order of the keys' arrival.
class FoldTable {
 public:
  FoldTable(std::size_t value_size, std::size_t memory)
      : shape_{.memory = memory, .value_size = value_size} {}

  [[nodiscard]] bool is_full() const { return keys_ && keys_->is_full(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Stores the records of a batch whose keys are new. For each of the others it writes a step,
  /// and it returns their number. The table must not be full.
  std::size_t insert(RecordSpan batch, FoldStep* steps);

  /// The next keys with their totals, after the `done` first, which it counts on. None at the end.
  RecordSpan read(std::size_t& done, std::span<Record> space) const;
  /// Gives back its memory too.
  void clear();

 private:
  KeyTable::Shape shape_;
  std::unique_ptr<KeyTable> keys_;  ///< Made for the first batch.
  std::unique_ptr<KeyTable::Finder> finder_;
  std::size_t size_ = 0;
};

}  // namespace quern
