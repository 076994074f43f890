// sort IN OUT: orders lines by the text before their first tab. The file is mapped, and only
// entries move: into buckets by their first two bytes, then within each by radix. Every line is
// copied once, straight into a buffer that is written at its place in the output.
#include <array>
#include <atomic>
#include <numeric>
#include <span>
#include <utility>

#include "common.hpp"

namespace {

constexpr std::size_t kBuckets = 1 << 16;
constexpr std::size_t kWriteSize = 256 << 10;

struct Entry {
  std::uint64_t prefix;
  std::uint64_t offset : 40;
  std::uint64_t size : 24;

  [[nodiscard]] std::size_t bucket() const { return prefix >> 48; }
};

struct Share {
  std::span<Entry> entries;
  std::vector<std::size_t> places = std::vector<std::size_t>(kBuckets);
  std::vector<std::size_t> bytes = std::vector<std::size_t>(kBuckets);
};

void find_lines(std::string_view text, std::string_view part, Share& share) {
  auto* const first = allocate<Entry>(part.size());
  Entry* entry = first;
  const char* line = part.data();
  for (const char* window = line; window < part.end(); window += 64) {
    __builtin_prefetch(window + 2048);
    for (std::uint64_t ends = matches(window, '\n'); ends != 0 && line < part.end();
         ends &= ends - 1) {
      const char* const next = window + std::countr_zero(ends) + 1;
      const auto size = static_cast<std::size_t>(next - line);
      const auto key =
          std::min(static_cast<std::size_t>(std::countr_zero(matches(line, '\t'))), size - 1);
      *entry = {__builtin_bswap64(load_first(line, key)),
                static_cast<std::uint64_t>(line - text.data()) & 0xffffffffff, size & 0xffffff};
      ++share.places[entry->bucket()];
      share.bytes[entry++->bucket()] += size;
      line = next;
    }
  }
  share.entries = {first, entry};
}

/// By the next 14 bits, and then by insertion.
void sort_bucket(std::string_view text, std::span<const Entry> from, std::vector<Entry>& to) {
  const auto key_of = [&](const Entry& entry) {
    const std::string_view line = text.substr(entry.offset, entry.size - 1U);
    return line.substr(0, line.find('\t'));
  };
  const auto is_before = [&](const Entry& left, const Entry& right) {
    return left.prefix != right.prefix ? left.prefix < right.prefix : key_of(left) < key_of(right);
  };
  const auto digit = [](const Entry& entry) { return entry.prefix >> 34 & 0x3fff; };
  std::array<std::uint32_t, 1 << 14> places{};
  for (const Entry& entry : from) ++places[digit(entry)];
  const bool is_lumpy = std::ranges::max(places) > 64;
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  to.resize(from.size());
  for (const Entry& entry : from) to[places[digit(entry)]++] = entry;
  if (is_lumpy) return std::stable_sort(to.begin(), to.end(), is_before);
  for (std::size_t index = 1; index < to.size(); ++index) {
    const Entry entry = to[index];
    std::size_t place = index;
    for (; place > 0 && is_before(entry, to[place - 1]); --place) to[place] = to[place - 1];
    to[place] = entry;
  }
}

void write_lines(std::string_view text, std::span<const Entry> entries, char* buffer, int file,
                 std::size_t offset) {
  std::size_t size = 0;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const Entry& ahead = entries[std::min(index + 32, entries.size() - 1)];
    __builtin_prefetch(&text[ahead.offset]);
    __builtin_prefetch(&text[ahead.offset + ahead.size / 2U]);
    __builtin_prefetch(&text[ahead.offset + ahead.size - 1U]);
    std::memcpy(buffer + size, &text[entries[index].offset], entries[index].size);
    size += entries[index].size;
    if (size < kWriteSize && index + 1 < entries.size()) continue;
    write_at(file, {buffer, size}, offset);
    offset += size;
    size = 0;
  }
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 3, "usage: sort IN OUT");
  const std::string_view text = map_file(argv[1]);
  std::vector<Share> shares(thread_count());
  on_each_thread(
      [&](std::size_t thread) { find_lines(text, share_of(text, thread), shares[thread]); });

  std::vector<std::size_t> starts(kBuckets + 1);
  std::vector<std::size_t> offsets(kBuckets + 1);
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket) {
    starts[bucket + 1] = starts[bucket];
    offsets[bucket + 1] = offsets[bucket];
    for (Share& share : shares) {
      starts[bucket + 1] += std::exchange(share.places[bucket], starts[bucket + 1]);
      offsets[bucket + 1] += share.bytes[bucket];
    }
  }
  auto* const entries = allocate<Entry>(starts.back());
  on_each_thread([&](std::size_t thread) {
    Share& share = shares[thread];
    for (const Entry& entry : share.entries) entries[share.places[entry.bucket()]++] = entry;
  });

  const int file = creat(argv[2], 0666);
  fallocate(file, 0, 0, std::ssize(text));
  std::atomic<std::size_t> next = 0;
  on_each_thread([&](std::size_t /*thread*/) {
    char* const buffer = allocate<char>(kWriteSize + (1 << 24));
    std::vector<Entry> sorted;
    for (std::size_t bucket = 0; (bucket = next++) < kBuckets;) {
      if (starts[bucket] == starts[bucket + 1]) continue;
      sort_bucket(text, {entries + starts[bucket], entries + starts[bucket + 1]}, sorted);
      write_lines(text, sorted, buffer, file, offsets[bucket]);
    }
  });
}
