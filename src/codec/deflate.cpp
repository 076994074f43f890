#include "codec/deflate.hpp"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zlib.h>

#include <array>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/shared_library.hpp"
#include "codec/codec.hpp"
#include "codec/little_endian.hpp"
#include "config/keys/format.hpp"

namespace quern {
namespace {

// Each of three libraries does what the others cannot. ISA-L is the fast one that streams, and is
// loaded on first use. zlib has the nine levels that a job may ask for. libdeflate, which cannot
// stream, is linked for its fast checksums alone, so that a job without gzip loads nothing.
struct Isal {
  SharedLibrary library{{"libisal.so.2"}, "libisal2"};
  QUERN_IMPORT(library, isal_inflate_init);
  QUERN_IMPORT(library, isal_inflate);
  QUERN_IMPORT(library, isal_gzip_header_init);
  QUERN_IMPORT(library, isal_read_gzip_header);
  QUERN_IMPORT(library, isal_deflate_init);
  QUERN_IMPORT(library, isal_deflate_set_dict);
  QUERN_IMPORT(library, isal_deflate);
};

const Isal& isal() {
  static const Isal loaded;
  return loaded;
}

/// ISA-L and zlib count in 32 bits.
std::uint32_t narrow_count(std::size_t size) {
  return static_cast<std::uint32_t>(std::min(size, std::size_t{1} << 30));
}

std::uint8_t* unsigned_bytes(const char* bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes));
}

enum class Wrapper { kGzip, kZlib };

class Inflater final : public Decoder {
 public:
  explicit Inflater(Wrapper wrapper) : wrapper_(wrapper) {}

  std::size_t decode(InputBuffer& from, std::span<char> into) override {
    for (;;) {
      if (!in_member_) {
        if (std::exchange(follows_member_, false)) skip_padding(from);
        if (from.at_end()) return 0;
        start_member(from);
      }
      const bool has_input = from.fill(fed_ + 1);
      state_.next_out = unsigned_bytes(into.data());
      state_.avail_out = narrow_count(into.size());
      inflate(from);
      const std::size_t count = narrow_count(into.size()) - state_.avail_out;
      if (count != 0) return count;
      if (in_member_ && !has_input) from.fail_truncated();
    }
  }

 private:
  /// ISA-L may take this many bytes that belong to the next member, so they stay in the buffer.
  static constexpr std::size_t kLookAhead = sizeof(inflate_state::read_in);

  /// tar, dd and tapes fill a file's last block with zeros, and such files may have been joined.
  static void skip_padding(InputBuffer& from) {
    while (!from.at_end() && from.view()[0] == '\0') {
      from.skip(std::min(from.view().find_first_not_of('\0'), from.size()));
    }
  }

  void start_member(InputBuffer& from) {
    isal().isal_inflate_init(&state_);
    if (!from.fill(2)) from.fail_truncated();
    if (wrapper_ != Wrapper::kZlib) {
      skip_gzip_header(from);
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    } else {
      skip_zlib_header(from);
      state_.crc_flag = ISAL_ZLIB_NO_HDR_VER;
    }
    in_member_ = true;
    follows_member_ = wrapper_ == Wrapper::kGzip;
  }

  /// isal_inflate would do this, but forgets the header's flags if they span two buffers.
  void skip_gzip_header(InputBuffer& from) {
    if (!from.view().starts_with("\x1f\x8b"))
      from.fail_no_header(from.offset(), "no gzip member starts there");
    isal_gzip_header header{};
    isal().isal_gzip_header_init(&header);
    for (int status = ISAL_END_INPUT; status != ISAL_DECOMP_OK;) {
      if (status != ISAL_END_INPUT) from.fail_damaged("the gzip header is not valid");
      if (from.at_end()) from.fail_truncated();
      offer(from.view());
      status = isal().isal_read_gzip_header(&state_, &header);
      from.skip(narrow_count(from.size()) - state_.avail_in);
    }
  }

  static void skip_zlib_header(InputBuffer& from) {
    constexpr unsigned kDeflateMethod = 8;
    constexpr unsigned kNeedsDictionary = 0x20;
    const unsigned method = static_cast<unsigned char>(from.view()[0]);
    const unsigned flags = static_cast<unsigned char>(from.view()[1]);
    if ((method & 0x8f) != kDeflateMethod || (method << 8 | flags) % 31 != 0) {
      from.fail_no_header(from.offset(), "no zlib stream starts there");
    }
    if ((flags & kNeedsDictionary) != 0) {
      fail("{} needs a zlib dictionary at byte {}; decompress it first", from.subject(),
           from.offset());
    }
    from.skip(2);
  }

  void offer(std::string_view bytes) {
    state_.next_in = unsigned_bytes(bytes.data());
    state_.avail_in = narrow_count(bytes.size());
  }

