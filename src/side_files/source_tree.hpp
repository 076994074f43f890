#pragma once

#include <cstdint>
#include <functional>
#include <quern/configuration.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "fs/file_system.hpp"

namespace quern {

class TreeWriter;

/// What can be known of a source without reading it.
struct SourceStamp {
  /// A file can change twice within one tick of its file system's clock and show only the first
  /// change. Ticks last up to 10 ms, or up to two seconds where times have no fraction.
  static constexpr std::int64_t kFineTickMs = 12;
  static constexpr std::int64_t kCoarseTickMs = 2000;

  std::string value;
  bool is_settled = true;  ///< Any later change will give another value.
};

/// The source of a side file: a file, or a folder with all that it holds.
class SourceTree {
 public:
  /// `contents` is what list_tree gives for `root`.
  SourceTree(FileSystem& file_system, const FileStatus& root, std::vector<FileStatus> contents);

  [[nodiscard]] const Path& root() const { return members_.front().path; }
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] SourceStamp stamp() const;

  /// A hash of the names below the root and of the files' bytes. It names the cache's entry.
  [[nodiscard]] std::string digest(bool is_unpacked);
  /// Returns the bytes copied.
  std::uint64_t copy(TreeWriter& into);

  /// Whether every file read so far was as long as its listing said. Those in /proc are not.
  [[nodiscard]] bool had_listed_sizes() const { return had_listed_sizes_; }

 private:
  [[nodiscard]] std::string name_of(const FileStatus& member) const;
  std::uint64_t read(const FileStatus& file, const std::function<void(std::string_view)>& consume);

  FileSystem& file_system_;
  std::vector<FileStatus> members_;
  Memory block_;
  bool had_listed_sizes_ = true;
};

/// What SourceTree::digest gives for this local file.
std::string digest_of_file(const std::string& path);

/// Everything below a source that is a folder, each folder before what it holds. Follows links,
/// and throws past `quern.cache.unpack.max-files`.
std::vector<FileStatus> list_tree(FileSystem& file_system, const FileStatus& source,
                                  const Configuration& conf);

}  // namespace quern
