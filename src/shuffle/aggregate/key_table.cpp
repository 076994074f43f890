#include "shuffle/aggregate/key_table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>

#include "shuffle/run/stored_record.hpp"

namespace quern {
namespace {

/// With more, the bits of a hash that choose a slot would be those that the slot holds.
constexpr std::size_t kMostKeys = 1U << 23;
constexpr std::uint64_t kLongKeyMark = std::uint64_t{0xff} << 56;
constexpr std::size_t kLongKeyPage = 64 << 10;

std::string_view long_key_at(std::uint64_t address) {
  return stored_record(std::bit_cast<const char*>(address)).key;
}

}  // namespace

KeyTable::KeyTable(std::size_t value_size, std::size_t memory)
    : value_size_(value_size),
      stride_(sizeof(Key) + (value_size + 7) / 8 * 8),
      memory_(memory),
      entries_(
          Memory::zeroed((1 + std::clamp(memory / stride_, kBatchRecords, kMostKeys)) * stride_,
                         Memory::Use::kGrowing)),
      index_(Memory::zeroed(4 * kBatchRecords * sizeof(Slot))) {}

bool KeyTable::is_full() const {
  const std::size_t end = end_ + kBatchRecords;
  return size() > 0 &&
         (bytes() > memory_ || end * stride_ > entries_.size() || end > slot_count() / 4 * 3);
}

std::uint64_t KeyTable::mark_of_long(std::string_view text) {
  return XXH3_64bits(text.data(), text.size()) | kLongKeyMark;
}

std::span<Record> KeyTable::read(std::size_t& done, std::span<Record> space) const {
  space = space.first(std::min(space.size(), size() - done));
  for (Record& record : space) {
    const char* const at = entry(++done);
    const auto key = load_as<Key>(at);
    record = {key.high >= kLongKeyMark ? long_key_at(key.low)
                                       : std::string_view(at, (key.high >> 56) - 1),
              {at + sizeof key, value_size_}};
  }
  return space;
}

std::pair<char*, bool> KeyTable::find_or_add(std::string_view text, Key key, bool may_add) {
  const std::span slots(index_.as<Slot>(), slot_count());
  const std::uint32_t hash = hash_of(key);
  const bool is_long = key.high >= kLongKeyMark;
  std::size_t place = hash;
  for (; const Number number = probe(slots, hash, place); ++place) {
    const auto other = load_as<Key>(entry(number));
    if (other.high == key.high &&
        (is_long ? long_key_at(other.low) == text : other.low == key.low)) {
      return {entry(number) + sizeof key, false};
    }
  }
  if (!may_add) return {nullptr, true};
  if (is_long) key.low = keep_long_key(text);
  std::memcpy(entry(end_), &key, sizeof key);
  slots[place & (slots.size() - 1)] = (hash & ~kNumberBits) | end_;
  return {entry(end_++) + sizeof key, true};
}

std::uint64_t KeyTable::keep_long_key(std::string_view text) {
  const std::size_t size = kLongestRecordHeader + text.size();
  if (long_keys_.empty() || long_keys_.back().capacity() - long_keys_.back().size() < size) {
    long_key_bytes_ += long_keys_.emplace_back(std::max(size, kLongKeyPage)).capacity();
  }
  Buffer& page = long_keys_.back();
  char* const copy = page.room(size).data();
  page.advance(static_cast<std::size_t>(store_record({text, {}}, copy) - copy));
  return std::bit_cast<std::uint64_t>(copy);
}

void KeyTable::grow_index_if_crowded() {
  // Probes stay short in a sparse index, and one that fits the CPU cache can afford to be sparser.
  constexpr std::size_t kSlotsForCpuCache = 1 << 20;
  const std::size_t count = slot_count();
  const bool is_crowded = end_ + kBatchRecords > count / (count < kSlotsForCpuCache ? 4 : 2);
  if (!is_crowded || count > kMostKeys || bytes() + index_.size() > memory_) return;
  index_ = {};
  index_ = Memory::zeroed(2 * count * sizeof(Slot));
  Slot* const slots = index_.as<Slot>();
  const std::size_t mask = 2 * count - 1;
  for (Number number = 1; number < end_; ++number) {
    const auto key = load_as<Key>(entry(number));
    const std::uint32_t hash = hash_of({key.high >= kLongKeyMark ? 0 : key.low, key.high});
    std::size_t place = hash;
    while (slots[place & mask] != 0) ++place;
    slots[place & mask] = (hash & ~kNumberBits) | number;
  }
}

}  // namespace quern
