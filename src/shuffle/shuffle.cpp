#include "shuffle/shuffle.hpp"

#include <algorithm>

#include "config/keys/shuffle.hpp"
#include "config/resources.hpp"
#include "shuffle/run/segment_transfer.hpp"

namespace quern {
namespace {

/// Sorting and gathering a run of this size stays in the CPU cache, which matters more than how
/// many runs there are until there are several hundred.
constexpr std::size_t kRunForCpuCache = 4 << 20;
constexpr std::size_t kMostRuns = 256;
/// A merge needs about this much for each run if its threads are to work in parallel.
constexpr std::size_t kMemoryPerRun = 256 << 10;
/// Each partition of a run should fill a few blocks.
constexpr std::size_t kRunPerPartition = 64 << 10;

/// The most of a writer's memory that may go to sorting. A combiner's table is likely to take most
/// records, and a table of counts may well take none.
std::size_t eighths_for_runs(Aggregation::Table table) {
  return table == Aggregation::Table::kNone ? 8 : table == Aggregation::Table::kCounts ? 7 : 2;
}

}  // namespace

Shuffle::Shuffle(const ShuffleRules& rules, const Configuration& conf, std::uint64_t memory,
                 std::uint64_t input_bytes)
    : rules_(rules),
      spills_{temporary_folder(conf), keys::kCompressMapOutput.get(conf)},
      spill_records_(static_cast<std::size_t>(keys::kSpillRecords.get_within(conf, 0))),
      input_bytes_(input_bytes),
      store_(memory, spills_) {}

std::unique_ptr<ShuffleWriter> Shuffle::open_writer(std::size_t memory) {
  const std::size_t runs = std::clamp<std::size_t>(memory / kMemoryPerRun, 1, kMostRuns);
  // The more that a combiner sees at once, the more it saves, and the less often it is started.
  // A run that the mapper has sorted should stay one.
  const std::size_t ideal =
      rules_.aggregation.combines_sorted || rules_.is_presorted
          ? memory
          : std::max({kRunForCpuCache, input_bytes_ / runs, rules_.partitions * kRunPerPartition});
  const std::size_t most = memory / 8 * eighths_for_runs(rules_.aggregation.table);
  return std::make_unique<ShuffleWriter>(rules_, store_, memory,
                                         Collector::Limits{std::min(ideal, most), spill_records_});
}

std::uint64_t Shuffle::keep(std::vector<Run> runs, std::uint64_t order) {
  std::uint64_t bytes = 0;
  for (const Run& run : runs) bytes += run.length();
  const std::lock_guard lock(mutex_);
  runs_by_order_[order] = std::move(runs);
  bytes_ += bytes;
  return bytes;
}

std::vector<Segment> Shuffle::segments_of(std::uint32_t partition) {
  std::call_once(is_indexed_, [&] {
    runs_by_partition_.resize(rules_.partitions);
    for (const auto& [order, runs] : runs_by_order_) {
      for (const Run& run : runs) {
        for (const Run::Slice& slice : run.slices)
          runs_by_partition_[slice.partition].push_back(&run);
      }
    }
  });
  std::vector<Segment> segments;
  for (const Run* run : runs_by_partition_[partition]) run->append_segment(partition, segments);
  return segments;
}

std::uint64_t Shuffle::bytes_of(std::uint32_t partition) {
  std::uint64_t bytes = 0;
  for (const Segment& segment : segments_of(partition)) bytes += segment.length;
  return bytes;
}

std::unique_ptr<ShuffleReader> Shuffle::open_reader(std::uint32_t partition, std::size_t memory,
                                                    std::size_t threads, Heartbeat& heartbeat,
                                                    Fold* fold) {
  return std::make_unique<ShuffleReader>(
      rules_.is_presorted ? std::vector<Segment>() : segments_of(partition), rules_,
      MergeResources{memory, threads, spills_}, heartbeat, fold);
}

std::vector<SegmentReader> Shuffle::open_runs(std::uint32_t partition, std::size_t memory) {
  constexpr std::size_t kLargestRead = 96 << 10;
  std::vector<SegmentReader> runs;
  if (!rules_.is_presorted) return runs;
  const std::vector<Segment> segments = segments_of(partition);
  for (const Segment& segment : segments) {
    runs.emplace_back(segment, std::min(memory / 2 / segments.size(), kLargestRead));
  }
  return runs;
}

void Shuffle::export_partition(std::uint32_t partition, ByteSink& to) {
  export_segments(segments_of(partition), spills_.compress, to);
}

void Shuffle::import_partition(std::uint32_t partition, std::uint64_t order, const Descriptor& file,
                               std::uint64_t offset, std::uint64_t length) {
  std::vector<Run> runs;
  for (const Segment& segment : import_segments(file, offset, length)) {
    const Run::Slice slice{partition, static_cast<std::uint32_t>(segment.largest_block),
                           segment.offset + segment.length};
    runs.push_back({.file = &file, .start = segment.offset, .slices = {slice}});
  }
  keep(std::move(runs), order);
}

}  // namespace quern
