#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fs/file_systems.hpp"

namespace quern {

/// Whether Hadoop's jobs pass over a file of this name, which starts with `_` or `.`.
bool is_hidden_name(std::string_view name);

/// Whether `path` holds any of `* ? [ {`, unescaped.
bool has_glob(std::string_view path);

/// `path` with a backslash before each character that a pattern would take as special.
std::string escape_glob(std::string_view path);
std::string unescape_glob(std::string_view path);

/// FileSystems::qualify for a pattern: wildcards in the working folder's name are escaped.
Path qualify_pattern(FileSystems& file_systems, const Path& pattern);

/// The entries that a qualified pattern matches by Hadoop's rules, hidden names and broken links
/// too, in order of path. A path with no pattern in it matches itself if it exists. A pattern does
/// not look inside a draft folder, and throws rather than pass over a folder's broken link.
std::vector<FileStatus> glob(FileSystem& file_system, const Path& pattern);

/// The paths of a list such as `a,b/{c,d}`: commas separate them except inside braces.
std::vector<std::string> split_path_list(std::string_view list);

}  // namespace quern
