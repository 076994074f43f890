#pragma once

#include <sys/types.h>

#include <csignal>

#include "base/process.hpp"

namespace quern {

/// Starts a child of this very process, in a new process group, with the signals `blocked` blocked
/// and every signal's default action. Throws SystemError. Only the reaper and its commands are
/// started this way; all other code uses ChildProcess.
///
/// The child inherits any further descriptor that is not closed on exec, and only a process with
/// one thread may give the command a folder. The reaper has no such descriptor, and one thread.
pid_t spawn(const Command& command, const sigset_t& blocked);

}  // namespace quern
