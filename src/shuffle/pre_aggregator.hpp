#pragma once

#include <optional>

#include "shuffle/collector.hpp"
#include "shuffle/fold_table.hpp"
#include "shuffle/value_lists.hpp"

namespace quern {

/// Combines records in a hash table before they are sorted, and steps aside while keys hardly
/// repeat. One key's values keep their order. It decides by counts alone, so reruns agree.
///
/// It folds each value into its key's total if it can. Otherwise, and from when a fold first
/// declines, it gathers each key's values and runs the combiner on them when memory is full.
class PreAggregator {
 public:
  /// `folded_size` is that of every value, if there is a fold.
  PreAggregator(RecordTypes types, std::optional<std::size_t> folded_size, std::size_t memory,
                Collector::Combine combine, RecordSink& next);

  /// `fold` is null if there is none.
  void write(RecordSpan records, Fold* fold);
  /// Passes on all that it holds.
  void flush();

  /// How many records have entered folds, and how many have left them, since the last call.
  struct Traffic {
    std::uint64_t in = 0;
    std::uint64_t out = 0;
  };
  Traffic take_traffic() { return std::exchange(traffic_, {}); }

 private:
  void start_gathering();
  bool has_room_for(RecordSpan batch);
  void insert(RecordSpan batch, Fold* fold);
  void step_aside();

  RecordTypes types_;
  std::size_t memory_;
  Collector::Combine combine_;
  RecordSink& next_;
  FoldTable table_;
  std::optional<ValueLists> lists_;
  std::uint64_t records_in_table_ = 0;
  std::uint64_t records_to_bypass_ = 0;
  Traffic traffic_;
};

}  // namespace quern
