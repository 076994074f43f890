#include "commit/old_output.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "config/keys/commit.hpp"
#include "config/keys/job.hpp"
#include "fs/glob.hpp"
#include "side_files/side_file_list.hpp"

namespace quern {
namespace {

/// Such as `part-00000` or `part-r-00000.gz`.
bool is_part_file(const FileStatus& file) {
  const std::string name = file.path.name();
  const std::string stem = name.substr(0, name.find('.'));
  const std::string number = stem.substr(stem.rfind('-') + 1);
  return !file.is_folder && stem.starts_with("part-") && number.size() >= 5 &&
         parse_number<std::uint32_t>(number);
}

/// Why `old` cannot be taken for a job's output, or nothing.
std::string doubt_about(FileSystem& file_system, const FileStatus& old, const Configuration& conf) {
  if (old.is_link) return "it is a symbolic link";
  if (!old.is_folder) return "it is not a folder";
  const std::optional<FileStatus> mark = file_system.status(old.path / kSuccessMark);
  if (mark && !mark->is_folder) return "";
  if (keys::kMarkSuccess.get(conf)) {
    return formatted("it has no {} to show that a job wrote it", kSuccessMark);
  }
  return std::ranges::all_of(file_system.entries(old.path), is_part_file)
             ? ""
             : "it holds more than a job's part files";
}

/// Decides whether paths lie in one folder, by whatever name or link they reach it.
class FolderTest {
 public:
  FolderTest(FileSystems& file_systems, const FileStatus& folder)
      : file_systems_(file_systems), folder_(folder) {
    if (const auto local = local_path(folder.path)) real_ = resolved(*local);
  }

  bool holds(const Path& path) {
    if (!real_) return is_within(path, folder_.path) && is_on_same_file_system(path);
    std::optional<Path> local = local_path(path);
    if (!local) return false;
    if (is_within(resolved(*local), *real_)) return true;
    // A link inside the folder is removed with it, wherever the link leads.
    while (!local->is_root() && outside_.insert(local->parent()).second) {
      local = local->parent();
      if (is_within(resolved(*local), *real_)) return true;
    }
    return false;
  }

 private:
  std::optional<Path> local_path(const Path& path) {
    if (path.is_local()) return path;
    // Only the stand-in for HDFS is local too. Java may read other schemes that Quern cannot open.
    return path.scheme() == "hdfs" ? file_systems_.of(path).local_path(path) : std::nullopt;
  }

  static Path resolved(const Path& local) {
    std::error_code error;
    const std::string real = std::filesystem::weakly_canonical(local.path(), error);
    return error ? local : Path("file", "", real);
  }

  /// One cluster has several names, such as its name service and its web port. It shows the same
  /// folder under each.
  bool is_on_same_file_system(const Path& path) {
    if (path.is_local()) return false;
    if (path.authority() == folder_.path.authority()) return true;
    const Path twin(path.scheme(), path.authority(), folder_.path.path());
    const auto [known, is_new] = twins_.try_emplace(twin, false);
    if (is_new) {
      const std::optional<FileStatus> other = file_systems_.of(twin).status(twin);
      known->second = other && other->modified_ms != 0 && other->modified_ms == folder_.modified_ms;
    }
    return known->second;
  }

  FileSystems& file_systems_;
  const FileStatus& folder_;
  std::optional<Path> real_;  ///< Where the folder is on this machine, with no link in the name.
  std::set<Path> outside_;    ///< Local folders that are known to lie outside it.
  std::map<Path, bool> twins_;
};

}  // namespace

bool replaces_output(const Configuration& conf) {
  const std::string choice(trimmed(keys::kOutputExists.get(conf)));
  if (!is_one_of(choice, {"fail", "replace"})) {
    fail("{} is {}, but must be fail or replace", keys::kOutputExists.name, in_quotes(choice));
  }
  return choice == "replace";
}

void require_replaceable(FileSystem& file_system, const FileStatus& old,
                         const Configuration& conf) {
  const std::string doubt = doubt_about(file_system, old, conf);
  const std::string shown = in_quotes(old.path.shown());
  if (!replaces_output(conf)) {
    fail("the output {} already exists; remove it, or choose another folder{}", shown,
         doubt.empty() ? formatted(", or add -D {}=replace", keys::kOutputExists.name) : "");
  }
  if (!doubt.empty()) {
    fail("the output {} is not replaced, since {}; remove it yourself, or choose another folder",
         shown, doubt);
  }
}

void require_unread(FileSystems& file_systems, const FileStatus& old, const JobPlan& plan) {
  FolderTest folder(file_systems, old);
  const auto check = [&](const Path& path, std::string_view role) {
    throw_if_interrupted();
    if (!folder.holds(path)) return;
    fail("the output {} is not replaced, since it holds the job's {} {}; choose another folder",
         in_quotes(old.path.shown()), role, in_quotes(path.shown()));
  };
  // A format may read files that its splits do not name, so the paths are checked as well.
  for (const std::string& input : split_path_list(keys::kInputPaths.get(plan.settings))) {
    check(file_systems.qualify(Path(input)), "input");
  }
  for (const InputSplit& split : plan.maps.splits) {
    for (const FileRange& range : split.ranges) check(Path(range.path), "input");
  }
  for (const SideFile& file : list_side_files(plan.settings, file_systems)) {
    check(file.source.path, "side file");
    for (const FileStatus& inner : file.contents) check(inner.path, "side file");
  }
  check(file_systems.qualify_as_local(Path(".")), "launch folder");
}

}  // namespace quern
