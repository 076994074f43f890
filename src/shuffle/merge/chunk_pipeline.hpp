#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>

#include "base/helpers.hpp"
#include "shuffle/merge/chunk_cutter.hpp"
#include "shuffle/merge/key_census.hpp"

namespace quern {

/// A chunk in sorted order, with room for what else is worked out from it in parallel.
struct SortedChunk {
  std::span<const SortEntry> entries;
  std::size_t bytes = 0;  ///< Of the records as they are stored.
  KeyCensus census;
  Buffer lines;
  std::uint64_t line_count = 0;  ///< 0 if the lines have not been made.
  double progress = 0;           ///< The share of the merge that ends with this chunk.
};

/// The sizes that keep a merge within its memory.
struct MergePlan {
  std::size_t load_size;
  std::size_t chunk_footprint;
  std::size_t chunk_memory;  ///< A chunk that has needed more frees its buffers after use.
  std::size_t chunks_at_once;
  std::size_t helpers;  ///< How many threads may work on it beside its reader.
};

/// Merges segments by cutting them into chunks and sorting each, on idle threads where there are
/// any. A radix sort of a chunk that fits the CPU cache beats a tree of comparisons at any fan-in.
class ChunkPipeline {
 public:
  /// Runs on any thread, for several chunks at once.
  using Finish = std::function<void(SortedChunk&)>;

  ChunkPipeline(std::span<const Segment> segments, MergePlan plan, Finish finish);
  ~ChunkPipeline();

  /// The next chunk in order, which lasts until the next call; null at the end.
  SortedChunk* next();

 private:
  struct Slot {
    Chunk chunk;
    Memory entries;
    SortedChunk sorted;
    bool is_ready = false;
  };

  [[nodiscard]] bool can_start_chunk() const;
  void prepare_chunk(std::unique_lock<std::mutex>& lock);
  void take_back_lent();
  void ask_for_help();
  void cut_chunk(Chunk& chunk);
  static void sort_chunk(Slot& slot);

  MergePlan plan_;
  Finish finish_;

  std::mutex cutter_mutex_;  ///< Taken before `mutex_`.
  ChunkCutter cutter_;
  std::exception_ptr cut_failure_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::unique_ptr<Slot>> in_order_;
  std::vector<std::unique_ptr<Slot>> free_;
  std::unique_ptr<Slot> lent_;
  std::size_t unclaimed_;  ///< How many more chunks may be started.
  bool all_cut_ = false;
  std::exception_ptr failure_;
  /// Declared last, so that the helpers end before the members that they use are destroyed.
  Helpers helpers_;
};

}  // namespace quern
