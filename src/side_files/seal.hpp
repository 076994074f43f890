#pragma once

#include <cstdint>
#include <functional>
#include <string>

/// How Quern tells that an entry of the node cache has changed since it was filled. Modes cannot
/// prevent that: they do not bind root, and their owner can change them.
namespace quern {

struct Seal {
  std::string value;  ///< Empty if the content is missing or cannot be walked.
  std::uint64_t disk_size = 0;
  bool is_folder = false;
};

/// Takes one `stat` for each member. Any change to a folder gives another value, since no user can
/// put a change time back. A lone file's change time is left out, because hard links move it.
Seal seal_of(const std::string& content);

// For a lone file, the modification time of its folder records the change time at which the file
// was last known to be intact. Once the two differ, only reading the file can tell.

/// Whether a lone file still has this digest. A large one is read only if its change time has
/// moved.
bool verify_cached_file(const std::string& content, const std::string& digest);

/// Records that a lone file is intact now.
void vouch_for_cached_file(const std::string& content);

/// Runs `change`, which adds or removes a hard link to a lone file of this size, and keeps the
/// recorded change time current. Thread-safe.
void change_hard_links(const std::string& content, std::uint64_t size,
                       const std::function<void()>& change);

}  // namespace quern
