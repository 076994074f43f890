// Loaded into the real program with LD_PRELOAD, this spoils the Nth of the calls that change files.
//
//   FAULT_AT      N, from 1.
//   FAULT_KIND    error: that call fails with EIO.
//                 full:  from then on the disk is full.
//                 kill:  the process gets SIGKILL.
//                 flip:  counting only writes to spills, one bit of that write is turned.
//   FAULT_MARK    A symbolic link of this name is made, leading to the spoilt call's name.
//   FAULT_GROUP   A folder whose files stand for /proc/self/cgroup and those of every group.

#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

enum class Needs { kNoSpace, kSpace };

struct Fault {
  Fault() noexcept { ::unsetenv("LD_PRELOAD"); }  // The job's own commands stay as they are.

  bool is(const char* name) const { return kind != nullptr && std::strcmp(kind, name) == 0; }

  bool is_due(const char* call) {
    const long number = ++calls;
    if (number == at) ::syscall(SYS_symlinkat, call, -1, mark);
    return number == at || (number > at && is("full"));
  }

  /// Whether the call is to fail; errno is then set.
  bool strikes(const char* call, Needs needs) {
    if (kind == nullptr || is("flip") || (is("full") && needs == Needs::kNoSpace)) return false;
    if (!is_due(call)) return false;
    if (is("kill")) ::raise(SIGKILL);
    errno = is("full") ? ENOSPC : EIO;
    return true;
  }

  const char* kind = std::getenv("FAULT_KIND");
  const char* mark = std::getenv("FAULT_MARK");
  long at = kind != nullptr ? std::atol(std::getenv("FAULT_AT")) : 0;
  std::atomic<long> calls = 0;
};

Fault fault;

Needs needs_of(int descriptor) {
  struct stat facts {};
  return ::fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) ? Needs::kSpace
                                                                    : Needs::kNoSpace;
}

bool is_spill(int descriptor) {
  std::array<char, 64> link{};
  std::array<char, 4096> path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
  return ::readlink(link.data(), path.data(), path.size() - 1) > 0 &&
         std::strstr(path.data(), "(deleted)") != nullptr &&
         std::strstr(path.data(), "/memfd:") == nullptr;
}

}  // namespace

#define REAL(name) reinterpret_cast<decltype(&::name)>(::dlsym(RTLD_NEXT, #name))
#define UNLESS_STRUCK(needs, name, ...) (fault.strikes(#name, needs) ? -1 : REAL(name)(__VA_ARGS__))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {

ssize_t write(int to, const void* bytes, size_t size) {
  return UNLESS_STRUCK(needs_of(to), write, to, bytes, size);
}

ssize_t writev(int to, const iovec* pieces, int count) {
  return UNLESS_STRUCK(needs_of(to), writev, to, pieces, count);
}

ssize_t pwrite(int to, const void* bytes, size_t size, off_t offset) {
  return UNLESS_STRUCK(Needs::kSpace, pwrite, to, bytes, size, offset);
}

ssize_t pwritev(int to, const iovec* pieces, int count, off_t offset) {
  const ssize_t written = UNLESS_STRUCK(Needs::kSpace, pwritev, to, pieces, count, offset);
  if (fault.is("flip") && written > 0 && is_spill(to) && fault.is_due("pwritev")) {
    const off_t place = offset + fault.at * 7919 % written;
    unsigned char byte = 0;
    if (::pread(to, &byte, 1, place) != 1) std::abort();
    byte ^= static_cast<unsigned char>(1 << fault.at % 8);
    REAL(pwrite)(to, &byte, 1, place);
  }
  return written;
}

int rename(const char* from, const char* to) noexcept {
  return UNLESS_STRUCK(Needs::kNoSpace, rename, from, to);
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to,
              unsigned flags) noexcept {
  return UNLESS_STRUCK(Needs::kNoSpace, renameat2, from_folder, from, to_folder, to, flags);
}

int mkdir(const char* path, mode_t mode) noexcept {
  return ::access(path, F_OK) == 0 ? REAL(mkdir)(path, mode)
                                   : UNLESS_STRUCK(Needs::kSpace, mkdir, path, mode);
}

FILE* fopen64(const char* path, const char* mode) {
  const char* group = std::getenv("FAULT_GROUP");
  const bool is_of_group =
      std::strstr(path, "/sys/fs/cgroup/") == path || std::strcmp(path, "/proc/self/cgroup") == 0;
  if (group == nullptr || !is_of_group) return REAL(fopen64)(path, mode);
  std::array<char, 4096> stand_in{};
  std::snprintf(stand_in.data(), stand_in.size(), "%s%s", group, std::strrchr(path, '/'));
  return REAL(fopen64)(stand_in.data(), mode);
}

int fsync(int descriptor) { return UNLESS_STRUCK(Needs::kNoSpace, fsync, descriptor); }

/// As on NFS, a close that fails has lost what was written, and still frees the descriptor.
int close(int descriptor) {
  if (!fault.strikes("close", Needs::kNoSpace)) return REAL(close)(descriptor);
  [[maybe_unused]] const int only_if_written = ::ftruncate(descriptor, 0);
  REAL(close)(descriptor);
  errno = EIO;
  return -1;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
