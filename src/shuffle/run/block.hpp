#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/buffer.hpp"
#include "shuffle/sort/sorter.hpp"

namespace quern {

/// Sorted records lie in blocks, each a header and then stored records. A merge finds where to cut
/// by the blocks' last keys alone, so runs need no index.
struct BlockHeader {
  std::uint64_t checksum;     ///< Of all that follows in the block. Zero while it is in memory.
  std::uint64_t last_prefix;  ///< Of the last key, which spares a cache miss.
  std::uint32_t stored_size;  ///< Less than `size` if the records are compressed with LZ4.
  std::uint32_t size;
  std::uint32_t last_record;  ///< Its offset among the records.
  std::uint32_t records;

  static BlockHeader at(const char* bytes) { return load_as<BlockHeader>(bytes); }
};
static_assert(sizeof(BlockHeader) == 32);

/// The memory that records take while they are sorted.
inline std::size_t footprint_of(std::size_t bytes, std::size_t records) {
  return bytes + records * kSortBytesPerRecord;
}

/// A block ends with the record that brings it to this footprint.
inline constexpr std::size_t kBlockFootprint = 10 << 10;

/// Appends blocks that were in memory as they are kept in files: with checksums and, if asked and
/// where it helps, compressed.
void seal_blocks(std::string_view blocks, bool compress, Buffer& to);

/// Whether a sealed block matches its checksum.
bool is_intact(std::string_view block);

/// Appends an intact block as it lay in memory.
void unseal_block(std::string_view block, Buffer& to);

/// The stored records of one block.
struct BlockRecords {
  std::string_view bytes;
  std::size_t count = 0;
  std::uint64_t last_prefix = 0;
  const char* last_record = nullptr;

  [[nodiscard]] std::string_view last_key() const { return stored_record(last_record).key; }
};

/// Takes the first of some whole blocks that are not compressed. Has no records if there is none.
inline BlockRecords take_block(std::string_view& blocks) {
  if (blocks.empty()) return {};
  const BlockHeader header = BlockHeader::at(blocks.data());
  const char* const records = blocks.data() + sizeof header;
  blocks.remove_prefix(sizeof header + header.size);
  __builtin_prefetch(blocks.data());
  return {{records, header.size}, header.records, header.last_prefix, records + header.last_record};
}

}  // namespace quern