  void inflate(InputBuffer& from) {
    offer(from.view().substr(fed_));
    const std::size_t offered_end = fed_ + state_.avail_in;
    const int status = isal().isal_inflate(&state_);
    // At a member's end ISA-L 2.32 hands its look-ahead back, even what an earlier call took, so
    // more can be left than was offered. Older releases leave it in `read_in`.
    if (state_.avail_in > offered_end) fail("ISA-L handed back more bytes than it was given");
    fed_ = offered_end - state_.avail_in;
    if (status != ISAL_DECOMP_OK) {
      from.fail_damaged(from.offset() + fed_, status == ISAL_INCORRECT_CHECKSUM
                                                  ? "the data before it fails its checksum"
                                                  : "the compressed data is not valid");
    }
    in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
    const std::size_t kept = std::min(
        fed_, in_member_ ? kLookAhead : static_cast<std::size_t>(state_.read_in_length) / 8);
    from.skip(fed_ - kept);
    fed_ = in_member_ ? kept : 0;
  }

  Wrapper wrapper_;
  bool in_member_ = false;
  bool follows_member_ = false;  // A file of nothing but zeros is not padding.
  std::size_t fed_ = 0;          // Bytes at the front of the buffer that ISA-L has already taken.
  inflate_state state_;
};

constexpr std::uint32_t kDeflateOutputStep = 64 << 10;

std::uint32_t checksum_of(Wrapper wrapper, std::string_view bytes) {
  return wrapper == Wrapper::kGzip ? ::libdeflate_crc32(0, bytes.data(), bytes.size())
                                   : ::libdeflate_adler32(1, bytes.data(), bytes.size());
}

