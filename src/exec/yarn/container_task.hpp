#pragma once

#include <string>

#include "task/pipeline.hpp"

namespace quern::yarn {

/// The shell command with which the bridge starts the shipped executable in a container's folder.
std::string container_command();

/// Whether this process was started by that command.
bool is_container_task();

/// Does the duty of such a process: runs the container's attempt, reports its crash or, for the
/// application master, commits or aborts the job. Returns the process's exit code. It may be called
/// before `main`.
int run_container_task(const JobKind& kind) noexcept;

}  // namespace quern::yarn
