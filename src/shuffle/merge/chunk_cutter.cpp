#include "shuffle/merge/chunk_cutter.hpp"

#include <functional>

namespace quern {

ChunkCutter::ChunkCutter(std::span<const Segment> segments, std::size_t load_size)
    : cursors_(segments.size()), open_(segments.size()), hints_(segments.size()) {
  Chunk none;
  for (std::uint32_t index = 0; index < segments.size(); ++index) {
    const Segment& segment = segments[index];
    Cursor& cursor = cursors_[index];
    if (segment.memory != nullptr) {
      cursor.blocks = {segment.memory + segment.offset, segment.length};
    } else {
      cursor.file = std::make_unique<ReadAhead>(segment, load_size);
    }
    total_bytes_ += segment.length;
    open_next_block(index, none);
  }
  first_loads_ = std::move(none.to_load);
}

double ChunkCutter::progress() const {
  return is_done() ? 1 : static_cast<double>(cut_bytes_) / static_cast<double>(total_bytes_);
}

bool ChunkCutter::ends_later(const Waiting& left, const Waiting& right) const {
  if (left.prefix != right.prefix) return left.prefix > right.prefix;
  const int order =
      key_goes_on(left.prefix)
          ? cursors_[left.segment].open.last_key().compare(cursors_[right.segment].open.last_key())
          : 0;
  return order != 0 ? order > 0 : left.segment > right.segment;
}

void ChunkCutter::open_next_block(std::uint32_t segment, Chunk& chunk) {
  Cursor& cursor = cursors_[segment];
  if (cursor.file && cursor.blocks.empty()) take_next_load(segment, chunk);
  cursor.open = take_block(cursor.blocks);
  open_[segment] = {cursor.open.bytes, static_cast<std::uint32_t>(cursor.open.count), segment,
                    chunks_};
  if (cursor.open.count == 0) return;
  if (!cursor.file) cut_bytes_ += sizeof(BlockHeader) + cursor.open.bytes.size();
  waiting_.push_back({cursor.open.last_prefix, segment});
  std::ranges::push_heap(waiting_, std::bind_front(&ChunkCutter::ends_later, this));
}

void ChunkCutter::take_next_load(std::uint32_t segment, Chunk& chunk) {
  Cursor& cursor = cursors_[segment];
  ReadAhead& file = *cursor.file;
  const std::lock_guard lock(file.mutex);
  // The load is usually there already. It is not if the merge takes much from this one segment.
  file.load(buffers_);
  chunk.last_used_buffers.push_back(std::exchange(cursor.loaded, std::move(*file.next)));
  file.next.reset();
  cursor.blocks = cursor.loaded.view();
  cut_bytes_ +=
      std::exchange(file.uncut_bytes, file.loader.bytes_left()) - file.loader.bytes_left();
  if (file.uncut_bytes > 0) chunk.to_load.push_back(segment);
}

void ChunkCutter::cut(std::size_t footprint, Chunk& chunk) {
  chunk.number = ++chunks_;
  chunk.start = last_cut_;
  chunk.ended.clear();
  chunk.to_load.assign(first_loads_.begin(), first_loads_.end());
  first_loads_.clear();
  BlockRecords last;
  for (std::size_t taken = 0; taken < footprint && !is_done();) {
    std::ranges::pop_heap(waiting_, std::bind_front(&ChunkCutter::ends_later, this));
    const std::uint32_t segment = waiting_.back().segment;
    waiting_.pop_back();
    last = cursors_[segment].open;
    chunk.ended.push_back(open_[segment]);
    taken += footprint_of(last.bytes.size(), last.count);
    open_next_block(segment, chunk);
  }
  if (!chunk.ended.empty()) {
    last_cut_.prefix = last.last_prefix;
    last_cut_.key = last.last_key();
    last_cut_.segment = chunk.ended.back().segment;
  }
  chunk.end = last_cut_;
  chunk.open = open_;
}

void ChunkCutter::complete(Chunk& chunk) {
  // Later chunks need both the loads and the hints, so these come before the sort.
  for (const std::uint32_t segment : chunk.to_load) {
    ReadAhead& file = *cursors_[segment].file;
    const std::unique_lock lock(file.mutex, std::try_to_lock);
    if (lock) file.load(buffers_);
  }
  find_pieces(chunk);
}

/// The place of the cut in a block that ends after it. The search starts at `from`.
ChunkCutter::Place ChunkCutter::advance(Place from, const Chunk::Block& block,
                                        const MergeCut& cut) {
  const int first_order_after = block.segment < cut.segment ? 1 : 0;
  const char* end = block.bytes.data() + from.offset;
  std::uint16_t records = from.records;
  for (;; ++records) {
    __builtin_prefetch(end + 512);
    const Record record = stored_record(end);
    const std::uint64_t prefix = key_prefix(record.key);
    if (prefix > cut.prefix) break;
    if (prefix == cut.prefix && record.key.compare(cut.key) >= first_order_after) break;
    end = end_of(record);
  }
  return {.offset = static_cast<std::uint16_t>(end - block.bytes.data()), .records = records};
}

ChunkCutter::Place ChunkCutter::start_in(const Chunk::Block& block, const Chunk& chunk) const {
  if (chunk.number == 1 || block.opened_by == chunk.number) return {};
  const Place hint = hints_[block.segment].load(std::memory_order_relaxed);
  if (hint.chunk == 0 || hint.chunk < block.opened_by || hint.chunk >= chunk.number) {
    return advance({}, block, chunk.start);
  }
  return hint.chunk + 1 == chunk.number ? hint : advance(hint, block, chunk.start);
}

void ChunkCutter::find_pieces(Chunk& chunk) {
  chunk.pieces.clear();
  chunk.records = 0;
  chunk.is_sorted = true;
  std::uint32_t last_segment = 0;
  const auto add = [&](const Chunk::Block& block, Place start, std::size_t end, std::size_t count) {
    if (count == start.records) return;
    if (!chunk.pieces.empty() && block.segment != last_segment) chunk.is_sorted = false;
    last_segment = block.segment;
    chunk.pieces.push_back(block.bytes.substr(start.offset, end - start.offset));
    chunk.records += count - start.records;
  };
  std::ranges::stable_sort(chunk.ended, {}, &Chunk::Block::segment);
  auto ended = chunk.ended.begin();
  for (const Chunk::Block& open : chunk.open) {
    for (; ended != chunk.ended.end() && ended->segment == open.segment; ++ended) {
      add(*ended, start_in(*ended, chunk), ended->bytes.size(), ended->records);
    }
    if (open.records == 0) continue;
    const Place start = start_in(open, chunk);
    Place end = advance(start, open, chunk.end);
    end.chunk = chunk.number <= UINT32_MAX ? static_cast<std::uint32_t>(chunk.number) : 0;
    hints_[open.segment].store(end, std::memory_order_relaxed);
    add(open, start, end.offset, end.records);
  }
}

}  // namespace quern
