#pragma once

#include "shuffle/aggregate/tables.hpp"

namespace quern {

/// Gathers map output by key in a hash table, so that less of it has to be sorted. One key's values
/// keep their order. A full table may go on serving its own keys, while others go past it. It is
/// bypassed wholly while keys hardly repeat. The tests for both use counts of records, not timing,
/// so a rerun decides the same.
class Aggregator {
 public:
  Aggregator(const Aggregation& aggregation, RecordTypes types, std::size_t memory,
             RecordSink& next)
      : aggregation_(aggregation), types_(types), memory_(memory), next_(next) {}

  void write(RecordSpan records, Combiner& combiner);
  /// Passes on all that the table holds, and frees it.
  void flush(Combiner& combiner);

 private:
  struct Tally {
    std::uint64_t records = 0;
    std::uint64_t missed = 0;
  };

  void aggregate(RecordSpan batch, Combiner& combiner);
  bool can_take(RecordSpan batch);
  [[nodiscard]] bool is_worthwhile(bool is_full) const;
  void give_up(Combiner& combiner);

  Aggregation aggregation_;
  RecordTypes types_;
  std::size_t memory_;
  RecordSink& next_;
  std::unique_ptr<AggregateTable> table_;
  std::uint64_t records_in_table_ = 0;  ///< Until its keys filled it.
  Tally while_full_;                    ///< Since it was last judged.
  std::uint64_t records_to_bypass_ = 0;
};

}  // namespace quern
