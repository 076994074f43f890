#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "shuffle/run/segment_reader.hpp"

namespace quern {

/// A place in a merge: just after the last record of one of a segment's blocks. Equal keys count as
/// ordered by their segments, so a cut goes through a hot key as easily as between two others.
struct MergeCut {
  std::uint64_t prefix = 0;
  std::string key;
  std::uint32_t segment = 0;
};

/// The records of all segments between two cuts.
struct Chunk {
  struct Block {
    std::string_view bytes;
    std::uint32_t records = 0;
    std::uint32_t segment = 0;
    std::uint64_t opened_by = 0;  ///< The number of the chunk whose cut reached it.
  };

  // What ChunkCutter::cut gives.
  std::uint64_t number = 0;
  MergeCut start;
  MergeCut end;
  std::vector<Block> ended;               ///< The blocks that end in this chunk.
  std::vector<Block> open;                ///< For each segment, the block that comes after those.
  std::vector<std::uint32_t> to_load;     ///< The segments that are to be read further ahead.
  std::vector<Buffer> last_used_buffers;  ///< No later chunk has records in these.

  // What ChunkCutter::complete makes of that.
  /// In order of segment, so that a stable sort of their records merges them.
  std::vector<std::string_view> pieces;
  std::size_t records = 0;
  bool is_sorted = false;  ///< Whether they all come from one segment.
};

/// Cuts a merge into chunks that can be sorted independently. Choosing a cut looks only at the
/// headers of blocks. Finding the records on either side of it, and reading files ahead, is left
/// for many threads to do at once.
class ChunkCutter {
 public:
  ChunkCutter(std::span<const Segment> segments, std::size_t load_size);

  // One thread at a time may call these.
  [[nodiscard]] bool is_done() const { return waiting_.empty(); }
  /// The share of all bytes that has been cut.
  [[nodiscard]] double progress() const;
  /// Cuts off the next `footprint` of records. A chunk can exceed that by one block of each
  /// segment. The excess does not add up: the same bound holds for any stretch of neighbouring
  /// chunks.
  void cut(std::size_t footprint, Chunk& chunk);

  // Any thread may call these, for different chunks.
  void complete(Chunk& chunk);
  /// Only once this chunk and all earlier ones are no longer read.
  void recycle(Chunk& chunk) {
    buffers_.give_back(chunk.last_used_buffers);
    chunk.last_used_buffers.clear();
  }

 private:
  /// A segment in a file, and the load after the one that is being cut.
  struct ReadAhead {
    ReadAhead(const Segment& segment, std::size_t load_size)
        : loader(segment, load_size), uncut_bytes(segment.length) {}

    void load(BufferPool& buffers) {
      if (!next) next = loader.load(buffers);
    }

    std::mutex mutex;
    SegmentLoader loader;
    std::optional<Buffer> next;
    std::uint64_t uncut_bytes;
  };

  struct Cursor {
    std::string_view blocks;  ///< Those after the open one, as far as they are in memory.
    BlockRecords open;
    Buffer loaded;
    std::unique_ptr<ReadAhead> file;
  };

  /// A place in a segment's block, which the chunk of this number has found for its end.
  struct alignas(8) Place {
    std::uint32_t chunk = 0;
    std::uint16_t offset = 0;
    std::uint16_t records = 0;
  };
  static_assert(kBlockFootprint <= UINT16_MAX, "A block's last record starts within this.");

  /// A segment that has records left, with its open block's last prefix.
  struct Waiting {
    std::uint64_t prefix;
    std::uint32_t segment;
  };

  [[nodiscard]] bool ends_later(const Waiting& left, const Waiting& right) const;
  void open_next_block(std::uint32_t segment, Chunk& chunk);
  void take_next_load(std::uint32_t segment, Chunk& chunk);
  [[nodiscard]] Place start_in(const Chunk::Block& block, const Chunk& chunk) const;
  static Place advance(Place from, const Chunk::Block& block, const MergeCut& cut);
  void find_pieces(Chunk& chunk);

  BufferPool buffers_;
  std::vector<Cursor> cursors_;
  std::vector<Chunk::Block> open_;
  /// A heap whose top is the segment whose block ends first.
  std::vector<Waiting> waiting_;
  std::vector<std::uint32_t> first_loads_;
  std::uint64_t chunks_ = 0;
  MergeCut last_cut_;
  std::uint64_t total_bytes_ = 0;
  std::uint64_t cut_bytes_ = 0;
  /// For each segment, where a recent chunk ended. It only spares a later one some searching.
  std::vector<std::atomic<Place>> hints_;
};

}  // namespace quern
