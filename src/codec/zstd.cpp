#define ZSTD_STATIC_LINKING_ONLY  // For its parameters, its memory, and pieces of a frame.
#define ZSTD_DISABLE_DEPRECATE_WARNINGS
#include <zstd.h>
#include <zstd_errors.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "codec/codec.hpp"
#include "codec/little_endian.hpp"
#include "config/keys/format.hpp"

// Makes the next block independent of the offsets that earlier blocks used. zstd's own threads call
// it for that, but no header declares it, and only the static library has it.
extern "C" void ZSTD_invalidateRepCodes(ZSTD_CCtx* context);

namespace quern {
namespace {

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() {
    if (!context_) throw std::bad_alloc();
    ::ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
  }

  std::size_t decode(InputBuffer& from, std::span<char> into) override {
    for (;;) {
      const bool has_input = from.fill(1);
      if (!has_input && !in_frame_) return 0;
      if (!in_frame_) note_window(from);
      ZSTD_inBuffer input{from.view().data(), from.size(), 0};
      ZSTD_outBuffer output{into.data(), into.size(), 0};
      const std::size_t status = ::ZSTD_decompressStream(context_.get(), &output, &input);
      if (::ZSTD_isError(status) != 0) explain(status, from);
      from.skip(input.pos);
      in_frame_ = status != 0;
      if (output.pos != 0) return output.pos;
      if (in_frame_ && !has_input) from.fail_truncated();
    }
  }

  [[nodiscard]] std::uint64_t window() const override { return window_; }

 private:
  void note_window(InputBuffer& from) {
    from.fill(ZSTD_FRAMEHEADERSIZE_MAX);
    ZSTD_frameHeader header{};
    if (::ZSTD_getFrameHeader(&header, from.view().data(), from.size()) != 0) return;
    window_ = std::min(header.windowSize, header.frameContentSize);
  }

  [[noreturn]] void explain(std::size_t status, const InputBuffer& from) const {
    const ZSTD_ErrorCode code = ::ZSTD_getErrorCode(status);
    if (code == ZSTD_error_prefix_unknown) {
      from.fail_no_header(from.offset(), "no zstd frame starts there");
    }
    if (code == ZSTD_error_dictionary_wrong) {
      fail("{} needs a zstd dictionary at byte {}; decompress it first, with `zstd -d -D FILE`",
           from.subject(), from.offset());
    }
    if (code == ZSTD_error_memory_allocation || code == ZSTD_error_frameParameter_windowTooLarge) {
      fail("{} asks at byte {} for a larger window than can be had here; decompress it first",
           from.subject(), from.offset());
    }
    from.fail_damaged(
        formatted("zstd reports \"{}\" there or soon after", ::ZSTD_getErrorName(status)));
  }

  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{::ZSTD_createDCtx(),
                                                                   ::ZSTD_freeDCtx};
  bool in_frame_ = false;
  std::uint64_t window_ = 0;
};

/// The frame's checksum cannot be put together from those of its pieces, so it is taken here.
class ZstdJoiner final : public PieceJoiner {
 public:
  ZstdJoiner() { XXH64_reset(&hash_, 0); }

  std::size_t admit(std::string_view bytes, std::size_t room) override {
    const std::size_t count = std::min(bytes.size(), room);
    XXH64_update(&hash_, bytes.data(), count);
    return count;
  }

  void join(StreamPiece& piece) override {
    constexpr std::size_t kFlagsByte = 4;
    constexpr char kHasChecksum = 0x04;
    if (piece.is_first) piece.encoded.data()[kFlagsByte] |= kHasChecksum;
    if (!piece.is_last) return;
    append_little_endian(static_cast<std::uint32_t>(XXH64_digest(&hash_)), piece.encoded);
  }

 private:
  XXH64_state_t hash_{};
};

/// Writes a single frame, since some readers stop after the first without a word.
class ZstdEncoder final : public Encoder {
 public:
  explicit ZstdEncoder(int level)
      : level_(level), window_log_(static_cast<int>(::ZSTD_getCParams(level, 0, 0).windowLog)) {
    if (!context_) throw std::bad_alloc();
  }

  void encode(std::string_view bytes, Buffer& to) override {
    reset();
    set(ZSTD_c_checksumFlag, 1);
    const std::span<char> room = to.room(::ZSTD_compressBound(bytes.size()));
    to.advance(checked(
        ::ZSTD_compress2(context_.get(), room.data(), room.size(), bytes.data(), bytes.size())));
  }

