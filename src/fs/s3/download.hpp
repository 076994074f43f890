#pragma once

#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "fs/file_system.hpp"
#include "fs/s3/bucket.hpp"
#include "fs/s3/transfers.hpp"

namespace quern::s3 {

/// What stands for an ETag in a FileStatus and a FileVersion.
std::uint64_t id_of_etag(std::string_view etag);

/// Reads one version of an object, in pieces that are fetched in parallel ahead of the reader.
/// With no version given, it keeps to the one that its first piece comes from.
class Download final : public ByteSource {
 public:
  Download(Bucket& bucket, Transfers& transfers, const Path& path,
           std::optional<FileVersion> version, std::uint64_t offset, std::uint64_t likely_length);
  ~Download() override;

  /// Fetches as much as a reader may hold. Without this, the read-ahead grows with what has been
  /// read, since many readers want only a file's first bytes.
  void fetch_eagerly();
  std::size_t read(std::span<char> into) override;

 private:
  struct Piece;

  void fetch_up_to(std::uint64_t reach);
  void await(Piece& piece);

  Bucket& bucket_;
  Transfers& transfers_;
  Path path_;
  std::string key_;
  std::optional<FileVersion> version_;
  std::uint64_t start_;
  std::uint64_t position_;
  std::uint64_t fetched_end_;
  std::uint64_t likely_end_;
  bool is_eager_ = false;
  std::deque<std::pair<std::shared_ptr<Piece>, std::future<void>>> pieces_;
};

/// Knows the order in which ranges will be read. When one is opened, it starts to fetch those that
/// follow, so that small files and the starts of splits cost no round trip. Thread-safe.
class ReadAhead {
 public:
  ReadAhead(Bucket& bucket, Transfers& transfers, std::span<const ExpectedRead> reads);

  /// Null unless that very read is expected.
  std::unique_ptr<Download> take(const ExpectedRead& read);

 private:
  struct Entry {
    ExpectedRead read;
    std::unique_ptr<Download> begun{};
    bool is_taken = false;
  };

  [[nodiscard]] std::size_t memory_of(const Entry& entry) const;
  std::unique_ptr<Download> begin(const Entry& entry);
  void begin_after(std::size_t index);

  Bucket& bucket_;
  Transfers& transfers_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::multimap<std::pair<std::string_view, std::uint64_t>, std::size_t> by_path_and_offset_;
  std::size_t held_ = 0;  ///< By downloads that nobody has taken yet.
};

}  // namespace quern::s3
