#pragma once

#include <list>
#include <mutex>

#include "fs/file_system.hpp"
#include "fs/s3/download.hpp"

namespace quern::s3 {

/// A bucket as Hadoop's S3A shows it. A folder is a prefix that some key has, and an empty one is
/// an empty object whose key ends in a slash. There are no owners, permissions or times to set.
class S3FileSystem final : public FileSystem {
 public:
  /// `conf` is as settings_of_bucket gives it.
  S3FileSystem(const Path& root, const Configuration& conf);

  Bucket& bucket() { return bucket_; }
  void copy(const Object& from, const std::string& to);

  std::optional<FileStatus> status(const Path& path) override;
  std::vector<FileStatus> list(const Path& folder) override;
  std::optional<std::vector<FileStatus>> entries_below(const Path& folder) override;
  TreeSummary summarise(const FileStatus& top) override;

  std::unique_ptr<ByteSource> open(const Path& path, std::uint64_t offset,
                                   std::uint64_t likely_length) override;
  std::unique_ptr<ByteSource> open_version(const Path& path, const FileVersion& version,
                                           std::uint64_t offset,
                                           std::uint64_t likely_length) override;
  std::unique_ptr<Interface> expect(std::span<const ExpectedRead> reads) override;

  std::unique_ptr<ByteSink> create(const Path& path, Durability durability) override;
  std::unique_ptr<ByteSink> create_restricted(const Path& path, unsigned allowed) override;
  std::unique_ptr<ByteSink> create_whole(const Path& path, bool may_replace) override;
  void make_folders(const Path& folder) override;
  bool rename(const Path& from, const Path& to) override;
  bool renames_folders_atomically() override { return false; }
  bool remove(const Path& path) override;
  bool remove_if_empty(const Path& folder) override;

  void set_permissions(const Path& /*path*/, unsigned /*permissions*/) override {}
  void set_owner(const Path& /*path*/, const std::string& /*owner*/,
                 const std::string& /*group*/) override {}
  void set_times(const Path& /*path*/, std::optional<std::int64_t> /*modified_ms*/,
                 std::optional<std::int64_t> /*accessed_ms*/) override {}
  bool allows(const Path& /*path*/, Access /*access*/) override { return true; }
  std::string working_folder() override;
  Path trash_for(const Path& path) override;

 private:
  class Hint;

  [[nodiscard]] FileStatus status_of(const Object& object) const;
  std::vector<FileStatus> statuses_below(const Path& folder, bool by_folder);
  bool is_folder(const std::string& key);
  /// All the objects that make up a file or a folder, with each `_SUCCESS` first.
  std::vector<Object> objects_of(const FileStatus& top);
  void remove_objects(std::span<const Object> objects);

  std::uint64_t block_size_;
  Bucket bucket_;
  Transfers transfers_;
  std::mutex mutex_;
  std::list<ReadAhead> hints_;
};

}  // namespace quern::s3
