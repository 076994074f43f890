#include <algorithm>
#include <map>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "config/checks.hpp"
#include "config/keys/job.hpp"
#include "config/keys/split.hpp"
#include "fs/comma_names.hpp"
#include "fs/drafts.hpp"
#include "fs/glob.hpp"
#include "fs/look_ups.hpp"
#include "fs/trail.hpp"
#include "split/job_splits.hpp"

namespace quern {
namespace {

bool is_hidden_input(const FileStatus& file) { return is_hidden_name(file.path.name()); }

/// A file of the input, or a folder with what it holds but for hidden names.
struct InputEntry {
  FileStatus status;
  Trail trail;
  std::vector<InputEntry> children;
  bool is_listed = false;

  void hold(std::vector<FileStatus> files) {
    std::erase_if(files, is_hidden_input);
    children.reserve(files.size());
    for (FileStatus& file : files) children.push_back({.status = std::move(file)});
    is_listed = true;
  }
};

/// Fills a folder, and all those below it, from the listing of its whole tree.
void hold_tree(InputEntry& top, std::vector<FileStatus> tree) {
  std::ranges::sort(tree, {}, &FileStatus::path);
  std::map<Path, std::vector<FileStatus>> by_folder;
  for (FileStatus& file : tree) by_folder[file.path.parent()].push_back(std::move(file));
  for (std::vector<InputEntry*> pending{&top}; !pending.empty();) {
    InputEntry& folder = *pending.back();
    pending.pop_back();
    folder.hold(std::move(by_folder[folder.status.path]));
    for (InputEntry& child : folder.children) {
      if (child.status.is_folder) pending.push_back(&child);
    }
  }
}

class InputLister {
 public:
  InputLister(const Configuration& conf, FileSystems& file_systems)
      : conf_(conf),
        file_systems_(file_systems),
        recursive_(keys::kRecursiveInput.get(conf)),
        ignore_folders_(keys::kIgnoreSubfolders.get(conf)) {}

  void add_inputs(const std::vector<std::string>& inputs) {
    std::vector<InputEntry> matches = matches_of(inputs);
    list_folders(matches);
    for (InputEntry& match : matches) {
      match.status.is_folder ? add_folder(match) : add_file(std::move(match.status));
    }
  }

  /// Hadoop counts the folders that it passes over.
  [[nodiscard]] std::size_t count() const { return files_.size() + ignored_folders_; }
  std::vector<FileStatus> take_files() { return std::move(files_); }

 private:
  bool is_local(const Path& path) { return file_systems_.of(path).local_path(path).has_value(); }

  std::vector<InputEntry> matches_of(const std::vector<std::string>& inputs) {
    std::vector<Path> patterns;
    patterns.reserve(inputs.size());
    for (const std::string& text : inputs) {
      patterns.push_back(qualify_pattern(file_systems_, Path(text)));
    }
    std::vector<std::vector<FileStatus>> found(inputs.size());
    look_up_each(inputs.size(), is_local(patterns[0]), [&](std::size_t index) {
      found[index] = glob(file_systems_.of(patterns[index]), patterns[index]);
    });
    std::vector<InputEntry> matches;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      const bool some_hidden = std::erase_if(found[index], is_hidden_input) > 0;
      if (found[index].empty()) refuse_input(inputs[index], patterns[index], some_hidden);
      for (FileStatus& match : found[index]) matches.push_back({.status = std::move(match)});
    }
    return matches;
  }

  /// Lists one level of the trees at a time, and several of its folders at once.
  void list_folders(std::vector<InputEntry>& matches) {
    std::vector<InputEntry*> level;
    for (InputEntry& match : matches) {
      if (match.status.is_folder) level.push_back(&match);
    }
    for (bool is_top = true; !level.empty(); is_top = false) {
      for (InputEntry* folder : level) folder->trail = folder->trail.into(folder->status);
      look_up_each(level.size(), is_local(level[0]->status.path),
                   [&](std::size_t index) { list_folder(*level[index], is_top); });
      if (!recursive_) return;
      for (InputEntry* folder : std::exchange(level, {})) {
        for (InputEntry& child : folder->children) {
          if (!child.status.is_folder || child.is_listed) continue;
          child.trail = folder->trail;
          level.push_back(&child);
        }
      }
    }
  }

  void list_folder(InputEntry& folder, bool is_top) {
    FileSystem& file_system = file_systems_.of(folder.status.path);
    auto tree = is_top && recursive_ ? file_system.entries_below(folder.status.path) : std::nullopt;
    if (tree) return hold_tree(folder, std::move(*tree));
    folder.hold(file_system.entries(folder.status.path));
  }

