#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace quern {

/// While it lives, the thread that made it keeps the last few mappings that it frees, and uses them
/// again. Otherwise the buffers of every task and run would each cost a page fault for every page,
/// and an mmap and a munmap, which contend for one lock among all of the process's threads.
class MappingCache {
 public:
  MappingCache();
  MappingCache(const MappingCache&) = delete;
  MappingCache& operator=(const MappingCache&) = delete;
  ~MappingCache();

  /// A used mapping of exactly this length, or null.
  static char* take(std::size_t length);
  /// Keeps or unmaps it.
  static void release(std::span<char> mapping);

 private:
  std::vector<std::span<char>> kept_;  ///< Oldest first.
  std::size_t bytes_ = 0;
};

}  // namespace quern
