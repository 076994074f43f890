#pragma once

#include <functional>

/// Protects a job from odd state that its process has inherited.
namespace quern {

/// Opens a placeholder for each of the descriptors 0, 1 and 2 that is closed. Otherwise a data file
/// could get that number, and receive the program's messages. Reading and writing them still fails.
void reserve_standard_descriptors();

/// Runs `work` so that it can use the files and folders that it creates. If the umask takes
/// permissions from the owner, `work` runs on a thread with a umask of its own that does not.
void run_with_owner_access(const std::function<void()>& work);

}  // namespace quern
