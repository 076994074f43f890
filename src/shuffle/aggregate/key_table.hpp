#pragma once

#include <array>
#include <deque>

#include "base/bytes.hpp"
#include "record/record.hpp"

namespace quern {

/// One thread's hash table from keys to values of one size. Entries lie side by side in the order
/// of their arrival, so that common keys share cache lines, and hold keys of up to 15 bytes
/// themselves. A small index finds them, and the CPU cache misses of a batch overlap.
class KeyTable {
 public:
  KeyTable(std::size_t value_size, std::size_t memory);

  [[nodiscard]] std::size_t size() const { return end_ - 1; }
  [[nodiscard]] std::size_t bytes() const {
    return end_ * stride_ + index_.size() + long_key_bytes_;
  }
  /// Whether it has no room for another batch of new keys. An empty table always has.
  [[nodiscard]] bool is_full() const;

  /// Calls `found(record, value)` for each record whose key is in the table. For any other, it adds
  /// the key and calls `added(record, value)`, unless the table was full before this batch. The
  /// batch must have at most kBatchRecords.
  void find(RecordSpan batch, auto found, auto added);
  /// The records of the last batch for whose keys there was no room. They are given only once.
  RecordSpan take_missed() { return {missed_.data(), std::exchange(missed_count_, 0)}; }
  [[nodiscard]] std::size_t missed_count() const { return missed_count_; }

  /// Skips `done` entries, fills `space` with the next keys and values, and adds their number to
  /// `done`. Returns none at the end.
  std::span<Record> read(std::size_t& done, std::span<Record> space) const;
  void prefetch(std::size_t done) const { __builtin_prefetch(entry(done + 1)); }

 private:
  /// An entry's place. Entry 0 has zeros, and so matches no key.
  using Number = std::uint32_t;
  /// A slot of the index holds a number, 0 if it is empty, and above that 8 bits of the key's hash.
  using Slot = std::uint32_t;
  static constexpr Slot kNumberBits = (1U << 24) - 1;
  static constexpr std::size_t kLongestShortKey = 15;

  /// A short key: its bytes, zeros, and last its length plus one. A long key: the address of its
  /// copy, and its hash with a last byte of 0xff.
  struct Key {
    std::uint64_t low;
    std::uint64_t high;
  };

  static Key key_of(std::string_view text);
  static std::uint64_t mark_of_long(std::string_view text);
  static std::uint32_t hash_of(Key key);

  [[nodiscard]] char* entry(std::size_t number) const { return entries_.data() + number * stride_; }
  [[nodiscard]] std::size_t slot_count() const { return index_.size() / sizeof(Slot); }

  /// The first number from `place` on that may have this hash, or 0. Moves `place` to its slot.
  static Number probe(std::span<const Slot> slots, std::uint32_t hash, std::size_t& place);
  /// The key's value, and whether the key is new. The value is null for a key that may not be
  /// added.
  std::pair<char*, bool> find_or_add(std::string_view text, Key key, bool may_add);
  std::uint64_t keep_long_key(std::string_view text);
  void grow_index_if_crowded();

  std::size_t value_size_;
  std::size_t stride_;
  std::size_t memory_;
  Memory entries_;
  Memory index_;
  Number end_ = 1;
  std::deque<Buffer> long_keys_;
  std::size_t long_key_bytes_ = 0;
  std::array<Record, kBatchRecords> missed_;
  std::size_t missed_count_ = 0;
};

inline KeyTable::Key KeyTable::key_of(std::string_view text) {
  static constexpr auto kMasks = [] {
    std::array<Key, kLongestShortKey + 1> masks{};
    for (std::size_t size = 1; size < masks.size(); ++size) {
      masks[size] = masks[size - 1];
      (size <= 8 ? masks[size].low : masks[size].high) |= std::uint64_t{0xff} << (size - 1) % 8 * 8;
    }
    return masks;
  }();
  if (text.size() > kLongestShortKey) [[unlikely]] {
    return {0, mark_of_long(text)};
  }
  const auto bytes = load_as<Key>(text.data());
  const Key mask = kMasks[text.size()];
  return {bytes.low & mask.low, (bytes.high & mask.high) | std::uint64_t{text.size() + 1} << 56};
}

inline std::uint32_t KeyTable::hash_of(Key key) {
  const std::uint64_t mixed = key.low * 0x9e3779b97f4a7c15 ^ key.high;
  const std::uint64_t product = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
  return static_cast<std::uint32_t>(product >> 32);
}

inline KeyTable::Number KeyTable::probe(std::span<const Slot> slots, std::uint32_t hash,
                                        std::size_t& place) {
  const std::size_t mask = slots.size() - 1;
  Slot slot = slots[place & mask];
  if ((slot ^ hash) > kNumberBits) [[unlikely]] {
    while ((slot ^ hash) > kNumberBits && slot != 0) slot = slots[++place & mask];
  }
  return slot & kNumberBits;
}

void KeyTable::find(RecordSpan batch, auto found, auto added) {
  const std::span<const Slot> slots(index_.as<Slot>(), slot_count());
  std::array<Key, kBatchRecords> keys;
  std::array<std::uint32_t, kBatchRecords> hashes;
  for (std::size_t at = 0; at < batch.size(); ++at) {
    keys[at] = key_of(batch[at].key);
    hashes[at] = hash_of(keys[at]);
    __builtin_prefetch(&slots[hashes[at] & (slots.size() - 1)]);
  }
  char* const entries = entries_.data();
  const std::size_t stride = stride_;
  std::array<char*, kBatchRecords> likely;
  for (std::size_t at = 0; at < batch.size(); ++at) {
    std::size_t place = hashes[at];
    likely[at] = entries + probe(slots, hashes[at], place) * stride;
    __builtin_prefetch(likely[at]);
    __builtin_prefetch(likely[at] + stride - 1);
  }
  const bool may_add = !is_full();
  for (std::size_t at = 0; at < batch.size(); ++at) {
    const auto key = load_as<Key>(likely[at]);
    if (((key.low ^ keys[at].low) | (key.high ^ keys[at].high)) == 0) [[likely]] {
      found(batch[at], likely[at] + sizeof(Key));
    } else {
      const auto [value, is_new] = find_or_add(batch[at].key, keys[at], may_add);
      if (value == nullptr) {
        missed_[missed_count_++] = batch[at];
      } else {
        is_new ? added(batch[at], value) : found(batch[at], value);
      }
    }
  }
  grow_index_if_crowded();
}

}  // namespace quern
