#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace quern {

/// Makes a local folder with exactly this mode, and any missing ones above it with no wider one.
/// Returns false, changing nothing, if the name is taken.
bool make_folder(const std::string& path, mode_t mode);

/// Whether the effective user owns this folder, and `path` is not another user's link to it. Quern
/// keeps its files only in such folders, since an owner can read and replace whatever one holds.
bool is_own_folder(const std::string& path);

/// Makes a folder that only the effective user can enter, or restricts one that they already own.
/// Returns false, changing nothing, if the name is taken by anything else.
[[nodiscard]] bool claim_private_folder(const std::string& path);

/// The names in a local folder, in no order; none if it does not exist.
std::vector<std::string> names_in(const std::string& folder);
/// The same, except that a missing folder is an error.
std::vector<std::string> names_in_existing(const std::string& folder);

/// Forces a local folder's names to disk. Does nothing where its file system has no such call, as
/// CIFS and some FUSE file systems have not, or where the folder may be written but not read.
void sync_folder(const std::string& path);

/// Removes as much as it can of a file or a tree of any depth, read-only folders too. It follows no
/// link, and enters no mounted file system. Returns whether it is gone.
bool remove_tree(const std::string& path) noexcept;
/// The same for all that a folder holds.
void remove_children(const std::string& folder) noexcept;

}  // namespace quern
