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

  /// Takes what it can of at most kBatchRecords, and returns the rest, valid until the next call.
  /// A full table takes only the keys that it has, which tend to be the common ones. It takes
  /// nothing more once too few records turn out to find their keys there.
  RecordSpan add(RecordSpan batch);

  struct Space {
    std::array<Record, kGroup> records;
    std::array<char, kGroup * kBytesPerKey> values;
  };
  /// The totals over all `parts` of the keys in one group of numbers, if any part has seen them.
  static RecordSpan combine(std::span<const IntegerTotals* const> parts, std::size_t group,
                            Space& space);

 private:
  void add_all(RecordSpan batch);
  RecordSpan add_known(RecordSpan batch);
  /// A number of 0 belongs to no key, and so takes the records that are to be left out.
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
  bool stands_aside_ = false;
  std::size_t sought_lately_ = 0;
  std::size_t missed_lately_ = 0;
  std::array<Record, kBatchRecords> missed_;
};

}  // namespace quern
