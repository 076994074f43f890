#include "format/output_file.hpp"

#include <atomic>

#include "base/file_appender.hpp"
#include "base/ordered_work.hpp"

namespace quern {

class OutputFile::Storage final : public ByteSink {
 public:
  Storage(FileSystem& file_system, Path path, Durability durability)
      : file_system_(file_system), path_(std::move(path)), durability_(durability) {}

  void write(std::string_view bytes) override {
    if (!bytes.empty()) sink().write(bytes);
    length_ += bytes.size();
  }
  void close() override { sink().close(); }

  [[nodiscard]] std::uint64_t length() const { return length_; }

 private:
  ByteSink& sink() {
    if (!sink_) sink_ = file_system_.create(path_, durability_);
    return *sink_;
  }

  FileSystem& file_system_;
  Path path_;
  Durability durability_;
  std::unique_ptr<ByteSink> sink_;
  std::atomic<std::uint64_t> length_ = 0;
};

/// Writes in the calling thread. If enough threads are idle, it copies the bytes for one of them to
/// write instead.
class OutputFile::PlainStream final : public ByteSink {
 public:
  explicit PlainStream(ByteSink& to)
      : to_(to), writing_(kCopySize, [&to] { return std::make_unique<Copy>(to); }) {}

  void write(std::string_view bytes) override {
    if (position_ < kWorthAThread || !writing_.has_help(kThreadsWorthACopy)) {
      writing_.finish();
      position_ += bytes.size();
      return to_.write(bytes);
    }
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, kCopySize - position_ % kCopySize);
      writing_.current<Copy>().bytes.append(part);
      bytes.remove_prefix(part.size());
      position_ += part.size();
      if (position_ % kCopySize == 0) writing_.submit();
    }
  }

  void close() override { writing_.finish(); }

 private:
  /// Copies end where a local file's pieces do, so that it need not copy them again.
  static constexpr std::size_t kCopySize = FileAppender::kPiece;
  static constexpr std::uint64_t kWorthAThread = 1 << 20;

  struct Copy final : OrderedWork::Item {
    explicit Copy(ByteSink& sink) : to(sink) {}

    void deliver() override {
      to.write(bytes.view());
      bytes.clear();
    }

    ByteSink& to;
    Buffer bytes{kCopySize};
  };

  ByteSink& to_;
  std::uint64_t position_ = 0;
  OrderedWork writing_;
};

/// Compresses one stream in pieces.
class OutputFile::EncodedStream final : public ByteSink {
 public:
  EncodedStream(std::unique_ptr<Encoder> encoder, ByteSink& to)
      : to_(to),
        model_(*encoder),
        sizes_(encoder->sizes()),
        joiner_(encoder->make_joiner()),
        first_encoder_(std::move(encoder)),
        encoding_(model_.memory(), [this] { return std::make_unique<Piece>(*this); }) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      StreamPiece& piece = current();
      const std::size_t count = joiner_->admit(bytes, sizes_.piece - piece.bytes().size());
      if (count == 0) {
        start_next_piece();
        continue;
      }
      // Growing by steps would copy a large piece several times, and leave it twice too large.
      if (piece.text.size() + count > kSmallStream && piece.text.capacity() < whole_piece()) {
        Buffer whole(whole_piece());
        whole.append(piece.text.view());
        piece.text = std::move(whole);
      }
      piece.text.append(bytes.substr(0, count));
      bytes.remove_prefix(count);
    }
  }

  void close() override {
    current().is_last = true;
    encoding_.finish();
  }

 private:
  static constexpr std::size_t kSmallStream = 32 << 10;

  struct Piece final : OrderedWork::Item {
    explicit Piece(EncodedStream& owner)
        : stream(owner),
          encoder(owner.first_encoder_ ? std::move(owner.first_encoder_) : owner.model_.clone()) {}

    [[nodiscard]] bool is_whole_stream() const { return piece.is_first && piece.is_last; }

    void prepare() override {
      piece.encoded.clear();
      is_whole_stream() ? encoder->encode(piece.bytes(), piece.encoded)
                        : encoder->encode_piece(piece);
    }

    void deliver() override {
      if (!is_whole_stream()) stream.joiner_->join(piece);
      stream.to_.write(piece.encoded.view());
    }

    EncodedStream& stream;
    std::unique_ptr<Encoder> encoder;
    StreamPiece piece;
  };

  StreamPiece& current() { return encoding_.current<Piece>().piece; }
  [[nodiscard]] std::size_t whole_piece() const { return sizes_.history + sizes_.piece; }

  /// Only this thread changes a piece's text, so that can be read while the piece is compressed.
  void start_next_piece() {
    const std::string_view text = current().text.view();
    const std::string_view history =
        text.substr(text.size() - std::min(text.size(), sizes_.history));
    encoding_.submit();
    StreamPiece& next = current();
    next.text.clear();
    std::memmove(next.text.room(whole_piece()).data(), history.data(), history.size());
    next.text.advance(history.size());
    next.history_size = history.size();
    next.is_first = false;
  }

  ByteSink& to_;
  const Encoder& model_;  ///< Cloned for later pieces. `first_encoder_` owns it, then a piece.
  Encoder::Sizes sizes_;
  std::unique_ptr<PieceJoiner> joiner_;
  std::unique_ptr<Encoder> first_encoder_;
  OrderedWork encoding_;
};

OutputFile::OutputFile(FileSystem& file_system, Path path, Options options,
                       std::unique_ptr<Encoder> encoder)
    : is_lazy_(options.lazy),
      storage_(std::make_unique<Storage>(file_system, std::move(path), options.durability)) {
  if (encoder) {
    stream_ = std::make_unique<EncodedStream>(std::move(encoder), *storage_);
  } else {
    stream_ = std::make_unique<PlainStream>(*storage_);
  }
}

OutputFile::OutputFile(OutputFile&& other) noexcept = default;
OutputFile::~OutputFile() = default;

std::uint64_t OutputFile::length() const { return storage_->length(); }

void OutputFile::write(std::string_view bytes) {
  written_ = true;
  stream_->write(bytes);
}

void OutputFile::close() {
  if (is_lazy_ && !written_) return;
  stream_->close();
  storage_->close();
}

}  // namespace quern
