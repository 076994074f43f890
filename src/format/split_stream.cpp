#include "format/split_stream.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.hpp"
#include "base/thread_pool.hpp"
#include "codec/bzip2_blocks.hpp"
#include "codec/codec.hpp"
#include "codec/content.hpp"
#include "codec/decode_ahead.hpp"
#include "config/keys/job.hpp"

namespace quern {
namespace {

/// What a stream gives of the bytes that were appended to a file after the job was planned.
enum class Appended {
  kNothing,
  /// Nothing if the planned bytes end with a line. Otherwise the reader may finish its last record.
  kRestOfRecord,
};

class StoredStream final : public SplitStream {
 public:
  StoredStream(FileSystems& file_systems, const Path& path, const FileRange& range,
               Appended appended = Appended::kNothing)
      : SplitStream(path),
        file_system_(file_systems.of(path)),
        path_(path),
        version_(file_systems.pinned(range.path)),
        source_(open(range.start, range.length)),
        appended_(appended),
        limit_(version_ ? version_->length : kNoEnd),
        start_(range.start),
        length_(range.length) {}

  std::size_t read(std::span<char> into) override {
    const std::uint64_t position = start_ + read_;
    if (position >= limit_) return 0;
    const std::size_t count =
        source_->read(into.first(std::min<std::uint64_t>(into.size(), limit_ - position)));
    read_ += count;
    if (count == 0 && read_ < length_) {
      fail("{} ends before byte {}: it has shrunk since the job was planned", subject(), end());
    }
    if (position + count == limit_ && appended_ == Appended::kRestOfRecord &&
        into[count - 1] != '\n') {
      limit_ = kNoEnd;
    }
    return count;
  }

  [[nodiscard]] std::uint64_t start() const override { return start_; }
  [[nodiscard]] std::uint64_t end() const override { return start_ + length_; }
  [[nodiscard]] std::uint64_t bytes_read() const override { return read_; }

  std::string bytes_before(std::size_t count) override {
    std::string bytes(std::min<std::uint64_t>(count, start_), '\0');
    open(start_ - bytes.size(), bytes.size())->read_fully(bytes);
    return bytes;
  }

 private:
  [[nodiscard]] std::unique_ptr<ByteSource> open(std::uint64_t offset, std::uint64_t length) const {
    return version_ ? file_system_.open_version(path_, *version_, offset, length)
                    : file_system_.open(path_, offset, length);
  }

  FileSystem& file_system_;
  Path path_;
  std::optional<FileVersion> version_;
  std::unique_ptr<ByteSource> source_;
  Appended appended_;
  std::uint64_t limit_;
  std::uint64_t start_;
  std::uint64_t length_;
  std::uint64_t read_ = 0;
};

/// What to expect of a compressed file, for sizing the first read.
constexpr std::uint64_t kUsualCompression = 4;

void check_suffix(InputBuffer& file, const Codec& codec) {
  file.fill(kLongestMagic);
  if (const ContentKind* kind = foreign_content(file.view(), codec)) {
    fail("{} has the suffix of {}, but at byte 0 it starts with {}; {}", file.subject(), codec.name,
         kind->what, kind->way_out);
  }
}

/// Decodes a file with the suffix of `named`, and fails if it fills a window over `longest_window`.
class BoundedDecoder final : public Decoder {
 public:
  BoundedDecoder(InputBuffer& file, std::uint64_t length, const Codec& named,
                 std::uint64_t longest_window)
      : length_(length), longest_window_(longest_window) {
    file.fill(kLongestMagic);
    const Codec& codec = *codec_of_file(named.suffix, file.view());
    check_suffix(file, codec);
    decoder_ = codec.make_decoder();
  }

