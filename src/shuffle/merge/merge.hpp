#pragma once

#include <optional>

#include "base/heartbeat.hpp"
#include "shuffle/merge/chunk_pipeline.hpp"
#include "shuffle/run/run_store.hpp"
#include "shuffle/sort/entry_records.hpp"

namespace quern {

struct MergeResources {
  std::size_t memory;
  std::size_t threads;  ///< The most that could work on it, the reader's own included.
  SpillSettings spills;
};

/// The records of several segments in order. Equal keys keep the order of their segments. If the
/// memory does not allow reading all at once, neighbours are first merged into files.
class Merge final : public RecordSource {
 public:
  Merge(std::vector<Segment> segments, const ShuffleRules& rules, const MergeResources& resources,
        Heartbeat& heartbeat);

  [[nodiscard]] RecordTypes types() const override { return records_.types(); }
  RecordSpan next() override;
  Lines next_lines(const LineStyle& style) override;

  /// Covers the chunks that the reader has begun so far.
  [[nodiscard]] const KeyCensus& census() const { return census_; }

 private:
  void merge_neighbours();
  void merge_into_file(std::span<const Segment> segments, RunStore& store,
                       std::vector<Segment>& to);
  SortedChunk* next_chunk(const LineStyle* style);

  std::vector<Segment> segments_;
  const ShuffleRules& rules_;
  MergeResources resources_;
  Heartbeat& heartbeat_;
  std::vector<std::unique_ptr<RunStore>> passes_;
  std::optional<ChunkPipeline> pipeline_;
  EntryRecords records_;
  KeyCensus census_;
};

}  // namespace quern
