// Loaded into the real program with LD_PRELOAD, this fails the first listing of a folder that
// reaches the name in SHIM_UNREADABLE with EIO, as a passing fault of a disk or of NFS would.

#include <dirent.h>
#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" dirent* readdir(DIR* listing) {
  static std::atomic<bool> has_failed{false};
  dirent* entry = reinterpret_cast<decltype(&readdir)>(::dlsym(RTLD_NEXT, "readdir"))(listing);
  const char* unreadable = std::getenv("SHIM_UNREADABLE");
  if (entry == nullptr || unreadable == nullptr || std::strcmp(entry->d_name, unreadable) != 0 ||
      has_failed.exchange(true)) {
    return entry;
  }
  errno = EIO;
  return nullptr;
}
