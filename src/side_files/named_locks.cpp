#include "side_files/named_locks.hpp"

#include <fcntl.h>

#include <chrono>
#include <thread>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/system.hpp"
#include "side_files/digest.hpp"

namespace quern {
namespace {

struct flock byte_for(std::string_view name, short type) {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(Digest::short_hash(name) >> 2);
  range.l_len = 1;
  return range;
}

bool means_no_locks(int code) {
  return code == ENOLCK || code == ENOSYS || code == ENOTSUP || code == EINVAL;
}

}  // namespace

NamedLocks::NamedLocks(const std::string& path)
    : file_(Descriptor::open(path, O_RDWR | O_CREAT, 0600)) {}

bool NamedLocks::try_set(std::string_view name, short type) {
  struct flock range = byte_for(name, type);
  if (::fcntl(file_.get(), F_OFD_SETLK, &range) == 0) return true;
  if (means_no_locks(errno)) {
    are_supported_ = false;
    return true;
  }
  if (errno != EAGAIN && errno != EACCES) fail_errno("cannot lock", file_.name());
  return false;
}

bool NamedLocks::try_lock(std::string_view name, double seconds) {
  const double deadline = steady_seconds() + seconds;
  // A blocking call would miss a signal that another thread took.
  while (!try_set(name, F_WRLCK)) {
    if (steady_seconds() >= deadline) return false;
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

bool NamedLocks::try_lock_shared(std::string_view name) { return try_set(name, F_RDLCK); }

void NamedLocks::unlock(std::string_view name) noexcept {
  struct flock range = byte_for(name, F_UNLCK);
  ::fcntl(file_.get(), F_OFD_SETLK, &range);
}

bool NamedLocks::is_held_by_another(std::string_view name) const {
  struct flock range = byte_for(name, F_WRLCK);
  if (::fcntl(file_.get(), F_OFD_GETLK, &range) == 0) return range.l_type != F_UNLCK;
  if (!means_no_locks(errno)) fail_errno("cannot lock", file_.name());
  return false;
}

}  // namespace quern
