#pragma once

#include <optional>

#include "shuffle/aggregate/aggregator.hpp"
#include "shuffle/sort/collector.hpp"

namespace quern {

/// Where one thread's map attempts write, one after another: aggregate, partition, sort, store. It
/// keeps its memory from one to the next. After an attempt fails it must be thrown away.
class ShuffleWriter final : public RecordSink {
 public:
  /// `run_limits.memory` comes out of `memory`, and the aggregator has the rest.
  ShuffleWriter(const ShuffleRules& rules, RunStore& store, std::size_t memory,
                Collector::Limits run_limits);

  /// Sets the combiner of the attempt that writes next. It must last until that attempt has ended.
  void use(Combiner& combiner) { combiner_ = &combiner; }
  void write(RecordSpan records) override;
  void end_run() override { collector_.end_run(); }

  /// How many records have gone to files since the last call.
  std::uint64_t take_spilled_records() { return collector_.take_spilled_records(); }

 private:
  friend class Shuffle;

  /// The runs of all that was written since the last call, oldest first.
  std::vector<Run> take_runs();

  const ShuffleRules& rules_;
  std::size_t table_memory_;
  Combiner* combiner_ = nullptr;
  Collector collector_;
  /// Made anew for each commit, so that its choices do not depend on the thread's earlier maps.
  std::optional<Aggregator> aggregator_;
};

}  // namespace quern
