#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fs/file_systems.hpp"
#include "fs/trail.hpp"

namespace quern::cli::fs {

/// A path that a command works on, which need not exist.
struct Item {
  /// In the form that the user wrote it: relative, absolute or as a URI.
  std::string shown;
  Path path;
  FileSystem* file_system = nullptr;
  std::optional<FileStatus> status;
  int link_error = 0;     ///< If it has no status because it is a link that cannot be followed.
  bool is_named = false;  ///< The user wrote this very name; no pattern or listing found it.
  Trail trail;

  /// The very path `text`, already qualified as `path`.
  static Item named(FileSystems& file_systems, std::string text, const Path& path);
  /// What a pattern matches. A path with no pattern in it gives one item even if it is missing.
  static std::vector<Item> matching(FileSystems& file_systems, const std::string& pattern);

  [[nodiscard]] bool is_folder() const { return status && status->is_folder; }
  [[nodiscard]] Item child(const std::string& name, bool may_exist = true) const;
  /// All that a folder holds, broken links too. Throws if links have led a walk into a loop.
  [[nodiscard]] std::vector<Item> entries() const;
  /// Those that Hadoop's shell lists: neither broken links nor checksum files.
  [[nodiscard]] std::vector<Item> children() const;

  /// Whether it is the `.NAME.crc` that Hadoop writes beside a local file, and was not named.
  [[nodiscard]] bool is_checksum() const;
  /// Whether it holds no data and was not named: a checksum, a draft or a hidden broken link.
  [[nodiscard]] bool is_by_product() const;

  /// Throws "`path': why", as Hadoop words it.
  [[noreturn]] void refuse(std::string_view why) const;
  void require_exists() const;
  void require_file() const;
  /// A pipe or a device may keep its reader waiting, or reading, for ever.
  void require_not_special() const;
  /// Throws unless its parent exists or, if it is written as a folder, like `a/`, unless it does
  /// itself.
  void require_parent() const;
};

/// Throws UsageError for an empty word, which in a script is most often an unset variable.
Path path_of(const std::string& word);

}  // namespace quern::cli::fs
