#include "commit/committer.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <unordered_set>
#include <utility>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/thread_pool.hpp"
#include "config/keys/job.hpp"

namespace quern {
namespace {

constexpr std::string_view kAttemptsFolder = "_temporary";
constexpr std::string_view kTaskPrefix = "task_";

/// A folder's lock is seen only on its own machine, so only that machine may judge it abandoned.
std::string work_folder_prefix() {
  utsname machine{};
  ::uname(&machine);
  return formatted(".quern-{:08x}-", std::hash<std::string_view>()(machine.nodename) & 0xffffffff);
}

/// Holds nothing if the folder has gone or a live job holds it.
Descriptor lock_folder(const std::string& path, int how) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path);
  return folder && ::flock(folder.get(), how) == 0 ? std::move(folder) : Descriptor();
}

void sweep_abandoned(const Path& parent) {
  const std::string prefix = work_folder_prefix();
  for (const std::string& name : names_in(parent.path())) {
    if (!name.starts_with(prefix)) continue;
    const std::string path = (parent / name).path();
    const Descriptor lock = lock_folder(path, LOCK_EX | LOCK_NB);
    struct stat facts {};
    if (lock && ::fstat(lock.get(), &facts) == 0 && facts.st_uid == ::geteuid()) remove_tree(path);
  }
}

/// The folders of attempts and of committed tasks whose names pass the test.
std::vector<Path> folders_named(FileSystem& file_system, const Path& work_folder,
                                const std::function<bool(const std::string&)>& test) {
  std::vector<Path> folders;
  if (!file_system.status(work_folder / kAttemptsFolder)) return folders;
  for (FileStatus& child : file_system.list(work_folder / kAttemptsFolder)) {
    if (test(child.path.name())) folders.push_back(std::move(child.path));
  }
  return folders;
}

void move_children(FileSystem& file_system, const Path& from, const Path& to) {
  for (const FileStatus& child : file_system.list(from)) {
    const Path target = to / child.path.name();
    if (file_system.rename(child.path, target)) continue;
    const auto existing = file_system.status(target);
    if (!child.is_folder || !existing || !existing->is_folder) {
      fail("two tasks wrote an output file named {}; put the task's id in such names",
           in_quotes(child.path.name()));
    }
    move_children(file_system, child.path, target);
  }
}

/// Moves what the folders hold up into the work folder. Renames wait for a server, and removing a
/// local folder can wait for the disk to discard its block, so several are done at once.
void gather(FileSystem& file_system, std::span<const Path> folders, const Path& work_folder) {
  constexpr int kFoldersAtOnce = 8;
  parallel_for(folders.size(), kFoldersAtOnce, [&](std::size_t index) {
    move_children(file_system, folders[index], work_folder);
    const std::optional<Path> local = file_system.local_path(folders[index]);
    if (!local) return;
    // While it is open, that wait is put off until the lock on its parent has been let go.
    const Descriptor held(::open(local->path().c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC), "");
    ::rmdir(local->path().c_str());
  });
}

}  // namespace

void sync_tree(const std::string& top) {
  constexpr int kSyncsAtOnce = 32;
  std::vector<std::filesystem::directory_entry> entries{std::filesystem::directory_entry(top)};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(top)) {
    if (!entry.is_symlink()) entries.push_back(entry);
  }
  parallel_for(entries.size(), kSyncsAtOnce, [&](std::size_t index) {
    throw_if_interrupted();
    const std::filesystem::directory_entry& entry = entries[index];
    if (entry.is_directory()) sync_folder(entry.path());
    if (entry.is_regular_file()) Descriptor::open(entry.path(), O_RDONLY).sync();
  });
}

void Committer::require_absent(FileSystem& file_system, const Path& folder) {
  if (file_system.status(folder)) {
    fail("the output {} already exists; remove it, or choose another folder",
         in_quotes(folder.shown()));
  }
  for (Path above = folder; !above.is_root() && !file_system.status(above);
       above = above.parent()) {
    if (!file_system.entry(above)) continue;
    fail(
        "cannot make the output {}, since {} is a symbolic link that leads nowhere; remove the "
        "link, or choose another folder",
        in_quotes(folder.shown()), in_quotes(above.shown()));
  }
}

