#pragma once

#include "fs/file_system.hpp"

namespace quern {

/// Whether a local file has an access control list, which can deny one user what the mode grants
/// to all. The group's bits are then only an upper bound for its entries.
bool has_access_list(const std::string& path);

class LocalFileSystem final : public FileSystem {
 public:
  explicit LocalFileSystem(std::uint64_t block_size) : block_size_(block_size) {}

  std::optional<FileStatus> status(const Path& path) override;
  std::vector<FileStatus> list(const Path& folder) override;
  std::optional<FileStatus> entry(const Path& path) override;
  std::vector<FileStatus> entries(const Path& folder) override;
  std::unique_ptr<ByteSource> open(const Path& path, std::uint64_t offset,
                                   std::uint64_t likely_length) override;
  FileVersion pin(const FileStatus& file) override;
  std::unique_ptr<ByteSource> open_version(const Path& path, const FileVersion& version,
                                           std::uint64_t offset,
                                           std::uint64_t likely_length) override;
  std::unique_ptr<ByteSink> create(const Path& path, Durability durability) override;
  void make_folders(const Path& folder) override;
  bool rename(const Path& from, const Path& to) override;
  bool remove(const Path& path) override;
  void sync_folder(const Path& folder) override;
  void make_synced_folders(const Path& folder) override;
  std::optional<Path> local_path(const Path& path) override { return path; }
  void set_permissions(const Path& path, unsigned permissions) override;
  void set_owner(const Path& path, const std::string& owner, const std::string& group) override;
  std::string working_folder() override;
  std::unique_ptr<ByteSink> create_restricted(const Path& path, unsigned allowed) override;
  void make_restricted_folder(const Path& folder, unsigned allowed) override;
  std::string group_for_new_files(const Path& folder) override;
  void replace(const Path& from, const Path& to) override;
  bool remove_if_empty(const Path& folder) override;
  void set_times(const Path& path, std::optional<std::int64_t> modified_ms,
                 std::optional<std::int64_t> accessed_ms) override;
  std::unique_ptr<ByteSink> append(const Path& path) override;
  bool truncate(const Path& path, std::uint64_t length) override;
  Capacity capacity(const Path& path) override;
  bool allows(const Path& path, Access access) override;
  Path trash_for(const Path& path) override;

 private:
  /// The entry of `path`, found by its name in an open folder, which spares walking the whole path.
  [[nodiscard]] std::optional<FileStatus> entry_at(int folder, const std::string& name,
                                                   const Path& path) const;

  std::uint64_t block_size_;
};

}  // namespace quern
