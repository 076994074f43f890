#include "shuffle/merge/merge.hpp"

namespace quern {
namespace {

constexpr std::size_t kSmallestLoad = 12 << 10;
constexpr std::size_t kLargestLoad = 64 << 10;
/// Of a segment in a file, one load is being cut, one is read ahead, and one is still being sorted.
constexpr std::size_t kLoadsHeld = 3;
/// A chunk of this footprint, with its lines, stays in the CPU cache.
constexpr std::size_t kChunkForCpuCache = 512 << 10;
/// A chunk looks at every segment, so it should take a few records from each.
constexpr std::size_t kLeastChunkPerSegment = 512;
/// A chunk's records are held once as read and once as lines, in buffers that double as they grow.
constexpr std::size_t kChunkCopies = 3;
/// One thread reads a merge's chunks in turn. If more than this many were prepared ahead of it,
/// they would only wait, and drop out of the CPU cache meanwhile.
constexpr std::size_t kMostChunks = 32;
/// With less than this to merge, waking a thread costs more than it can save.
constexpr std::size_t kBytesPerHelper = 512 << 10;

/// What a segment costs a merge beside its chunks: its loads, and the block by which the chunks can
/// be larger than planned.
std::size_t memory_for(const Segment& segment, std::size_t load_size) {
  constexpr std::size_t kCursor = 256;
  const std::size_t block = segment.largest_block;
  if (segment.memory != nullptr) return kCursor + 2 * block;
  const std::size_t loads = std::min<std::uint64_t>(segment.length + block, kLoadsHeld * load_size);
  return kCursor + loads + (block > load_size ? 4 : 2) * block;
}

std::size_t least_memory_for(const Segment& segment) { return memory_for(segment, kSmallestLoad); }

/// How many of the first segments can be merged at once. At least two, whatever their records.
std::size_t fan_in(std::span<const Segment> segments, std::size_t memory) {
  std::size_t count = 0;
  for (std::size_t used = 0; count < segments.size(); ++count) {
    used += least_memory_for(segments[count]);
    if (count >= 2 && used > memory / 4 * 3) break;
  }
  return count;
}

MergePlan plan_merge(std::span<const Segment> segments, const MergeResources& resources) {
  std::size_t least = 0;
  std::size_t files = 1;
  std::uint64_t bytes = 0;
  for (const Segment& segment : segments) {
    least += least_memory_for(segment);
    bytes += segment.length;
    files += segment.memory == nullptr ? 1 : 0;
  }
  // Loads and chunks get equal shares of what is to spare.
  const std::size_t spare = resources.memory - std::min(least, resources.memory / 4 * 3);
  const std::size_t load_size =
      std::min(kSmallestLoad + spare / 2 / kLoadsHeld / files, kLargestLoad);
  const std::size_t for_chunks = spare - (load_size - kSmallestLoad) * kLoadsHeld * (files - 1);
  const std::size_t all_footprints = for_chunks / kChunkCopies;

  // Finding a cut reads about half a block of each segment, so a chunk should hold more than that.
  const std::size_t wanted = std::max(kChunkForCpuCache, 2 * segments.size() * kBlockFootprint);
  const std::size_t most_chunks = std::min(2 * resources.threads, kMostChunks);
  const std::size_t fitting =
      std::max(all_footprints / most_chunks, segments.size() * kLeastChunkPerSegment);
  const std::size_t footprint =
      std::max(std::min({wanted, fitting, all_footprints}), kBlockFootprint);
  const std::size_t chunks = std::clamp<std::size_t>(all_footprints / footprint, 1, most_chunks);
  return {load_size, footprint, for_chunks / chunks, chunks,
          std::min({resources.threads - 1, chunks, bytes / kBytesPerHelper})};
}

/// Takes the chunk's census and, if there is a style, makes its lines. Repeats can make those
/// larger than the memory allows; they are then left for the reader to make bit by bit.
void finish_chunk(const ShuffleRules& rules, const std::optional<LineStyle>& style,
                  std::size_t usual_footprint, SortedChunk& chunk) {
  EntryRecords records(rules);
  records.reset(chunk.entries);
  chunk.lines.clear();
  chunk.line_count = 0;
  bool makes_lines = style.has_value();
  // Lines are about as long as stored records. Growing to that by steps would copy them, in small
  // pages, once for every reducer.
  if (makes_lines) chunk.lines.room(chunk.bytes + chunk.bytes / 8);
  for (RecordSpan batch; !(batch = records.next()).empty();) {
    chunk.census.count(batch);
    if (rules.counts_repeats() && chunk.lines.size() > 2 * usual_footprint) makes_lines = false;
    if (makes_lines) append_lines(batch, rules.types, *style, chunk.lines);
    chunk.line_count = makes_lines ? chunk.line_count + batch.size() : 0;
  }
}

}  // namespace

Merge::Merge(std::vector<Segment> segments, const ShuffleRules& rules,
             const MergeResources& resources, Heartbeat& heartbeat)
    : segments_(std::move(segments)),
      rules_(rules),
      resources_(resources),
      heartbeat_(heartbeat),
      records_(rules) {
  while (fan_in(segments_, resources_.memory) < segments_.size()) merge_neighbours();
}

/// Makes one pass of merges into files. It stops as soon as the rest can be merged at once.
void Merge::merge_neighbours() {
  RunStore& store = *passes_.emplace_back(std::make_unique<RunStore>(0, resources_.spills));
  std::size_t needed = 0;
  for (const Segment& segment : segments_) needed += least_memory_for(segment);
  std::vector<Segment> merged;
  std::span<const Segment> rest = segments_;
  while (rest.size() > 1 && needed > resources_.memory / 4 * 3) {
    const std::span<const Segment> group = rest.first(fan_in(rest, resources_.memory));
    merge_into_file(group, store, merged);
    needed += least_memory_for(merged.back());
    for (const Segment& segment : group) needed -= least_memory_for(segment);
    rest = rest.subspan(group.size());
  }
  if (rest.empty()) passes_.erase(passes_.begin(), passes_.end() - 1);
  merged.insert(merged.end(), rest.begin(), rest.end());
  segments_ = std::move(merged);
}

void Merge::merge_into_file(std::span<const Segment> segments, RunStore& store,
                            std::vector<Segment>& to) {
  ChunkPipeline pipeline(segments, plan_merge(segments, resources_), [](SortedChunk&) {});
  RunWriter writer(store, std::nullopt);
  while (const SortedChunk* chunk = pipeline.next()) {
    heartbeat_.beat();
    writer.write(0, chunk->entries);
  }
  writer.finish().append_segment(0, to);
}

SortedChunk* Merge::next_chunk(const LineStyle* style) {
  if (!pipeline_) {
    const MergePlan plan = plan_merge(segments_, resources_);
    pipeline_.emplace(segments_, plan,
                      std::bind_front(finish_chunk, std::cref(rules_),
                                      style != nullptr ? std::optional(*style) : std::nullopt,
                                      plan.chunk_footprint));
  }
  SortedChunk* chunk = pipeline_->next();
  while (chunk != nullptr && chunk->entries.empty()) chunk = pipeline_->next();
  if (chunk == nullptr) return nullptr;
  census_.append(chunk->census);
  heartbeat_.set_progress(chunk->progress);
  return chunk;
}

RecordSpan Merge::next() {
  if (const RecordSpan batch = records_.next(); !batch.empty()) return batch;
  const SortedChunk* chunk = next_chunk(nullptr);
  if (chunk == nullptr) return {};
  records_.reset(chunk->entries);
  return records_.next();
}

Lines Merge::next_lines(const LineStyle& style) {
  if (const Lines rest = records_.next_lines(style); rest.records != 0) return rest;
  const SortedChunk* chunk = next_chunk(&style);
  if (chunk == nullptr) return {};
  if (chunk->line_count != 0) return {chunk->lines.view(), chunk->line_count};
  records_.reset(chunk->entries);
  return records_.next_lines(style);
}

}  // namespace quern