  std::size_t decode(InputBuffer& from, std::span<char> into) override {
    const std::size_t count = decoder_->decode(from, into);
    decoded_ += count;
    // A short file touches little of its window, however long that is.
    if (std::max(decoded_, length_) > longest_window_ && window() > longest_window_) {
      fail(
          "{} was compressed with a window of {}, which must fit in half of {}; set -D {}={}m, or "
          "decompress it first",
          from.subject(), human_bytes(window()), keys::kMemory.name, keys::kMemory.name,
          2 * ((window() >> 20) + 1));
    }
    return count;
  }

  [[nodiscard]] std::uint64_t window() const override { return decoder_->window(); }

 private:
  std::unique_ptr<Decoder> decoder_;
  std::uint64_t length_;
  std::uint64_t longest_window_;
  std::uint64_t decoded_ = 0;
};

/// A whole file, through a codec that cannot start in the middle.
class DecodedStream final : public SplitStream {
 public:
  DecodedStream(FileSystems& file_systems, const Path& path, const FileRange& range,
                const Codec& codec, std::uint64_t longest_window)
      : SplitStream(path),
        stored_(file_systems, path, range),
        compressed_(stored_.buffered()),
        decoder_(compressed_, range.length, codec, longest_window) {
    constexpr std::uint64_t kWorthAThread = 1 << 20;
    if (range.length >= kWorthAThread) {
      ahead_ = std::make_unique<DecodeAhead>(decoder_, compressed_);
    }
  }

  std::size_t read(std::span<char> into) override {
    return ahead_ ? ahead_->read(into) : decoder_.decode(compressed_, into);
  }

  [[nodiscard]] std::uint64_t start() const override { return 0; }
  [[nodiscard]] std::uint64_t end() const override { return kNoEnd; }
  [[nodiscard]] std::uint64_t bytes_read() const override {
    return ahead_ ? ahead_->offset() : compressed_.offset();
  }
  std::string bytes_before(std::size_t /*count*/) override { return {}; }

 private:
  [[nodiscard]] std::uint64_t likely_length() const override {
    return kUsualCompression * stored_.end();
  }

  StoredStream stored_;
  InputBuffer compressed_;
  BoundedDecoder decoder_;
  std::unique_ptr<DecodeAhead> ahead_;
};

/// A range after the first in a file that cannot be split. Hadoop's planner makes such ranges for a
/// codec that Hadoop lacks, such as xz.
class EmptyStream final : public SplitStream {
 public:
  EmptyStream(const Path& path, std::uint64_t start) : SplitStream(path), start_(start) {}

  std::size_t read(std::span<char> /*into*/) override { return 0; }
  [[nodiscard]] std::uint64_t start() const override { return start_; }
  [[nodiscard]] std::uint64_t end() const override { return start_; }
  [[nodiscard]] std::uint64_t bytes_read() const override { return 0; }
  std::string bytes_before(std::size_t /*count*/) override { return {}; }

 private:
  std::uint64_t start_;
};

/// A split owns the blocks whose markers start in it. Past the first split, positions count on from
/// the split's start in the compressed file.
class Bzip2Stream final : public SplitStream {
 public:
  Bzip2Stream(FileSystems& file_systems, const Path& path, const FileRange& range, int threads)
      : SplitStream(path),
        file_systems_(file_systems),
        range_(range),
        stored_(file_systems, path, range),
        compressed_(stored_.buffered()),
        blocks_(compressed_, stored_.end(), threads),
        position_(range.start) {
    if (range.start == 0) check_suffix(compressed_, codec_named("bzip2"));
  }

  std::size_t read(std::span<char> into) override {
    while (unread_.empty()) {
      if (!load_block()) return 0;
    }
    const std::size_t count = unread_.copy(into.data(), into.size());
    unread_.remove_prefix(count);
    return count;
  }

  [[nodiscard]] std::uint64_t start() const override { return range_.start; }
  [[nodiscard]] std::uint64_t end() const override { return end_; }
  [[nodiscard]] std::uint64_t bytes_read() const override { return stored_.bytes_read(); }

