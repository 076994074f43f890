#include "commit/work_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/log.hpp"

namespace quern {
namespace {

/// A file by this name protects a finished output that is still in its work folder.
constexpr std::string_view kKeptMark = "_KEPT";

/// Tells this machine from others that share a file system with it.
const std::string& machine_tag() {
  static const std::string tag = [] {
    utsname machine{};
    ::uname(&machine);
    return formatted("{:08x}", std::hash<std::string_view>()(machine.nodename) & 0xffffffff);
  }();
  return tag;
}

/// A folder's lock is seen only on its own machine, so only that machine may judge it abandoned.
std::string work_folder_prefix() { return formatted(".quern-{}-", machine_tag()); }

Descriptor lock_folder(const std::string& path, int how) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path);
  return folder && ::flock(folder.get(), how) == 0 ? std::move(folder) : Descriptor();
}

void sweep_abandoned(const Path& parent) {
  if (::access(parent.path().c_str(), R_OK) != 0) return;  // A drop box cannot be listed.
  const std::string prefix = work_folder_prefix();
  for (const std::string& name : names_in(parent.path())) {
    if (!name.starts_with(prefix)) continue;
    const Path folder = parent / name;
    const Descriptor lock = try_lock_folder(folder.path());
    struct stat facts {};
    if (lock && ::fstat(lock.get(), &facts) == 0 && facts.st_uid == ::geteuid() &&
        ::access((folder / kKeptMark).path().c_str(), F_OK) != 0) {
      remove_tree(folder.path());
    }
  }
}

}  // namespace

Descriptor try_lock_folder(const std::string& path) { return lock_folder(path, LOCK_EX | LOCK_NB); }

WorkFolder::WorkFolder(FileSystem& file_system, const Path& parent, const std::string& id)
    : file_system_(file_system),
      path_(parent / (work_folder_prefix() + id)),
      local_path_(file_system.local_path(path_)) {
  if (!local_path_) {
    file_system.make_folders(path_);
    return;
  }
  sweep_abandoned(local_path_->parent());
  make_and_lock();
}

WorkFolder::WorkFolder(FileSystem& file_system, Path path)
    : file_system_(file_system),
      path_(std::move(path)),
      local_path_(file_system.local_path(path_)) {}

/// Another job may sweep the folder away before it is locked.
void WorkFolder::make_and_lock() {
  const std::string& name = local_path_->path();
  do {
    // make_folders is slower, but also makes the folders above, or says what is wrong.
    if (::mkdir(name.c_str(), 0777) != 0) file_system_.make_folders(path_);
    lock_ = lock_folder(name, LOCK_EX);
  } while (::access(name.c_str(), F_OK) != 0);
}

WorkFolder::~WorkFolder() {
  if (!is_owned_) return;
  try {
    if (!local_path_ || !remove_tree(local_path_->path())) file_system_.remove(path_);
  } catch (const std::exception& error) {
    warn(error.what());
  }
}

Path WorkFolder::keep_as(const std::string& name) {
  release();
  if (!file_system_.renames_folders_atomically()) return path_;
  try {
    if (Path kept = path_.parent() / name; file_system_.rename(path_, kept)) return kept;
  } catch (const Error&) {
    // Whatever stopped the job's own rename may well stop this one, so the folder is marked.
  }
  try {
    if (local_path_) file_system_.create(path_ / kKeptMark, Durability::kBuffered)->close();
  } catch (const Error& error) {
    warn(formatted("{}; move that folder now, or the next job there removes it", error.what()));
  }
  return path_;
}

}  // namespace quern
