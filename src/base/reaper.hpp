#pragma once

#include <sys/types.h>

#include <memory>
#include <mutex>

#include "base/process.hpp"

namespace quern {

/// A small helper process that starts commands and adopts their orphans. When this object is
/// destroyed, or this process dies in any way, it kills every descendant that is left, and exits.
///
/// The helper is this same executable, started again. So it holds none of the program's memory,
/// and the program's own `wait` and SIGCHLD handler cannot take a command's exit status.
class Reaper {
 public:
  /// Does not wait for the helper to be ready, so making one early hides its start-up.
  Reaper();
  /// Waits until the descendants and the helper are gone.
  ~Reaper();

  /// Kills the descendants and waits until they are gone, but not for the helper's own exit. No
  /// command can be started afterwards.
  void stop();

  /// The reaper of Streaming commands, which lives for as long as anyone holds it.
  static std::shared_ptr<Reaper> shared();

  /// Orders a command to be started, and returns the channel for its reports. Thread-safe.
  Descriptor start(const Command& command);

 private:
  std::mutex mutex_;
  Descriptor orders_;
  pid_t id_;
};

}  // namespace quern