  std::string bytes_before(std::size_t count) override {
    for (std::uint64_t reach = 64 << 10;; reach *= 4) {
      const std::uint64_t from = range_.start - std::min(reach, range_.start);
      Bzip2Stream earlier(file_systems_, Path(range_.path),
                          {range_.path, from, range_.start - from}, 1);
      std::string bytes;
      while (earlier.load_block() && earlier.end_ == kNoEnd) {
        bytes += earlier.unread_;
        bytes.erase(0, bytes.size() - std::min(bytes.size(), count));
      }
      if (bytes.size() == count || from == 0) return bytes;
    }
  }

 private:
  [[nodiscard]] std::uint64_t likely_length() const override {
    return kUsualCompression * range_.length;
  }

  bool load_block() {
    const std::optional<Bzip2Blocks::Block> block = blocks_.next();
    if (!block) return false;
    if (block->offset >= stored_.end()) end_ = std::min(end_, position_);
    unread_ = block->bytes;
    position_ += unread_.size();
    return true;
  }

  FileSystems& file_systems_;
  FileRange range_;
  StoredStream stored_;
  InputBuffer compressed_;
  Bzip2Blocks blocks_;
  std::string_view unread_;
  std::uint64_t position_;  // Of the end of the current block.
  std::uint64_t end_ = kNoEnd;
};

std::size_t memory_for_window(const FileRange& file, FileSystems& file_systems,
                              std::uint64_t longest_window) {
  constexpr std::uint64_t kFirstRead = 4096;
  /// No more of a window is used than the file expands to.
  constexpr std::uint64_t kGenerousCompression = 100;
  const Codec& codec = *codec_of_file(file.path);
  try {
    StoredStream stored(file_systems, Path(file.path), {file.path, 0, kFirstRead});
    InputBuffer compressed = stored.buffered();
    BoundedDecoder decoder(compressed, file.length, codec, longest_window);
    char first = 0;
    decoder.decode(compressed, {&first, 1});
    const std::size_t memory =
        Codec().decoder_memory +
        std::min({decoder.window(), kGenerousCompression * file.length, longest_window});
    return memory > codec.decoder_memory ? memory : 0;
  } catch (const Error&) {
    return 0;  // The file's task will fail too, and the job may allow for that.
  }
}

}  // namespace

SplitStream::SplitStream(const Path& path) : subject_("'" + printable(path.shown()) + "'") {}

std::unique_ptr<SplitStream> open_split_stream(FileSystems& file_systems, const FileRange& range,
                                               int threads, const Codec* codec,
                                               std::uint64_t longest_window) {
  const Path path(range.path);
  if (codec == nullptr)
    return std::make_unique<StoredStream>(file_systems, path, range, Appended::kRestOfRecord);
  if (codec->splittable) return std::make_unique<Bzip2Stream>(file_systems, path, range, threads);
  if (range.start != 0) return std::make_unique<EmptyStream>(path, range.start);
  return std::make_unique<DecodedStream>(file_systems, path, range, *codec, longest_window);
}

std::size_t long_window_memory(std::span<const InputSplit> splits, FileSystems& file_systems,
                               std::uint64_t longest_window) {
  constexpr std::size_t kMostFiles = 16;
  constexpr std::uint64_t kSmallestFile = 256 << 10;
  std::vector<const FileRange*> files;
  for (const InputSplit& split : splits) {
    for (const FileRange& range : split.ranges) {
      if (range.start != 0 || range.length < kSmallestFile) continue;
      const Codec* codec = codec_of_file(range.path);
      if (codec != nullptr && codec->may_have_long_window) files.push_back(&range);
    }
  }
  std::ranges::stable_sort(files, std::greater(), &FileRange::length);
  files.resize(std::min(files.size(), kMostFiles));
  std::array<std::size_t, kMostFiles> memory{};
  parallel_for(files.size(), kMostFiles, [&](std::size_t index) {
    memory[index] = memory_for_window(*files[index], file_systems, longest_window);
  });
  return std::ranges::max(memory);
}

}  // namespace quern
