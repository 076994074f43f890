#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <quern/detail/fold.hpp>

#include "base/fields.hpp"
#include "record/record.hpp"

namespace quern {

using detail::Fold;
using detail::FoldStep;

/// What is done to map output to make less of it before it is shuffled.
struct Aggregation {
  /// What the aggregator's hash table holds for each key.
  enum class Table : std::uint8_t {
    kNone,
    kTotals,  ///< A total of `total_size` bytes, into which the combiner folds each value.
    kLists,   ///< The key's values, on which the combiner runs when the table is emptied.
    kCounts,  ///< How often the key came with the one value that all records have.
  };

  Table table = Table::kNone;
  std::size_t total_size = 0;
  /// Whether the combiner runs after the sort, on one partition at a time, as in Hadoop.
  bool combines_sorted = false;
  /// Whether the table is never bypassed, and gives the combiner its keys in order.
  bool is_exhaustive = false;
  /// Whether a full table stays, so that new keys reach the sort before those that it holds. That
  /// would show among keys which a sort order ties.
  bool keeps_full_table = false;
  QUERN_FIELDS(table, total_size, combines_sorted, is_exhaustive, keeps_full_table)
};

/// The job's combiner, as one attempt runs it.
struct Combiner {
  /// Its input has each key's records together.
  std::function<void(RecordSource&, RecordSink&)> run;
  std::unique_ptr<Fold> fold;  ///< Null unless the table holds totals.
  std::uint64_t records_in = 0;
  std::uint64_t records_out = 0;
};

}  // namespace quern
