#pragma once

#include <map>
#include <string>

#include "cli/fs/item.hpp"

namespace quern::cli::fs {

inline constexpr unsigned kAnyPermissions = 0777;

/// Decides which permissions a copy may have, so that nobody can read it who cannot read its
/// source. It remembers what it learns of folders, so one should serve a whole command.
class CopyPermissions {
 public:
  explicit CopyPermissions(FileSystems& file_systems) : file_systems_(file_systems) {}

  /// What the source's own permissions allow.
  unsigned allowed_by_mode(const Item& source, const Item& target);
  /// What the folders allow that are above the source and not above the target too. This machine's
  /// folders say nothing of a cluster's users, so they do not restrict an upload.
  unsigned allowed_by_folders(const Item& source, const Item& target);

 private:
  /// A mask that shuts out the group and others unless `guard` gives them the `needed` bits, such
  /// as 04.
  unsigned allowed_by(const FileStatus& guard, unsigned needed, const Item& target);

  FileSystems& file_systems_;
  std::map<Path, FileStatus> source_folders_;
  std::map<Path, std::string> groups_of_new_files_;
};

}  // namespace quern::cli::fs
