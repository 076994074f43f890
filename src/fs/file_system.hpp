#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/byte_stream.hpp"
#include "fs/file_status.hpp"
#include "fs/file_version.hpp"

namespace quern {

struct BlockLocation {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::vector<std::string> hosts;
  std::vector<std::string> names;           ///< `address:port` of each replica.
  std::vector<std::string> topology_paths;  ///< `/rack/address:port` of each replica.
};

/// A file, or a folder with all that it holds.
struct TreeSummary {
  std::uint64_t folders = 0;
  std::uint64_t files = 0;
  std::uint64_t bytes = 0;
  std::uint64_t stored_bytes = 0;  ///< With every replica.
  std::int64_t name_quota = -1;    ///< Negative for none.
  std::int64_t space_quota = -1;
};

/// The room on a file system, in bytes.
struct Capacity {
  std::uint64_t size = 0;
  std::uint64_t used = 0;
  std::uint64_t available = 0;
};

struct FileChecksum {
  std::string algorithm;
  std::string hex_digits;
};

/// Part of one version of a file.
struct ExpectedRead {
  Path path;
  FileVersion version;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
};

enum class AclChange { kModify, kRemove, kSet, kRemoveAll, kRemoveDefault };

enum class Durability {
  kBuffered,
  kSynced,  ///< On the disk once the file is closed.
  /// Its owner will sync a local file later, along with others, so writing it out need only begin.
  /// Elsewhere this is kSynced.
  kSyncedLater,
};
enum class Access { kRead, kWrite };

/// The one seam to storage, crossed per block. Paths are qualified (see FileSystems). Failures
/// throw an Error that names the path: a SystemError, where an errno value fits. Thread-safe.
class FileSystem : public Interface {
 public:
  static constexpr std::uint64_t kToEnd = std::numeric_limits<std::uint64_t>::max();

  /// None if nothing has that name, or only a symbolic link that leads nowhere.
  virtual std::optional<FileStatus> status(const Path& path) = 0;
  /// The statuses of a folder's children, hidden ones too, in byte order of their names.
  virtual std::vector<FileStatus> list(const Path& folder) = 0;
  /// As `status` and `list`, except that a link which cannot be followed is given too, with its
  /// `link_error`. So `entry` is empty only if the name is free.
  virtual std::optional<FileStatus> entry(const Path& path) { return status(path); }
  virtual std::vector<FileStatus> entries(const Path& folder) { return list(folder); }
  /// Everything below a folder, in no order, if that is quicker to get than by a walk.
  virtual std::optional<std::vector<FileStatus>> entries_below(const Path& /*folder*/) {
    return std::nullopt;
  }
  /// By default a file is one block on `localhost`, as in Hadoop's file systems other than HDFS.
  virtual std::vector<BlockLocation> block_locations(const FileStatus& file);

  /// Reads from `offset` to the end of the file. `likely_length` is only a hint of how much of
  /// that the caller will want, for file systems that fetch ahead.
  virtual std::unique_ptr<ByteSource> open(const Path& path, std::uint64_t offset,
                                           std::uint64_t likely_length) = 0;
  /// The version that a listed file holds, which may be newer than the listing.
  virtual FileVersion pin(const FileStatus& file) { return remote_version(file); }
  /// As `open`, but throws rather than give bytes of a file that no longer holds that version. What
  /// has been appended may follow the version's bytes.
  virtual std::unique_ptr<ByteSource> open_version(const Path& path, const FileVersion& version,
                                                   std::uint64_t offset,
                                                   std::uint64_t likely_length);
  /// A hint that `open_version` will be called for these, in this order. It holds while the result
  /// lives. That is null if the file system has no use for such hints.
  virtual std::unique_ptr<Interface> expect(std::span<const ExpectedRead> /*reads*/) {
    return nullptr;
  }
  /// Makes a file, which must not exist, and any missing folders above it.
  virtual std::unique_ptr<ByteSink> create(const Path& path, Durability durability) = 0;

