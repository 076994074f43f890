#pragma once

#include <functional>
#include <memory>
#include <quern/configuration.hpp>
#include <span>
#include <string_view>

#include "codec/input_buffer.hpp"

namespace quern {

/// Undoes one codec. After the end of one input it is ready for another.
class Decoder : public Interface {
 public:
  /// Puts at least one byte into a non-empty span, or returns 0 where `from` ends properly.
  /// Streams that follow one another are read as one. Throws for damage and for an early end.
  virtual std::size_t decode(InputBuffer& from, std::span<char> into) = 0;
  /// The bytes of past output that the decoder must keep for the current stream, for a codec whose
  /// window can be large. That memory is touched only as the output grows.
  [[nodiscard]] virtual std::uint64_t window() const { return 0; }
};

/// A stretch of a long stream, which one thread compresses while others compress its neighbours.
struct StreamPiece {
  Buffer text;  ///< The end of what came before, and then the piece's own bytes.
  std::size_t history_size = 0;
  bool is_first = true;
  bool is_last = false;
  Buffer encoded;
  std::uint32_t checksum = 0;  ///< For the codec's own use.

  [[nodiscard]] std::string_view history() const { return text.view().substr(0, history_size); }
  [[nodiscard]] std::string_view bytes() const { return text.view().substr(history_size); }
};

/// Cuts one stream into pieces, and joins them once they are compressed. The cuts follow from the
/// bytes alone, so the result does not depend on threads, or on how the bytes were written.
class PieceJoiner : public Interface {
 public:
  /// Sees all of the stream in order, and says how many of these bytes go into the current piece.
  /// `room` is what the encoder's piece size leaves. The next call after a 0 begins a new piece.
  virtual std::size_t admit(std::string_view bytes, std::size_t room) {
    return std::min(bytes.size(), room);
  }
  /// Makes `piece.encoded` the stream's next bytes. It gets the pieces in order, and may run at the
  /// same time as `admit`, except for the last piece.
  virtual void join(StreamPiece& /*piece*/) {}
};

/// Applies one codec, on one thread at a time.
class Encoder : public Interface {
 public:
  struct Sizes {
    std::size_t piece;        ///< The most bytes of its own that a piece has.
    std::size_t history = 0;  ///< How far back the codec looks. No more than a piece.
    std::size_t state = 0;    ///< About what the encoder itself needs.
    std::size_t longest_output = piece;
  };

  /// Appends one whole stream.
  virtual void encode(std::string_view bytes, Buffer& to) = 0;
  /// Fills `piece.encoded`, for a stream of several pieces. None of them is empty.
  virtual void encode_piece(StreamPiece& piece) = 0;
  [[nodiscard]] virtual std::unique_ptr<PieceJoiner> make_joiner() const {
    return std::make_unique<PieceJoiner>();
  }
  /// Another with the same settings. This may be called while the encoder is at work.
  [[nodiscard]] virtual std::unique_ptr<Encoder> clone() const = 0;
  [[nodiscard]] virtual Sizes sizes() const = 0;

  /// About how much it needs, with one piece before and after.
  [[nodiscard]] std::size_t memory() const {
    const Sizes own = sizes();
    return own.state + own.history + own.piece + own.longest_output;
  }
};

/// A kind of compression. Each is defined beside its decoder, and content.cpp declares it and gives
/// it a row. The planner, the readers and the messages that list codecs all follow from that table.
struct Codec {
  std::string_view name;    ///< "gzip"
  std::string_view suffix;  ///< ".gz"
  /// "GzipCodec". Empty if Hadoop lacks it; Quern then only reads it.
  std::string_view class_name;
  bool splittable = false;
  bool is_in_hadoop1 = true;  ///< Hadoop 1 takes the files of a later codec for plain ones.
  std::size_t decoder_memory = 3 << 20;  ///< About, with what is decoded ahead.
  /// Whether a file with this suffix can need more than that: see Decoder::window.
  bool may_have_long_window = false;
  std::unique_ptr<Decoder> (*make_decoder)();
  /// Takes its level from the settings, and throws if that is not valid.
  std::unique_ptr<Encoder> (*make_encoder)(const Configuration&) = nullptr;
};

template <class Concrete>
std::unique_ptr<Decoder> make_decoder_of() {
  return std::make_unique<Concrete>();
}

/// The codecs that Hadoop has too. Quern writes only these.
std::span<const std::reference_wrapper<const Codec>> all_codecs();

/// The codec that a file's suffix picks, in any letter case, or null. Where Hadoop and another tool
/// use one suffix for different framings, `head` decides. With no `head`, Hadoop's framing is
/// chosen.
const Codec* codec_of_file(std::string_view name, std::string_view head = {});

/// The codec with this Java class name or short name. Throws, listing them, if there is none.
const Codec& codec_named(std::string_view name);

/// Appends all that `from` decodes to. More than `most` bytes in `to` is an error.
void decode_all(Decoder& decoder, InputBuffer& from, Buffer& to, std::size_t most);

}  // namespace quern