  [[noreturn]] void refuse_input(const std::string& text, const Path& pattern, bool some_hidden) {
    const std::string shown = in_quotes(pattern.shown());
    if (some_hidden) {
      fail("the input {} names only hidden files: a name that starts with _ or . is not read",
           shown);
    }
    refuse_name_with_comma(text);
    if (!has_glob(text)) fail("the input path {} does not exist", shown);
    if (file_systems_.of(pattern).status(file_systems_.qualify(Path(text)))) {
      fail("the input pattern {} matches 0 files; for the file of that very name, write {}", shown,
           shell_quoted(escape_glob(text)));
    }
    fail("the input pattern {} matches 0 files", shown);
  }

  void refuse_name_with_comma(const std::string& piece) {
    for (const std::string& name :
         rejoined_at_commas(split_path_list(keys::kInputPaths.get(conf_)), piece)) {
      const std::string escaped = joined(split(name, ','), "\\,");
      const Path pattern = qualify_pattern(file_systems_, Path(escaped));
      if (glob(file_systems_.of(pattern), pattern).empty()) continue;
      fail("the input {} is cut at its comma, which separates paths; write {}", in_quotes(name),
           printable(shell_quoted(escaped)));
    }
  }

  void add_file(FileStatus file) {
    if (file.link_error != 0) {
      return fail_check(
          conf_, formatted("the input {} is a link that cannot be followed ({}); restore its "
                           "target, or remove the link",
                           in_quotes(file.path.shown()),
                           std::generic_category().message(file.link_error)));
    }
    if (file.is_special && !is_null_device(file)) {
      fail(
          "the input {} is a pipe, socket or device; save what it gives to a file, or name a pipe "
          "as an input by itself",
          in_quotes(file.path.shown()));
    }
    if (is_draft_name(file.path.name())) {
      fail_check(conf_, formatted("the input {} is an unfinished copy by Hadoop's shell; wait for "
                                  "the copy to end, or remove the file",
                                  in_quotes(file.path.shown())));
    }
    files_.push_back(std::move(file));
  }

  bool is_null_device(const FileStatus& file) {
    const Path null("file:/dev/null");
    const std::optional<FileStatus> device = file_systems_.of(null).status(null);
    return device && device->is_same_file_as(file);
  }

  void add_folder(InputEntry& folder) {
    if (files_.empty()) files_.reserve(folder.children.size());
    for (InputEntry& child : std::exchange(folder.children, {})) {
      if (!child.status.is_folder) {
        add_file(std::move(child.status));
      } else if (recursive_) {
        add_folder(child);
      } else if (ignore_folders_) {
        ++ignored_folders_;
      } else {
        fail(
            "Not a file: {} is a folder inside an input folder. To read it too, set -D {}=true; "
            "to pass over it, -D {}=true",
            in_quotes(child.status.path.shown()), keys::kRecursiveInput.name,
            keys::kIgnoreSubfolders.name);
      }
    }
  }

  const Configuration& conf_;
  FileSystems& file_systems_;
  bool recursive_;
  bool ignore_folders_;
  std::vector<FileStatus> files_;
  std::size_t ignored_folders_ = 0;
};

}  // namespace

std::vector<FileStatus> find_input_files(Configuration& conf, FileSystems& file_systems) {
  const std::vector<std::string> inputs = split_path_list(keys::kInputPaths.get(conf));
  if (inputs.empty()) fail("the job has no input paths");
  InputLister lister(conf, file_systems);
  lister.add_inputs(inputs);
  keys::kInputFileCount.set(conf, lister.count());
  return lister.take_files();
}

std::vector<FileStatus> list_input_files(Configuration& conf, FileSystems& file_systems) {
  // A local file may grow during the job only if it is read when pinned. That read is half the cost
  // of a small file, so it is made only for the newest files, the large and the empty.
  constexpr std::ptrdiff_t kNewestMayGrow = 256;
  constexpr std::uint64_t kLargeMayGrow = 1 << 20;
  std::vector<FileStatus> files = find_input_files(conf, file_systems);
  std::vector<std::int64_t> times(files.size() + kNewestMayGrow + 1, INT64_MIN);
  std::ranges::transform(files, times.begin(), &FileStatus::modified_ns);
  std::ranges::nth_element(times, times.begin() + kNewestMayGrow, std::greater());
  std::vector<FileStatus*> to_read;
  for (FileStatus& file : files) {
    if (file.is_special) continue;  // The null device has no versions.
    if (file.path.is_local() && file.modified_ns <= times[kNewestMayGrow] && file.length > 0 &&
        file.length < kLargeMayGrow) {
      const FileVersion listed{file.inode.number, file.length, file.modified_ns, file.changed_ns};
      file.length = file_systems.pin(file.path.uri(), listed).length;
    } else {
      to_read.push_back(&file);
    }
  }
  // A server's listing tells the version, so only a local disk is asked again.
  look_up_each(to_read.size(), true, [&](std::size_t index) {
    FileStatus& file = *to_read[index];
    file.length = file_systems.pin(file.path.uri(), file_systems.of(file.path).pin(file)).length;
  });
  return files;
}

}  // namespace quern
