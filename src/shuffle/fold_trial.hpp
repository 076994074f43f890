#pragma once

#include <cstdint>

namespace quern {

/// Whether a table of so many keys, from so many records, has outgrown the cache without showing
/// that it is of use. The bar is low, since repeats may yet come.
inline bool fails_trial(std::uint64_t keys, std::uint64_t records) {
  return keys >= 1 << 17 && keys > records / 100 * 97;
}

}  // namespace quern
