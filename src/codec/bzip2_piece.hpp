#pragma once

#include <bzlib.h>

#include <cstdint>
#include <optional>
#include <string>

#include "codec/input_buffer.hpp"

namespace quern {

/// The bits of a bzip2 file from one 48-bit marker to the next, or to the file's end. A marker
/// starts a block or a stream's trailer, at any bit; by chance its pattern also occurs inside one.
struct Bzip2Piece {
  std::uint64_t first_bit = 0;
  std::uint64_t end_bit = 0;
  bool is_trailer = false;
  bool ends_file = false;
  /// Every byte that holds one of its bits.
  std::string bytes;

  [[nodiscard]] std::uint64_t offset() const { return first_bit / 8; }
  /// What follows the marker: the checksum of the block, or of the stream that the trailer ends.
  [[nodiscard]] std::uint32_t checksum() const;
  /// Whether this is a trailer, and then nothing or the header of another stream.
  [[nodiscard]] bool is_whole_trailer() const;
  void extend(const Bzip2Piece& next);
};

/// Whether `bytes` start with a stream's four-byte header.
bool starts_bzip2_stream(std::string_view bytes);

/// Cuts a file into pieces, from the first marker at or after the buffer's start.
class Bzip2Cutter {
 public:
  explicit Bzip2Cutter(InputBuffer& from) : from_(from) {}

  std::optional<Bzip2Piece> next();

 private:
  struct Marker {
    std::uint64_t bit;
    bool is_trailer;
  };

  std::optional<Marker> find_marker(std::uint64_t least_bit);

  InputBuffer& from_;
  bool started_ = false;
  std::optional<Marker> marker_;
};

/// Decodes one block at a time, in memory that it keeps.
class Bzip2BlockDecoder {
 public:
  /// False unless the piece is exactly one block, and passes its checksum.
  bool decode(const Bzip2Piece& piece);
  /// The next stretch of a valid block's content, which lasts until the next call; none at its end.
  std::string_view next_bytes();

 private:
  /// Runs of one byte can expand a block to 46 MB. One that outgrows this is decoded twice: whole
  /// to check it, and then a stretch at a time.
  static constexpr std::size_t kMostHeld = 3 << 20;

  void restart();
  void decode_stretch();
  static void* allocate(void* self, int count, int size);

  /// libbz2 asks for 64 kB of state and a table of 3.6 MB, which it reads at random: huge pages
  /// avoid most of the TLB misses.
  Memory arena_{4 << 20, Memory::Use::kGrowing};
  std::size_t arena_used_ = 0;
  Buffer input_;
  bz_stream stream_{};  ///< The arena holds all of its state, so it needs no clean-up.
  int status_ = BZ_OK;
  Memory decoded_{kMostHeld, Memory::Use::kGrowing};
  std::string_view unread_;
};

}  // namespace quern
