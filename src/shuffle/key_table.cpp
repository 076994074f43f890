#include "shuffle/key_table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

#include "shuffle/stored_record.hpp"

namespace quern {
namespace {

constexpr std::uint64_t kLongKeyMark = std::uint64_t{0xff} << 56;
constexpr std::size_t kLongKeyPage = 64 << 10;
/// A finder takes this many numbers at once, so a batch takes at most one more lot.
constexpr KeyTable::Number kLot = kBatchRecords;

/// The lot that fills a table, and one more for each finder that has yet to see that it is full.
std::size_t last_lots(const KeyTable::Shape& shape) { return (shape.finders + 1) * kLot; }

Memory empty_index(std::size_t slots) { return Memory::zeroed(slots * sizeof(KeyIndex::Slot)); }

std::string_view long_key_at(std::uint64_t address) {
  return stored_record(std::bit_cast<const char*>(address)).key;
}

}  // namespace

KeyTable::KeyTable(Shape shape)
    : shape_(shape), stride_(sizeof(Key) + (shape.value_size + 7) / 8 * 8) {
  const std::size_t keys =
      std::min({shape.keys, kMostKeys, shape.memory / (stride_ + shape.bytes_outside)});
  entries_ =
      Memory::zeroed((1 + std::max(keys, last_lots(shape))) * stride_, Memory::Use::kGrowing);
  index_ = &indexes_.emplace_back(empty_index(std::bit_ceil(2 * last_lots(shape))));
}

std::uint64_t KeyTable::mark_of_long(std::string_view text) {
  return XXH3_64bits(text.data(), text.size()) | kLongKeyMark;
}

KeyTable::Key& KeyTable::key_at(std::size_t number) const {
  return *reinterpret_cast<Key*>(entries_.data() + number * stride_);
}

Record KeyTable::record(std::size_t number) const {
  const char* const value = value_at(number);
  const Key key = key_at(number);
  return {key.high >= kLongKeyMark ? long_key_at(key.low)
                                   : std::string_view(value - sizeof key, (key.high >> 56) - 1),
          {value, shape_.value_size}};
}

KeyTable::Number KeyTable::search(KeyIndex slots, std::string_view text, Key key,
                                  std::size_t& place) const {
  const std::uint32_t hash = hash_of(key);
  const bool is_long = key.high >= kLongKeyMark;
  for (;; ++place) {
    const Number number = slots.probe(hash, place);
    if (number == 0) return 0;
    const Key found = key_at(number);
    if (found.high == key.high &&
        (is_long ? long_key_at(found.low) == text : found.low == key.low)) {
      return number;
    }
  }
}

std::pair<KeyTable::Number, bool> KeyTable::find_or_add(Finder& finder, std::string_view text,
                                                        Key key) {
  // Before the index is chosen, so that it has room for the number.
  if (finder.next_ == finder.end_) give_numbers(finder);
  const KeyIndex slots = index();
  const std::uint32_t hash = hash_of(key);
  std::size_t place = hash;
  for (Number added = 0;;) {
    if (const Number number = search(slots, text, key, place); number != 0) return {number, false};
    if (added == 0) added = add_entry(finder, text, key);
    if (shape_.finders == 1) {
      slots.add_alone(place, hash, added);
      return {added, true};
    }
    if (slots.fill(place, hash, added)) return {added, true};
  }
}

KeyTable::Number KeyTable::add_entry(Finder& finder, std::string_view text, Key key) {
  if (key.high >= kLongKeyMark) {
    const std::size_t size = kLongestRecordHeader + text.size();
    Buffer*& page = finder.long_keys_;
    if (page == nullptr || page->capacity() - page->size() < size) give_page(finder, size);
    char* const copy = page->room(size).data();
    page->advance(static_cast<std::size_t>(store_record({text, {}}, copy) - copy));
    key.low = std::bit_cast<std::uint64_t>(copy);
  }
  Key& own = key_at(finder.next_);
  own.low = key.low;
  // Another thread may be building an index of the entries that are whole.
  std::atomic_ref(own.high).store(key.high, std::memory_order_release);
  return finder.next_++;
}

void KeyTable::give_numbers(Finder& finder) {
  std::unique_lock lock(mutex_);
  index_doubled_.wait(lock, [&] { return !index_is_doubling_ || index_has_room(); });
  const std::size_t slots = slot_count();
  // Probes stay short in a sparse index, and a small one can afford to be sparser.
  const bool is_crowded =
      end() + last_lots(shape_) > slots / (slots < (1U << 20) ? 4 : 2) && slots <= kMostKeys;
  const std::size_t growth = (shape_.finders == 1 ? 1 : 2) * slots * sizeof(KeyIndex::Slot);
  if (is_crowded && !index_is_doubling_ && bytes_in_use() + growth <= shape_.memory) {
    double_index(lock);
  }
  const bool is_last = !index_has_room() || end() + last_lots(shape_) + kLot > capacity();
  finder.next_ = end();
  finder.end_ = end_ += kLot;
  if (is_last || bytes_in_use() > shape_.memory) is_full_ = true;
}

void KeyTable::give_page(Finder& finder, std::size_t size) {
  const std::lock_guard lock(mutex_);
  finder.long_keys_ = &long_keys_.emplace_back(std::max(size, kLongKeyPage));
  long_key_bytes_ += finder.long_keys_->capacity();
  if (bytes_in_use() > shape_.memory) is_full_ = true;
}

/// The other finders go on with the old index for most of the time that this takes.
void KeyTable::double_index(std::unique_lock<std::mutex>& lock) {
  const std::size_t slots = 2 * slot_count();
  if (shape_.finders == 1) indexes_.clear();
  const Memory& larger = indexes_.emplace_back(empty_index(slots));
  const Number early = end();
  index_is_doubling_ = true;
  lock.unlock();
  enter_in(KeyIndex(larger), 1, early);
  lock.lock();
  enter_in(KeyIndex(larger), early, end());
  index_.store(&larger, std::memory_order_release);
  index_is_doubling_ = false;
  index_doubled_.notify_all();
}

/// It may miss a key that another finder adds meanwhile, which later gets a second number.
void KeyTable::enter_in(KeyIndex slots, Number first, Number last) const {
  for (Number number = first; number < last; ++number) {
    Key& key = key_at(number);
    const std::uint64_t high = std::atomic_ref(key.high).load(std::memory_order_acquire);
    if (high == 0) continue;
    const std::uint32_t hash = hash_of({high >= kLongKeyMark ? 0 : key.low, high});
    slots.add_alone(hash, hash, number);
  }
}

std::size_t KeyTable::slot_count() const { return index_.load()->size() / sizeof(KeyIndex::Slot); }

bool KeyTable::index_has_room() const {
  return end() + last_lots(shape_) + kLot <= slot_count() / 4 * 3;
}

std::size_t KeyTable::bytes_in_use() const {
  std::size_t bytes = end() * (stride_ + shape_.bytes_outside) + long_key_bytes_;
  for (const Memory& index : indexes_) bytes += index.size();
  return bytes;
}

}  // namespace quern
