#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "shuffle/run/stored_record.hpp"

namespace quern {

struct SortEntry {
  std::uint64_t prefix;  ///< See key_prefix.
  const char* record;    ///< A stored record.
};
static_assert(sizeof(SortEntry) == 16);

/// What sorting needs for each record: its entry, and as much again to move it to.
inline constexpr std::size_t kSortBytesPerRecord = 2 * sizeof(SortEntry);
inline constexpr std::size_t kPrefixBytes = 7;

/// A key's first seven bytes, then its length up to 8. Prefixes order as their keys do, and equal
/// ones mean equal keys unless the length is 8. Reads eight bytes, however short the key.
inline std::uint64_t key_prefix(std::string_view key) {
  static constexpr auto kMasks = [] {
    std::array<std::uint64_t, kPrefixBytes + 2> masks{};
    for (std::size_t size = 1; size < masks.size(); ++size) {
      masks[size] = ~std::uint64_t{0} << (64 - 8 * std::min(size, kPrefixBytes));
    }
    return masks;
  }();
  const std::size_t size = std::min(key.size(), kPrefixBytes + 1);
  return (load_big_endian<std::uint64_t>(key.data()) & kMasks[size]) | size;
}

inline bool key_goes_on(std::uint64_t prefix) { return (prefix & 0xff) > kPrefixBytes; }

/// Reads eight bytes of each key, however short it is.
inline bool are_equal_keys(std::string_view left, std::string_view right) {
  return key_prefix(left) == key_prefix(right) && (left.size() <= kPrefixBytes || left == right);
}

/// Puts `entry_at(index)`, for each index below `count` in turn, at the next of the `places` of its
/// bucket. Taking a few places before filling any keeps loads from waiting on those stores.
[[gnu::always_inline]] inline void scatter_entries(std::size_t count, auto bucket_at, auto entry_at,
                                                   std::uint32_t* places, SortEntry* to) {
  constexpr std::size_t kAtOnce = 8;
  std::size_t done = 0;
  for (std::array<std::size_t, kAtOnce> taken; done + kAtOnce <= count; done += kAtOnce) {
#pragma GCC unroll 8
    for (std::size_t step = 0; step < kAtOnce; ++step) taken[step] = bucket_at(done + step);
#pragma GCC unroll 8
    for (std::size_t& place : taken) place = places[place]++;
#pragma GCC unroll 8
    for (std::size_t step = 0; step < kAtOnce; ++step) {
      to[taken[step]] = entry_at(done + step);
      // There are too many buckets for the processor to foresee each one's next cache line.
      __builtin_prefetch(to + taken[step] + 1, 1);
    }
  }
  for (; done < count; ++done) to[places[bucket_at(done)]++] = entry_at(done);
}

/// A stable sort by key, as unsigned bytes. It overwrites the prefixes, and as many entries at
/// `scratch`.
void sort_entries(std::span<SortEntry> entries, SortEntry* scratch);

/// Asks for the record some way after `index`, so that it has arrived when a loop gets there.
inline void prefetch_record(std::span<const SortEntry> entries, std::size_t index) {
  constexpr std::size_t kDistance = 24;
  if (index + kDistance >= entries.size()) return;
  __builtin_prefetch(entries[index + kDistance].record);
  __builtin_prefetch(entries[index + kDistance].record + 64);
}

}  // namespace quern
