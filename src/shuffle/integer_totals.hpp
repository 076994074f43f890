#pragma once

#include <quern/detail/fold.hpp>

#include "shuffle/key_table.hpp"

namespace quern {

using detail::IntegerFold;

/// One thread's totals of an IntegerFold, in an array by the numbers of keys that threads share.
class IntegerTotals {
 public:
  static constexpr std::size_t kBytesPerKey = sizeof(std::uint64_t);
  /// How many numbers `combine` takes at a time.
  static constexpr std::size_t kGroup = 64;

  IntegerTotals(IntegerFold fold, KeyTable& keys);

  /// Takes records from the start, until the table is full or its keys turn out hardly to repeat.
  /// Returns how many it took.
  std::size_t add(RecordSpan records);

  struct Space {
    std::array<Record, kGroup> records;
    std::array<char, kGroup * kBytesPerKey> values;
  };
  /// The totals over all `parts` of the keys in one group of numbers, if any part has seen them.
  static RecordSpan combine(std::span<const IntegerTotals* const> parts, std::size_t group,
                            Space& space);

 private:
  template <class Operation, class Bits>
  void fold_in(RecordSpan batch, const KeyTable::Number* numbers);

  IntegerFold fold_;
  KeyTable& keys_;
  KeyTable::Finder finder_;
  /// Each is xored with the operation's identity, so fresh memory needs no setting up, and a key's
  /// first value no branch.
  Memory totals_;
  /// A bit for each key whose total has come to the identity, and so looks as if it had none.
  Memory cancelled_;
  std::uint64_t records_ = 0;
  std::uint64_t new_keys_ = 0;
};

}  // namespace quern