  void encode_piece(StreamPiece& piece) override {
    // At the highest levels a piece takes minutes, so it goes in steps that can be interrupted.
    constexpr std::size_t kStep = 8 * ZSTD_BLOCKSIZE_MAX;
    std::string_view bytes = piece.bytes();
    piece.encoded.room(::ZSTD_compressBound(bytes.size()) + 2 * kStep);
    start_frame(piece);
    while (!bytes.empty()) {
      throw_if_interrupted();
      const std::string_view step = bytes.substr(0, kStep);
      bytes.remove_prefix(step.size());
      const auto compress =
          piece.is_last && bytes.empty() ? ::ZSTD_compressEnd : ::ZSTD_compressContinue;
      // zstd's output can vary with the room that it gets, so that must not depend on the buffer.
      const std::size_t room = ::ZSTD_compressBound(step.size());
      piece.encoded.advance(checked(compress(context_.get(), piece.encoded.room(room).data(), room,
                                             step.data(), step.size())));
    }
  }

  [[nodiscard]] std::unique_ptr<PieceJoiner> make_joiner() const override {
    return std::make_unique<ZstdJoiner>();
  }

  [[nodiscard]] std::unique_ptr<Encoder> clone() const override {
    return std::make_unique<ZstdEncoder>(level_);
  }

  /// Each piece first indexes a window of history, so it should be several windows long.
  [[nodiscard]] Sizes sizes() const override {
    constexpr std::size_t kAmplePiece = 32 << 20;
    const std::size_t window = std::size_t{1} << window_log_;
    return {.piece = std::max(window, std::min(4 * window, kAmplePiece)),
            .history = window,
            .state = ::ZSTD_estimateCCtxSize(level_)};
  }

 private:
  static std::size_t checked(std::size_t result) {
    if (::ZSTD_isError(result) != 0) {
      fail("zstd could not compress: {}", ::ZSTD_getErrorName(result));
    }
    return result;
  }

  void set(ZSTD_cParameter parameter, int value) {
    checked(::ZSTD_CCtx_setParameter(context_.get(), parameter, value));
  }

  void reset() {
    ::ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_and_parameters);
    set(ZSTD_c_compressionLevel, level_);
  }

  /// Every piece begins a frame, but only the first keeps its header. The blocks of the others
  /// refer to nothing earlier but their history, so they can go on with that first frame.
  void start_frame(StreamPiece& piece) {
    reset();
    set(ZSTD_c_windowLog, window_log_);
    set(ZSTD_c_forceMaxWindow, 1);
    checked(::ZSTD_CCtx_refPrefix(context_.get(), piece.text.data(), piece.history_size));
    // With no input, the first call only applies those settings, and the second writes the header.
    ZSTD_inBuffer nothing{};
    ZSTD_outBuffer room{piece.encoded.data(), piece.encoded.capacity(), 0};
    checked(::ZSTD_compressStream2(context_.get(), &room, &nothing, ZSTD_e_flush));
    const std::size_t header_size =
        checked(::ZSTD_compressContinue(context_.get(), room.dst, room.size, nullptr, 0));
    if (header_size == 0) fail("zstd did not begin a frame");
    if (piece.is_first) {
      piece.encoded.advance(header_size);
    } else {
      ::ZSTD_invalidateRepCodes(context_.get());
    }
  }

  int level_;
  int window_log_;
  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context_{::ZSTD_createCCtx(),
                                                                   ::ZSTD_freeCCtx};
};

std::unique_ptr<Encoder> make_zstd_encoder(const Configuration& conf) {
  return std::make_unique<ZstdEncoder>(
      keys::kZstdLevel.get_within(conf, ::ZSTD_minCLevel(), ::ZSTD_maxCLevel()));
}

}  // namespace

extern constinit const Codec kZstdCodec{.name = "zstd",
                                        .suffix = ".zst",
                                        .class_name = "ZStandardCodec",
                                        .is_in_hadoop1 = false,
                                        .decoder_memory = 11 << 20,
                                        .may_have_long_window = true,
                                        .make_decoder = make_decoder_of<ZstdDecoder>,
                                        .make_encoder = make_zstd_encoder};

}  // namespace quern
