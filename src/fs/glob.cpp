#include "fs/glob.hpp"

#include <algorithm>
#include <iterator>

#include "base/error.hpp"
#include "fs/drafts.hpp"
#include "fs/look_ups.hpp"
#include "fs/name_pattern.hpp"

namespace quern {
namespace {

/// Each alternative is looked up on its own, and every `{a,b}` can double their number.
constexpr std::size_t kMostAlternatives = 100'000;

/// The first of `wanted` from `start` on that is neither escaped nor in braces opened since.
std::size_t find_outside_braces(std::string_view text, std::string_view wanted, std::size_t start) {
  std::size_t depth = 0;
  for (std::size_t at = start; at < text.size(); ++at) {
    if (depth == 0 && wanted.find(text[at]) != std::string_view::npos) return at;
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '{') {
      ++depth;
    } else if (text[at] == '}' && depth > 0) {
      --depth;
    }
  }
  return std::string_view::npos;
}

/// `pattern` once for each choice in its first group that holds a slash; empty if none does.
std::vector<std::string> choices_across_folders(std::string_view pattern) {
  for (std::size_t close = 0;;) {
    const std::size_t open = find_outside_braces(pattern, "{", close);
    if (open == std::string_view::npos) return {};
    close = find_outside_braces(pattern, "}", open + 1);
    if (close == std::string_view::npos) return {};
    const std::string_view group = pattern.substr(open + 1, close - open - 1);
    if (group.find('/') == std::string_view::npos) continue;
    std::vector<std::string> choices = split_path_list(group);
    for (std::string& choice : choices) {
      choice = formatted("{}{}{}", pattern.substr(0, open), choice, pattern.substr(close + 1));
    }
    return choices;
  }
}

/// Patterns that together mean the same, and that can be matched a folder at a time.
std::vector<std::string> flattened(const std::string& pattern) {
  std::vector<std::string> flat;
  std::vector<std::string> pending{pattern};
  while (!pending.empty()) {
    std::string next = std::move(pending.back());
    pending.pop_back();
    const std::vector<std::string> choices = choices_across_folders(next);
    if (choices.empty()) flat.push_back(std::move(next));
    pending.insert(pending.end(), choices.begin(), choices.end());
    if (flat.size() + pending.size() > kMostAlternatives) {
      fail("the pattern {} has more than {} alternatives", in_quotes(pattern),
           with_commas(kMostAlternatives));
    }
  }
  return flat;
}

/// A pattern cannot say what lies behind a link that cannot be followed, as to an unmounted disk.
void require_passable(const FileStatus& entry) {
  if (entry.link_error == 0 || is_hidden_name(entry.path.name())) return;
  throw SystemError(entry.link_error, "cannot follow the link " + in_quotes(entry.path.shown()));
}

/// The entry of a path that a pattern has led to, if there is one.
std::optional<FileStatus> look_up(FileSystem& file_system, const Path& path, bool after_pattern) {
  std::optional<FileStatus> entry = file_system.entry(path);
  if (!entry && after_pattern && file_system.local_path(path)) {
    if (const auto above = look_up(file_system, path.parent(), true)) require_passable(*above);
  }
  return entry;
}

bool are_local(FileSystem& file_system, const std::vector<FileStatus>& files) {
  return files.size() < 2 || file_system.local_path(files[0].path).has_value();
}

/// The children of `folders` that match one part of a pattern. A part with no wildcard is not
/// looked up, so its results hold only a path, which may not exist.
std::vector<FileStatus> step_down(FileSystem& file_system, const std::vector<FileStatus>& folders,
                                  const std::string& part, bool after_pattern) {
  std::vector<FileStatus> found;
  if (!has_glob(part)) {
    for (const FileStatus& folder : folders) found.push_back({folder.path / unescape_glob(part)});
    return found;
  }
  const NamePattern pattern(part);
  std::vector<std::vector<FileStatus>> matches(folders.size());
  look_up_each(folders.size(), are_local(file_system, folders), [&](std::size_t index) {
    const FileStatus& folder = folders[index];
    if (!folder.is_folder) {
      const std::optional<FileStatus> entry = look_up(file_system, folder.path, after_pattern);
      if (entry) require_passable(*entry);
      if (!entry || !entry->is_folder) return;
    }
    for (FileStatus& child : file_system.entries(folder.path)) {
      if (pattern.matches(child.path.name())) matches[index].push_back(std::move(child));
    }
  });
  for (auto& some : matches) std::ranges::move(some, std::back_inserter(found));
  return found;
}

/// Gives their statuses to those of the paths that exist, and drops the others.
void keep_existing(FileSystem& file_system, std::vector<FileStatus>& found, bool after_pattern) {
  std::vector<std::optional<FileStatus>> entries(found.size());
  look_up_each(found.size(), are_local(file_system, found), [&](std::size_t index) {
    entries[index] = look_up(file_system, found[index].path, after_pattern);
  });
  found.clear();
  for (std::optional<FileStatus>& entry : entries) {
    if (entry) found.push_back(std::move(*entry));
  }
}

/// Keeps those of a listing's matches in which the rest of a pattern is to be looked for.
void keep_finished_folders(std::vector<FileStatus>& matches) {
  std::ranges::for_each(matches, require_passable);
  std::erase_if(matches, [](const FileStatus& match) {
    return !match.is_folder || is_draft_name(match.path.name());
  });
}

}  // namespace

bool is_hidden_name(std::string_view name) {
  return name.starts_with('_') || name.starts_with('.');
}

bool has_glob(std::string_view path) {
  return find_outside_braces(path, "*?[{", 0) != std::string_view::npos;
}

std::string escape_glob(std::string_view path) {
  constexpr std::string_view kSpecial = "\\*?[]{},";
  std::string escaped;
  for (const char byte : path) {
    if (kSpecial.find(byte) != std::string_view::npos) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

std::string unescape_glob(std::string_view path) {
  std::string name;
  for (std::size_t at = 0; at < path.size(); ++at) {
    if (path[at] == '\\' && at + 1 < path.size()) ++at;
    name += path[at];
  }
  return name;
}

Path qualify_pattern(FileSystems& file_systems, const Path& pattern) {
  if (pattern.is_absolute()) return file_systems.qualify(pattern);
  const Path start = file_systems.qualify(Path(pattern.scheme(), pattern.authority(), "."));
  return Path(start.scheme(), start.authority(), escape_glob(start.path())) / pattern.path();
}

std::vector<FileStatus> glob(FileSystem& file_system, const Path& pattern) {
  std::vector<FileStatus> matches;
  for (const std::string& flat : flattened(pattern.path())) {
    std::vector<FileStatus> found{{Path(pattern.scheme(), pattern.authority(), "/"), true}};
    bool was_listed = false;
    bool after_pattern = false;
    for (const std::string& part : split(flat, '/')) {
      if (part.empty()) continue;
      if (was_listed) keep_finished_folders(found);
      found = step_down(file_system, found, part, after_pattern);
      was_listed = has_glob(part);
      after_pattern = after_pattern || was_listed;
    }
    if (!was_listed) keep_existing(file_system, found, after_pattern);
    std::ranges::move(found, std::back_inserter(matches));
  }
  std::ranges::stable_sort(matches, {}, &FileStatus::path);
  return matches;
}

std::vector<std::string> split_path_list(std::string_view list) {
  std::vector<std::string> paths;
  for (std::size_t start = 0; !list.empty() && start <= list.size();) {
    const std::size_t end = std::min(find_outside_braces(list, ",", start), list.size());
    paths.emplace_back(list.substr(start, end - start));
    start = end + 1;
  }
  return paths;
}

}  // namespace quern
