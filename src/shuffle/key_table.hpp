#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/bytes.hpp"
#include "format/record.hpp"
#include "shuffle/key_index.hpp"

namespace quern {

/// A hash table that gives keys small numbers, from 1. Its entries lie side by side in the order of
/// their arrival, so that common keys share cache lines, and hold keys of up to 15 bytes
/// themselves. A small index finds them, and the cache misses of a batch overlap.
///
/// Threads may share one, each with a Finder, and take no lock to find or add a key. They can then
/// give one key two numbers. A single Finder never does, and skips no number.
class KeyTable {
 public:
  using Number = std::uint32_t;

  struct Shape {
    std::size_t memory;
    std::size_t value_size = 0;     ///< Of the room beside each key.
    std::size_t bytes_outside = 0;  ///< What is kept elsewhere for each, out of the same memory.
    std::size_t keys = kMostKeys;
    std::size_t finders = 1;
  };

  /// One thread's way into a table.
  class Finder {
   public:
    explicit Finder(KeyTable& table) : table_(table) {}

    /// For each of at most kBatchRecords in turn, calls `found(record, number, value)` or, if it
    /// has added the key, `added` with the same. The table must not be full.
    void find(RecordSpan batch, auto found, auto added);

   private:
    friend KeyTable;

    KeyTable& table_;
    Number next_ = 0;  ///< From here to `end_`, the numbers are this finder's to give.
    Number end_ = 0;
    Buffer* long_keys_ = nullptr;
  };

  explicit KeyTable(Shape shape);

  [[nodiscard]] bool is_full() const { return is_full_.load(std::memory_order_relaxed); }
  /// Every number so far is below this. Not all of those have a key.
  [[nodiscard]] Number end() const { return end_.load(std::memory_order_relaxed); }
  /// Every number ever is below this.
  [[nodiscard]] std::size_t capacity() const { return entries_.size() / stride_; }

  [[nodiscard]] Record record(std::size_t number) const;

  /// As Finder::find, but it adds nothing: it calls `missing(record)` instead.
  void find_known(RecordSpan batch, auto found, auto missing) const;

 private:
  /// With more, the bits of a hash that choose a slot would be those that the slot holds.
  static constexpr std::size_t kMostKeys = 1U << 23;
  static constexpr std::size_t kLongestShortKey = 15;

  /// A short key: its bytes, zeros, and last its length plus one. A long key: the address of its
  /// copy, and its hash with a last byte of 0xff. Entry 0 has zeros, and so matches no key.
  struct Key {
    std::uint64_t low;
    std::uint64_t high;
  };

  static Key key_of(std::string_view text);
  static std::uint64_t mark_of_long(std::string_view text);
  static std::uint32_t hash_of(Key key);
  [[nodiscard]] Key& key_at(std::size_t number) const;
  [[nodiscard]] char* value_at(std::size_t number) const {
    return entries_.data() + number * stride_ + sizeof(Key);
  }
  [[nodiscard]] KeyIndex index() const { return KeyIndex(*index_.load(std::memory_order_acquire)); }

  /// Calls `found` for each record that the first likely entry matches, and for the others
  /// `unsure(record, key, is_any_likely)`.
  void find_likely(RecordSpan batch, auto found, auto unsure) const;
  /// The key's number if it has one from `place` on. Otherwise 0, and `place` is an empty slot.
  Number search(KeyIndex slots, std::string_view text, Key key, std::size_t& place) const;
  /// The key's number, and whether it is new.
  std::pair<Number, bool> find_or_add(Finder& finder, std::string_view text, Key key);
  Number add_entry(Finder& finder, std::string_view text, Key key);
  void give_numbers(Finder& finder);
  void give_page(Finder& finder, std::size_t size);
  void double_index(std::unique_lock<std::mutex>& lock);
  void enter_in(KeyIndex slots, Number first, Number last) const;
  [[nodiscard]] std::size_t slot_count() const;
  [[nodiscard]] bool index_has_room() const;
  [[nodiscard]] std::size_t bytes_in_use() const;

  Shape shape_;
  std::size_t stride_;
  Memory entries_;
  std::atomic<const Memory*> index_;
  std::atomic<bool> is_full_ = false;

  /// What follows changes as the table grows, so it stays off the lines that every batch reads.
  alignas(64) std::mutex mutex_;
  std::condition_variable index_doubled_;
  bool index_is_doubling_ = false;
  std::atomic<Number> end_ = 1;
  std::deque<Memory> indexes_;  ///< Other finders may still be reading the earlier ones.
  std::deque<Buffer> long_keys_;
  std::size_t long_key_bytes_ = 0;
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

void KeyTable::find_likely(RecordSpan batch, auto found, auto unsure) const {
  const KeyIndex slots = index();
  std::array<Key, kBatchRecords> keys;
  std::array<std::uint32_t, kBatchRecords> hashes;
  for (std::size_t at = 0; at < batch.size(); ++at) {
    keys[at] = key_of(batch[at].key);
    hashes[at] = hash_of(keys[at]);
    slots.prefetch(hashes[at]);
  }

  char* const entries = entries_.data();
  const std::size_t stride = stride_;
  std::array<Number, kBatchRecords> likely;
  for (std::size_t at = 0; at < batch.size(); ++at) {
    std::size_t place = hashes[at];
    likely[at] = slots.probe(hashes[at], place);
    __builtin_prefetch(entries + likely[at] * stride);
    // Only an entry with a value can reach into a second cache line.
    if (stride != sizeof(Key)) __builtin_prefetch(entries + likely[at] * stride + stride - 1);
  }

  for (std::size_t at = 0; at < batch.size(); ++at) {
    char* const entry = entries + likely[at] * stride;
    const auto key = load_as<Key>(entry);
    if (((key.low ^ keys[at].low) | (key.high ^ keys[at].high)) == 0) [[likely]] {
      found(batch[at], likely[at], entry + sizeof(Key));
    } else {
      unsure(batch[at], keys[at], likely[at] != 0);
    }
  }
}

void KeyTable::find_known(RecordSpan batch, auto found, auto missing) const {
  find_likely(batch, found, [&](const Record& record, Key key, bool is_any_likely) {
    std::size_t place = hash_of(key);
    const Number number = is_any_likely ? search(index(), record.key, key, place) : 0;
    number == 0 ? missing(record) : found(record, number, value_at(number));
  });
}

void KeyTable::Finder::find(RecordSpan batch, auto found, auto added) {
  table_.find_likely(batch, found, [&](const Record& record, Key key, bool) {
    const auto [number, is_new] = table_.find_or_add(*this, record.key, key);
    char* const value = table_.value_at(number);
    is_new ? added(record, number, value) : found(record, number, value);
  });
}

}  // namespace quern
