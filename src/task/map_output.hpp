#pragma once

#include <optional>

#include "shuffle/collector.hpp"
#include "shuffle/integer_totals.hpp"
#include "shuffle/pre_aggregator.hpp"
#include "shuffle/repeat_counter.hpp"
#include "task/program.hpp"

namespace quern {

/// The part of a thread's `memory` that goes to making runs. `input_bytes` is the whole job's,
/// which suggests how large they should be.
Collector::Limits collector_limits(const Program& program, const Configuration& conf,
                                   std::size_t memory, std::uint64_t input_bytes);

/// The part of a thread's `memory` that a MapOutput with totals leaves to their shared table.
std::size_t memory_left_to_totals(std::size_t memory, std::size_t collector_memory);

/// Where one thread's map attempts write, in turn, in a job that has reducers. It keeps its memory
/// from one to the next. After an attempt fails it must be thrown away.
class MapOutput final : public RecordSink {
 public:
  MapOutput(const Program& program, const Configuration& conf, RunStore& store, std::size_t memory,
            std::uint64_t input_bytes, std::unique_ptr<IntegerTotals> totals = nullptr);

  /// What is written from now on is this attempt's, until `close`.
  void open(TaskContext& context);
  void write(RecordSpan records) override;
  void close();

  /// The totals that it was given, if it still has them. What went into them is in no run.
  std::unique_ptr<IntegerTotals> take_totals() { return std::move(totals_); }

  /// The runs of all that was written since the last call, oldest first. The attempts since then
  /// share them, so their splits must be neighbours, in order. `last` is the last of those.
  std::vector<Run> take_runs(TaskContext& last);

  /// Adds to each partition's total the bytes of records that its runs only count.
  void add_spared_bytes(std::vector<std::uint64_t>& totals) const {
    if (repeats_) repeats_->add_spared_bytes(totals);
  }

 private:
  Collector::Combine combiner();
  void report_counters();

  const Program& program_;
  TaskContext* context_ = nullptr;
  std::unique_ptr<IntegerTotals> totals_;
  std::optional<PreAggregator> aggregator_;
  std::optional<RepeatCounter> repeats_;
  std::unique_ptr<Fold> fold_;
  Collector collector_;
  std::uint64_t bytes_ = 0;
  std::uint64_t totalled_ = 0;
  std::uint64_t spilled_before_ = 0;
};

}  // namespace quern
