#include "shuffle/sort/sorter.hpp"

#include <bit>
#include <numeric>
#include <vector>

#include "shuffle/sort/prefix_groups.hpp"

namespace quern {
namespace {

/// Up to this many entries are left to insertion sort.
constexpr std::size_t kShortTie = 16;
/// From this many entries on, sorting by two digits at once is cheaper than dividing each bucket.
constexpr std::size_t kWorthTwoDigits = 256;
/// More buckets than this, and their counts and write positions outgrow the CPU cache.
constexpr int kWidestDigit = 12;

[[gnu::always_inline]] inline std::string_view key_from(const SortEntry& entry, std::size_t depth) {
  std::string_view key = stored_record(entry.record).key;
  key.remove_prefix(depth);
  return key;
}

/// Whether keys that share `depth` bytes are in order. Most differ or end within a prefix.
[[gnu::always_inline]] inline bool are_in_order(const SortEntry& first, const SortEntry& second,
                                                std::size_t depth) {
  const std::string_view left = key_from(first, depth);
  const std::string_view right = key_from(second, depth);
  const std::uint64_t prefix = key_prefix(left);
  if (prefix != key_prefix(right) || !key_goes_on(prefix)) return prefix <= key_prefix(right);
  return left <= right;
}

/// A radix sort, most significant bits first, that moves entries between two arrays and so is
/// stable. Each step spans the range that its entries really cover, so shared bytes cost no passes.
class RadixSort {
 public:
  RadixSort(SortEntry* entries, SortEntry* scratch) : sides_{entries, scratch} {}

  void sort(std::size_t start, std::size_t count) {
    pending_.push_back({start, count, 0, 0});
    while (!pending_.empty()) {
      const Range range = pending_.back();
      pending_.pop_back();
      if (range.count <= kShortTie) {
        insert_into_place(range);
      } else {
        divide(range);
      }
    }
  }

 private:
  /// Entries whose keys share `depth` bytes, and whose prefixes start there.
  struct Range {
    std::size_t start;
    std::size_t count;
    std::size_t depth;
    std::size_t side;  ///< Which array holds them now.
  };

  [[nodiscard]] std::span<SortEntry> entries_of(const Range& range) const {
    return {sides_[range.side] + range.start, range.count};
  }

  void divide(const Range& range) {
    std::uint64_t least = ~std::uint64_t{0};
    std::uint64_t most = 0;
    for (const SortEntry& entry : entries_of(range)) {
      least = std::min(least, entry.prefix);
      most = std::max(most, entry.prefix);
    }
    if (least != most) {
      scatter(range, least, most - least);
    } else if (key_goes_on(least)) {
      go_deeper(range);
    } else if (range.side != 0) {
      std::copy_n(entries_of(range).data(), range.count, sides_[0] + range.start);
    }
  }

  /// Orders a range by the top bits of its spread, and leaves each long tie to be divided further.
  void scatter(Range range, std::uint64_t least, std::uint64_t spread) {
    // Text leaves most bit patterns unused, so it needs many more buckets than there are records.
    const int bits = static_cast<int>(std::bit_width(range.count));
    const int known = static_cast<int>(std::bit_width(spread));
    const bool twice = range.count >= kWorthTwoDigits && known > kWidestDigit;
    const int width = std::min(twice ? (bits + 11) / 2 : bits + 2, kWidestDigit);
    const int shift = std::max(known - (twice ? 2 * width : width), 0);
    const auto place_of = [=](const SortEntry& entry) { return (entry.prefix - least) >> shift; };
    const std::size_t mask = (std::size_t{1} << width) - 1;
    const auto low = [=](const SortEntry& entry) { return place_of(entry) & mask; };
    const auto high = [=](const SortEntry& entry) { return place_of(entry) >> width; };

    const std::span lows(counts_[0].data(), std::min(spread >> shift, mask) + 1);
    const std::span highs(counts_[1].data(), (spread >> shift >> width) + 1);
    std::ranges::fill(lows, 0);
    if (twice) {
      std::ranges::fill(highs, 0);
      for (const SortEntry& entry : entries_of(range)) {
        ++lows[low(entry)];
        ++highs[high(entry)];
      }
    } else {
      for (const SortEntry& entry : entries_of(range)) ++lows[low(entry)];
    }
    move_by_digit(range, lows, low);
    if (twice) move_by_digit(range, highs, high);
    finish_short_ties(range, place_of);
  }