/// Neither header records the level, which no reader needs. The gzip header has no name or time.
void append_header(Wrapper wrapper, Buffer& to) {
  using namespace std::string_view_literals;
  to.append(wrapper == Wrapper::kGzip ? "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv : "\x78\x9c"sv);
}

void append_trailer(Wrapper wrapper, std::uint32_t checksum, std::uint64_t length, Buffer& to) {
  if (wrapper == Wrapper::kGzip) {
    append_little_endian(checksum, to);
    append_little_endian(static_cast<std::uint32_t>(length), to);
  } else {
    store_big_endian(checksum, to.room(sizeof checksum).data());
    to.advance(sizeof checksum);
  }
}

class DeflateJoiner final : public PieceJoiner {
 public:
  explicit DeflateJoiner(Wrapper wrapper) : wrapper_(wrapper) {}

  void join(StreamPiece& piece) override {
    const auto combine = wrapper_ == Wrapper::kGzip ? ::crc32_combine : ::adler32_combine;
    const std::size_t size = piece.bytes().size();
    checksum_ = piece.is_first ? piece.checksum
                               : static_cast<std::uint32_t>(combine(checksum_, piece.checksum,
                                                                    static_cast<z_off_t>(size)));
    length_ += size;
    if (piece.is_last) append_trailer(wrapper_, checksum_, length_, piece.encoded);
  }

 private:
  Wrapper wrapper_;
  std::uint32_t checksum_ = 0;
  std::uint64_t length_ = 0;
};

/// Writes a single member, since some readers stop after the first without a word. Each piece may
/// refer back into the one before, and ends on a whole byte.
class Deflater : public Encoder {
 public:
  void encode(std::string_view bytes, Buffer& to) final {
    append_header(wrapper_, to);
    deflate({}, bytes, true, to);
    append_trailer(wrapper_, checksum_of(wrapper_, bytes), bytes.size(), to);
  }

  void encode_piece(StreamPiece& piece) final {
    if (piece.is_first) append_header(wrapper_, piece.encoded);
    deflate(piece.history(), piece.bytes(), piece.is_last, piece.encoded);
    piece.checksum = checksum_of(wrapper_, piece.bytes());
  }

  [[nodiscard]] std::unique_ptr<PieceJoiner> make_joiner() const final {
    return std::make_unique<DeflateJoiner>(wrapper_);
  }

  [[nodiscard]] Sizes sizes() const final {
    return {.piece = 1 << 20, .history = 32 << 10, .state = 512 << 10};
  }

 protected:
  explicit Deflater(Wrapper wrapper) : wrapper_(wrapper) {}

  /// Appends deflate blocks with no wrapper. `bytes` may be at most a few gigabytes.
  virtual void deflate(std::string_view history, std::string_view bytes, bool is_last,
                       Buffer& to) = 0;

  Wrapper wrapper_;
};

/// Ten times as fast as zlib's default level, and about as small as its fastest.
class FastDeflater final : public Deflater {
 public:
  explicit FastDeflater(Wrapper wrapper) : Deflater(wrapper), isal_(isal()) {}

  [[nodiscard]] std::unique_ptr<Encoder> clone() const override {
    return std::make_unique<FastDeflater>(wrapper_);
  }

 private:
  void deflate(std::string_view history, std::string_view bytes, bool is_last,
               Buffer& to) override {
    isal_.isal_deflate_init(&stream_);
    stream_.level = 3;
    stream_.level_buf = tables_.as<std::uint8_t>();
    stream_.level_buf_size = ISAL_DEF_LVL3_DEFAULT;
    if (!history.empty()) {
      check(isal_.isal_deflate_set_dict(&stream_, unsigned_bytes(history.data()),
                                        narrow_count(history.size())));
    }
    stream_.next_in = unsigned_bytes(bytes.data());
    stream_.avail_in = static_cast<std::uint32_t>(bytes.size());
    stream_.end_of_stream = is_last ? 1 : 0;
    stream_.flush = is_last ? NO_FLUSH : SYNC_FLUSH;
    const isal_zstate_state last_state = is_last ? ZSTATE_END : ZSTATE_NEW_HDR;
    do {
      stream_.next_out = unsigned_bytes(to.room(kDeflateOutputStep).data());
      stream_.avail_out = kDeflateOutputStep;
      check(isal_.isal_deflate(&stream_));
      to.advance(kDeflateOutputStep - stream_.avail_out);
    } while (stream_.avail_in != 0 || stream_.internal_state.state != last_state ||
             (!is_last && stream_.avail_out == 0));
  }

  static void check(int status) {
    if (status != COMP_OK) fail("ISA-L could not compress (its error {})", status);
  }

  const Isal& isal_;
  Memory tables_{ISAL_DEF_LVL3_DEFAULT};
  isal_zstream stream_{};
};

class ZlibDeflater final : public Deflater {
 public:
  ZlibDeflater(Wrapper wrapper, int level) : Deflater(wrapper), level_(level) {
    constexpr int kUsualMemoryLevel = 8;
    if (deflateInit2(&stream_, level, Z_DEFLATED, -MAX_WBITS, kUsualMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~ZlibDeflater() override { ::deflateEnd(&stream_); }

  [[nodiscard]] std::unique_ptr<Encoder> clone() const override {
    return std::make_unique<ZlibDeflater>(wrapper_, level_);
  }

 private:
  void deflate(std::string_view history, std::string_view bytes, bool is_last,
               Buffer& to) override {
    ::deflateReset(&stream_);
    if (!history.empty()) {
      ::deflateSetDictionary(&stream_, unsigned_bytes(history.data()),
                             narrow_count(history.size()));
    }
    stream_.next_in = unsigned_bytes(bytes.data());
    stream_.avail_in = static_cast<std::uint32_t>(bytes.size());
    int status = Z_OK;
    do {
      stream_.next_out = unsigned_bytes(to.room(kDeflateOutputStep).data());
      stream_.avail_out = kDeflateOutputStep;
      status = ::deflate(&stream_, is_last ? Z_FINISH : Z_SYNC_FLUSH);
      if (status == Z_STREAM_ERROR) fail("zlib could not compress");
      to.advance(kDeflateOutputStep - stream_.avail_out);
    } while (is_last ? status != Z_STREAM_END : stream_.avail_out == 0);
  }

  int level_;
  z_stream stream_{};
};

template <Wrapper kWrapper>
std::unique_ptr<Decoder> make_inflater() {
  return std::make_unique<Inflater>(kWrapper);
}

template <Wrapper kWrapper>
std::unique_ptr<Encoder> make_deflater(const Configuration& conf) {
  const std::optional<std::string> level = keys::kZlibLevel.find(conf);
  if (!level) return std::make_unique<FastDeflater>(kWrapper);
  constexpr std::array<std::string_view, 11> kFromMinusOne{"DEFAULT_COMPRESSION",
                                                           "NO_COMPRESSION",
                                                           "BEST_SPEED",
                                                           "TWO",
                                                           "THREE",
                                                           "FOUR",
                                                           "FIVE",
                                                           "SIX",
                                                           "SEVEN",
                                                           "EIGHT",
                                                           "BEST_COMPRESSION"};
  const auto* found = std::ranges::find(kFromMinusOne, trimmed(*level));
  if (found == kFromMinusOne.end()) {
    fail(
        "{} is {}; use NO_COMPRESSION, BEST_SPEED, TWO to EIGHT, BEST_COMPRESSION or "
        "DEFAULT_COMPRESSION",
        keys::kZlibLevel.name, in_quotes(*level));
  }
  return std::make_unique<ZlibDeflater>(kWrapper,
                                        static_cast<int>(found - kFromMinusOne.begin()) - 1);
}

}  // namespace

extern constinit const Codec kZlibCodec{.name = "deflate",
                                        .suffix = ".deflate",
                                        .class_name = "DefaultCodec",
                                        .make_decoder = make_inflater<Wrapper::kZlib>,
                                        .make_encoder = make_deflater<Wrapper::kZlib>};

extern constinit const Codec kGzipCodec{.name = "gzip",
                                        .suffix = ".gz",
                                        .class_name = "GzipCodec",
                                        .make_decoder = make_inflater<Wrapper::kGzip>,
                                        .make_encoder = make_deflater<Wrapper::kGzip>};

std::string deflate_library_path() { return isal().library.path(); }

}  // namespace quern
