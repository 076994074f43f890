#pragma once

#include <functional>
#include <vector>

#include "base/ordered_work.hpp"
#include "shuffle/rules.hpp"
#include "shuffle/run/run_store.hpp"
#include "shuffle/sort/sort_buffer.hpp"

namespace quern {

/// Turns map output into sorted runs. Records' keys must be followed by Memory::kPadding readable
/// bytes, as everywhere in the engine. Idle threads sort and store runs while the next is filled.
class Collector final : public RecordSink {
 public:
  /// Runs a combiner over one partition's sorted records.
  using Combine = std::function<void(RecordSource&, RecordSink&)>;

  struct Limits {
    std::size_t memory;
    std::size_t records = 0;  ///< If not 0, so many records make a run, and it goes to a file.
  };

  Collector(const ShuffleRules& rules, RunStore& store, Limits limits, Combine combine = {});

  void write(RecordSpan records) override;
  void end_run() override { write_run(); }

  /// The runs of all that was written since the last call, oldest first.
  std::vector<Run> take_runs();

  /// How many records have gone to files since the last call.
  std::uint64_t take_spilled_records();

 private:
  class CombinerOutput;
  class UnsortedRun;

  /// Copies records with their sort keys to a buffer, calling `make_room` whenever it is full.
  void add(RecordSpan records, const std::uint32_t* partitions, SortBuffer& (Collector::*buffer)(),
           void (Collector::*make_room)());
  SortBuffer& uncombined() { return uncombined_; }
  SortBuffer& finished();
  void combine_all();
  void write_run();

  const ShuffleRules& rules_;
  RunStore& store_;
  Limits limits_;
  Combine combine_;
  SortBuffer uncombined_;
  std::vector<Run> runs_;
  std::uint64_t spilled_records_ = 0;
  OrderedWork sorting_;  ///< Declared last, since its helpers use the other members.
};

}  // namespace quern
