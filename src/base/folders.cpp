#include "base/folders.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <utility>

#include "base/descriptor.hpp"
#include "base/error.hpp"

namespace quern {
namespace {

/// Removes a file, a link or an empty folder. Returns a folder that must be emptied first, open
/// and writable. A mount point gives EBUSY, and so is never entered.
Descriptor remove_or_open(int parent, const std::string& name) {
  if (::unlinkat(parent, name.c_str(), 0) == 0 || errno != EISDIR) return {};
  if (::unlinkat(parent, name.c_str(), AT_REMOVEDIR) == 0) return {};
  if (errno != ENOTEMPTY && errno != EEXIST) return {};
  const auto open = [&] {
    return ::openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  };
  int folder = open();
  if (folder < 0 && errno == EACCES && ::fchmodat(parent, name.c_str(), 0700, 0) == 0) {
    folder = open();
  }
  if (folder >= 0) ::fchmod(folder, 0700);
  return {folder, name};
}

std::vector<std::string> names_at(int parent, const std::string& folder,
                                  bool may_be_missing = true) {
  std::vector<std::string> names;
  const int number = ::openat(parent, folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (number < 0 && errno == ENOENT && may_be_missing) return names;
  if (number < 0) fail_errno("cannot list", folder);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::fdopendir(number), ::closedir);
  if (!listing) {
    ::close(number);
    throw std::bad_alloc();
  }
  while (true) {
    errno = 0;  // Only errno tells a failure from the listing's end.
    const dirent* entry = ::readdir(listing.get());
    if (entry == nullptr && errno != 0) fail_errno("cannot list", folder);
    if (entry == nullptr) return names;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
}

std::pair<dev_t, ino_t> identity_of(const Descriptor& folder) {
  const struct stat facts = folder.status();
  return {facts.st_dev, facts.st_ino};
}

/// Holds one folder open at a time and goes back up by `..`, so that neither the longest path nor
/// the limit on descriptors bounds the depth.
void empty_folder(Descriptor here) {
  struct Level {
    std::string name;
    std::pair<dev_t, ino_t> identity;
    std::vector<std::string> children;
  };
  std::vector<Level> levels{{"", identity_of(here), names_at(here.get(), ".")}};
  while (levels.size() > 1 || !levels.back().children.empty()) {
    std::vector<std::string>& children = levels.back().children;
    if (children.empty()) {
      const std::string emptied = std::move(levels.back().name);
      levels.pop_back();
      here = Descriptor(::openat(here.get(), "..", O_PATH | O_CLOEXEC), "..");
      if (identity_of(here) != levels.back().identity) return;  // The folder was moved meanwhile.
      ::unlinkat(here.get(), emptied.c_str(), AT_REMOVEDIR);
      continue;
    }
    Descriptor child = remove_or_open(here.get(), children.back());
    children.pop_back();
    if (!child) continue;
    here = std::move(child);
    levels.push_back({here.name(), identity_of(here), names_at(here.get(), ".")});
  }
}

}  // namespace

bool make_folder(const std::string& path, mode_t mode) {
  int result = ::mkdir(path.c_str(), mode);
  if (result != 0 && errno == ENOENT) {
    for (std::size_t end = path.find('/', 1); end != std::string::npos;
         end = path.find('/', end + 1)) {
      const std::string above = path.substr(0, end);
      if (::mkdir(above.c_str(), mode) != 0 && errno != EEXIST) {
        fail_errno("cannot create the folder", above);
      }
    }
    result = ::mkdir(path.c_str(), mode);
  }
  if (result != 0 && errno == EEXIST) return false;
  if (result != 0) fail_errno("cannot create the folder", path);
  if ((mode & 077) != 0) ::chmod(path.c_str(), mode);  // Undoes the umask.
  return true;
}

bool is_own_folder(const std::string& path) {
  struct stat facts {};
  if (::lstat(path.c_str(), &facts) != 0) return false;
  if (S_ISLNK(facts.st_mode)) {
    if (facts.st_uid != ::geteuid() && facts.st_uid != 0) return false;
    if (::stat(path.c_str(), &facts) != 0) return false;
  }
  return S_ISDIR(facts.st_mode) && facts.st_uid == ::geteuid();
}

bool claim_private_folder(const std::string& path) {
  if (make_folder(path, 0700)) return true;
  if (!is_own_folder(path)) return false;
  struct stat facts {};
  if (::stat(path.c_str(), &facts) == 0 && (facts.st_mode & 0777) != 0700) {
    ::chmod(path.c_str(), 0700);
  }
  return true;
}

std::vector<std::string> names_in(const std::string& folder) { return names_at(AT_FDCWD, folder); }

std::vector<std::string> names_in_existing(const std::string& folder) {
  return names_at(AT_FDCWD, folder, false);
}

void sync_folder(const std::string& path) {
  try {
    Descriptor::open(path, O_RDONLY | O_DIRECTORY).sync();
  } catch (const SystemError& error) {
    if (error.code() != EINVAL && error.code() != ENOTSUP && error.code() != EACCES) throw;
  }
}

bool remove_tree(const std::string& path) noexcept {
  try {
    if (Descriptor folder = remove_or_open(AT_FDCWD, path)) {
      empty_folder(std::move(folder));
      ::rmdir(path.c_str());
    }
  } catch (const std::exception&) {
    return false;
  }
  struct stat facts {};
  return ::lstat(path.c_str(), &facts) != 0 && errno == ENOENT;
}

void remove_children(const std::string& folder) noexcept {
  try {
    empty_folder(Descriptor::open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace quern