  /// Makes a folder and any missing ones above it. One that exists is fine.
  virtual void make_folders(const Path& folder) = 0;
  /// Atomically gives `from` the exact name `to`. Returns false, having done nothing, if that
  /// name is taken.
  [[nodiscard]] virtual bool rename(const Path& from, const Path& to) = 0;
  /// False for an object store, where a folder's files are copied and removed one by one.
  virtual bool renames_folders_atomically() { return true; }
  /// Removes a file, or a folder with all that it holds. Returns false if there was none.
  virtual bool remove(const Path& path) = 0;

  /// Forces the names in a folder to disk. A NameNode has done so before it answers.
  virtual void sync_folder(const Path& /*folder*/) {}
  /// As `make_folders`, and forces the new folders' names to disk.
  virtual void make_synced_folders(const Path& folder) { make_folders(folder); }
  /// Where the file is on this machine, unless it is remote.
  virtual std::optional<Path> local_path(const Path& /*path*/) { return std::nullopt; }

  virtual void set_permissions(const Path& path, unsigned permissions) = 0;
  /// An empty name leaves the owner or the group as it is.
  virtual void set_owner(const Path& path, const std::string& owner, const std::string& group) = 0;

  /// Where relative paths start.
  virtual std::string working_folder() = 0;

  // Only `quern fs` needs the rest, so a file system that serves only tasks may leave it out.

  /// Makes a synced file, or a folder, that from the start has only those of the usual permissions
  /// which are in `allowed`. The name must be free, in a folder that exists.
  virtual std::unique_ptr<ByteSink> create_restricted(const Path& path, unsigned allowed);
  virtual void make_restricted_folder(const Path& folder, unsigned allowed);
  /// Makes a file that appears only once it is closed, and so needs no draft. Null if the file
  /// system cannot. Closing fails with EEXIST if the name is taken, unless `may_replace`.
  virtual std::unique_ptr<ByteSink> create_whole(const Path& /*path*/, bool /*may_replace*/) {
    return nullptr;
  }
  /// The group that a new file in the folder gets.
  virtual std::string group_for_new_files(const Path& folder);
  /// Atomically gives the file `from` the name `to`, in place of any file that has it.
  virtual void replace(const Path& from, const Path& to);
  /// Returns false, having done nothing, if the folder holds anything.
  virtual bool remove_if_empty(const Path& folder);
  /// A time that is not given stays as it is.
  virtual void set_times(const Path& path, std::optional<std::int64_t> modified_ms,
                         std::optional<std::int64_t> accessed_ms);
  /// Adds to the end of a file that exists. The bytes are on the disk once the sink is closed.
  virtual std::unique_ptr<ByteSink> append(const Path& path);
  /// Shortens a file. Returns false if the server will finish that in the background.
  virtual bool truncate(const Path& path, std::uint64_t length);
  /// A file system that keeps no replicas ignores this, as Hadoop's do.
  virtual void set_replication(const Path& /*path*/, int /*replicas*/) {}
  /// The room on the volume or cluster that holds the path.
  virtual Capacity capacity(const Path& path);
  /// None if the file system keeps no checksums.
  virtual std::optional<FileChecksum> checksum(const Path& /*path*/) { return std::nullopt; }
  /// The entries of an access control list that the mode does not show, such as `user:ann:r--`.
  virtual std::vector<std::string> acl_entries(const Path& /*path*/) { return {}; }
  /// `entries` is a list between commas, and is empty for kRemoveAll and kRemoveDefault.
  virtual void change_acl(const Path& path, AclChange change, const std::string& entries);
  virtual bool allows(const Path& path, Access access);
  virtual TreeSummary summarise(const FileStatus& top);
  /// The user's trash folder for that path. It need not exist.
  virtual Path trash_for(const Path& path);
  /// For how many minutes a server keeps trash. Above 0, this overrides the client's setting.
  virtual std::int64_t trash_minutes() { return 0; }
};

}  // namespace quern
