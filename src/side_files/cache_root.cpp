#include "side_files/cache_root.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/system.hpp"
#include "config/keys/side_files.hpp"
#include "fs/path.hpp"

namespace quern {
namespace {

/// Whether the folder is, or would be made, on a file system that is mounted `noexec`.
bool forbids_programs(std::filesystem::path folder) {
  struct statvfs volume {};
  while (::statvfs(folder.c_str(), &volume) != 0 && folder.has_relative_path()) {
    folder = folder.parent_path();
  }
  return (volume.f_flag & ST_NOEXEC) != 0;
}

std::string default_cache_root() {
  std::string folder = xdg_folder("XDG_CACHE_HOME", ".cache");
  if (::faccessat(AT_FDCWD, folder.c_str(), W_OK, AT_EACCESS) != 0 && errno != ENOENT) {
    return homeless_folder(".cache");
  }
  // Tasks run the programs that a job ships from the cache.
  return forbids_programs(folder) && !forbids_programs("/var/tmp") ? homeless_folder(".cache")
                                                                   : folder;
}

[[noreturn]] void refuse_cache_folder(const std::string& path) {
  fail("the cache folder {} {}; set {} to a folder of your own", in_quotes(path),
       std::filesystem::is_directory(path) ? "belongs to another user" : "is no folder",
       keys::kCacheFolder.name);
}

}  // namespace

std::string cache_root(const Configuration& conf) {
  const std::string chosen = keys::kCacheFolder.get(conf);
  const Path path(chosen.empty() ? default_cache_root() : chosen);
  if (!path.scheme().empty() && !path.is_local()) {
    fail("{} is {}, but must be a local folder", keys::kCacheFolder.name, in_quotes(chosen));
  }
  return Path("", "", std::filesystem::absolute(path.path()).native()).path();
}

void refuse_node_manager_folder(const Configuration& conf, const std::string& root) {
  const auto holds_root = [&](const std::string& folder) {
    return (root + '/').starts_with(Path(folder).path() + '/');
  };
  if (::access((root + "/nmPrivate").c_str(), F_OK) == 0 ||
      std::ranges::any_of(keys::kNodeManagerFolders.get(conf), holds_root)) {
    fail("{} is a NodeManager's folder; set {} to one of Quern's own", in_quotes(root),
         keys::kCacheFolder.name);
  }
}

void require_own_folder(const std::string& path) {
  if (!is_own_folder(path) && !make_folder(path, 0755) && !is_own_folder(path)) {
    refuse_cache_folder(path);
  }
}

void require_private_folder(const std::string& path) {
  if (!claim_private_folder(path)) refuse_cache_folder(path);
}

}  // namespace quern