Committer::Committer(FileSystem& file_system, Path folder, const std::string& job_id)
    : file_system_(file_system), folder_(std::move(folder)) {
  // Missing folders above the output are made only at the end, so that a failure leaves none.
  Path parent = folder_.parent();
  while (!parent.is_root() && !file_system.status(parent)) parent = parent.parent();
  work_folder_ = parent / (work_folder_prefix() + job_id);
  try {
    file_system.make_folders(work_folder_);
  } catch (const SystemError& error) {
    const SystemError cause(error.code(),
                            formatted("cannot make the output {} in {}", in_quotes(folder_.shown()),
                                      in_quotes(parent.shown())));
    fail("{}; choose an output in a folder that you can write to", cause.what());
  }
  local_work_folder_ = file_system.local_path(work_folder_);
  if (!local_work_folder_) return;
  // Another job may sweep the folder away before it is locked.
  while (lock_ = lock_folder(local_work_folder_->path(), LOCK_EX),
         !file_system_.status(work_folder_)) {
    file_system_.make_folders(work_folder_);
  }
  sweep_abandoned(local_work_folder_->parent());
}

Committer::~Committer() {
  if (committed_) return;
  try {
    if (!local_work_folder_ || !remove_tree(local_work_folder_->path()))
      file_system_.remove(work_folder_);
  } catch (const std::exception& error) {
    warn(error.what());
  }
}

void Committer::commit_job(const Configuration& conf) {
  const auto is_task = [](const std::string& name) { return name.starts_with(kTaskPrefix); };
  gather(file_system_, folders_named(file_system_, work_folder_, is_task), work_folder_);
  if (!local_work_folder_ || !remove_tree((*local_work_folder_ / kAttemptsFolder).path()))
    file_system_.remove(work_folder_ / kAttemptsFolder);
  const bool sync = keys::kSyncOutput.get(conf);
  // A Java committer has made its own.
  if (keys::kMarkSuccess.get(conf) && !file_system_.status(work_folder_ / "_SUCCESS")) {
    file_system_.create(work_folder_ / "_SUCCESS", Durability::kBuffered)->close();
  }
  if (sync && local_work_folder_) sync_tree(local_work_folder_->path());
  if (folder_.parent() != work_folder_.parent()) file_system_.make_folders(folder_.parent());
  if (!file_system_.rename(work_folder_, folder_)) {
    fail("the output {} was made by something else while this job ran, and is untouched",
         in_quotes(folder_.shown()));
  }
  try {
    for (Path made = folder_; sync && made != work_folder_.parent(); made = made.parent()) {
      file_system_.sync_folder(made.parent());
    }
  } catch (const Error&) {
    committed_ = !file_system_.rename(folder_, work_folder_);  // A job that fails leaves no output.
    throw;
  }
  committed_ = true;
}

Path attempt_folder(const Path& work_folder, std::string_view job_id, AttemptId id) {
  return work_folder / kAttemptsFolder / id.name(job_id);
}

Path scratch_folder(const Path& work_folder) { return work_folder / kAttemptsFolder / "scratch"; }

void commit_attempt(FileSystem& file_system, const Path& work_folder, std::string_view job_id,
                    AttemptId id, bool leaves_proof) {
  const Path folder = attempt_folder(work_folder, job_id, id);
  if (!file_system.status(folder)) {
    if (!leaves_proof) return;
    file_system.make_folders(folder);
  }
  // If the name is taken, the other attempt's files are as good, and these go with the job's end.
  static_cast<void>(file_system.rename(
      folder, folder.parent() / formatted("{}{}", kTaskPrefix, id.task.short_name())));
}

void commit_attempts(FileSystem& file_system, const Path& work_folder, std::string_view job_id,
                     std::span<const AttemptId> ids) {
  std::unordered_set<std::string> names;
  for (const AttemptId id : ids) names.insert(id.name(job_id));
  const auto has_succeeded = [&](const std::string& name) { return names.contains(name); };
  gather(file_system, folders_named(file_system, work_folder, has_succeeded), work_folder);
}

bool has_committed(FileSystem& file_system, const Path& work_folder, TaskKind kind,
                   std::size_t count) {
  const std::string prefix = formatted("{}{}", kTaskPrefix, kind == TaskKind::kMap ? 'm' : 'r');
  const auto is_of_kind = [&](const std::string& name) { return name.starts_with(prefix); };
  return folders_named(file_system, work_folder, is_of_kind).size() == count;
}

}  // namespace quern
