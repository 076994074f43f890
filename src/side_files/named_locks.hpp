#pragma once

#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace quern {

/// Locks between processes, by name. Each is one byte of a file, chosen by the name's hash, so any
/// number of them cost one descriptor, and the kernel releases them when their holder dies. Two
/// objects exclude each other even in one process; an object never excludes itself. On a file
/// system that has no locks, every attempt to take one succeeds.
class NamedLocks {
 public:
  explicit NamedLocks(const std::string& path);

  /// Waits up to `seconds` for the lock. Throws Interrupted if a signal comes first.
  [[nodiscard]] bool try_lock(std::string_view name, double seconds = 0);
  /// Also turns this object's exclusive lock into a shared one.
  [[nodiscard]] bool try_lock_shared(std::string_view name);
  void unlock(std::string_view name) noexcept;
  [[nodiscard]] bool is_held_by_another(std::string_view name) const;
  /// False once an attempt has shown that the file system has no locks.
  [[nodiscard]] bool are_supported() const { return are_supported_; }

 private:
  bool try_set(std::string_view name, short type);

  Descriptor file_;
  bool are_supported_ = true;
};

/// A lock that only saves two processes from doing the same work. After waiting `seconds` in vain,
/// its owner goes on without it.
class ScopedLock {
 public:
  ScopedLock(NamedLocks& locks, std::string name, double seconds)
      : locks_(locks), name_(std::move(name)) {
    static_cast<void>(locks_.try_lock(name_, seconds));
  }
  ScopedLock(const ScopedLock&) = delete;
  ScopedLock& operator=(const ScopedLock&) = delete;
  ~ScopedLock() { locks_.unlock(name_); }

 private:
  NamedLocks& locks_;
  std::string name_;
};

}  // namespace quern