  template <class Digit>
  void move_by_digit(Range& range, std::span<std::uint32_t> counts, Digit digit_of) const {
    std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), std::uint32_t{0});
    const std::span<const SortEntry> from = entries_of(range);
    range.side = 1 - range.side;
    scatter_entries(
        from.size(), [=](std::size_t index) { return digit_of(from[index]); },
        [=](std::size_t index) { return from[index]; }, counts.data(), entries_of(range).data());
  }

  /// One insertion sort finishes each stretch between long ties, which are found in strides.
  template <class Place>
  void finish_short_ties(const Range& range, Place place_of) {
    constexpr std::size_t kStride = kShortTie / 2;
    const std::span<const SortEntry> entries = entries_of(range);
    const auto part = [&](std::size_t start, std::size_t end) {
      return Range{range.start + start, end - start, range.depth, range.side};
    };
    std::size_t done = 0;
    for (std::size_t probe = 0; probe + kStride < range.count;) {
      const std::uint64_t place = place_of(entries[probe]);
      if (place != place_of(entries[probe + kStride])) {
        probe += kStride;
        continue;
      }
      std::size_t start = probe;
      while (start > done && place_of(entries[start - 1]) == place) --start;
      for (probe += kStride; probe < range.count && place_of(entries[probe]) == place;) ++probe;
      insert_into_place(part(done, start));
      pending_.push_back(part(start, probe));
      done = probe;
    }
    insert_into_place(part(done, range.count));
  }

  void insert_into_place(const Range& range) const {
    const SortEntry* const from = sides_[range.side] + range.start;
    SortEntry* const to = sides_[0] + range.start;
    const std::size_t rest = range.depth + kPrefixBytes;
    for (std::size_t index = 0; index < range.count; ++index) {
      const SortEntry entry = from[index];
      std::size_t place = index;
      for (; place > 0 && entry.prefix <= to[place - 1].prefix; --place) {
        const SortEntry& before = to[place - 1];
        if (entry.prefix == before.prefix &&
            (!key_goes_on(entry.prefix) || are_in_order(before, entry, rest))) {
          break;
        }
        to[place] = before;
      }
      to[place] = entry;
    }
  }

  /// Takes new prefixes from where the keys first differ.
  void go_deeper(Range range) {
    const std::span<SortEntry> entries = entries_of(range);
    range.depth += kPrefixBytes;
    std::string_view shared = key_from(entries[0], range.depth);
    // Looking for more shared bytes is worth a pass only if it can save one.
    if (shared.size() <= kPrefixBytes) shared = {};
    for (std::size_t index = 1; index < entries.size() && !shared.empty(); ++index) {
      prefetch_record(entries, index);
      const std::string_view key = key_from(entries[index], range.depth);
      if (!key.starts_with(shared))
        shared = {shared.begin(), std::ranges::mismatch(shared, key).in1};
    }
    range.depth += shared.size();
    for (std::size_t index = 0; index < entries.size(); ++index) {
      prefetch_record(entries, index);
      entries[index].prefix = key_prefix(key_from(entries[index], range.depth));
    }
    pending_.push_back(range);
  }

  std::array<SortEntry*, 2> sides_;
  std::vector<Range> pending_;
  std::array<std::array<std::uint32_t, std::size_t{1} << kWidestDigit>, 2> counts_;
};

}  // namespace

void sort_entries(std::span<SortEntry> entries, SortEntry* scratch) {
  if (entries.size() < 2) return;
  RadixSort radix(entries.data(), scratch);
  PrefixGroups groups(entries, scratch);
  const std::size_t count = groups.leaders().size();
  if (count == 0) return radix.sort(0, entries.size());
  RadixSort(scratch, scratch + count).sort(0, count);
  const std::vector<std::span<SortEntry>> unsettled = groups.arrange();
  std::copy_n(scratch, entries.size(), entries.data());
  for (const std::span<SortEntry> group : unsettled) {
    radix.sort(static_cast<std::size_t>(group.data() - scratch), group.size());
  }
}

}  // namespace quern
