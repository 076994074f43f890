#pragma once

#include <atomic>
#include <cstdint>

#include "base/buffer.hpp"

namespace quern {

/// A view of the slots that lead from a KeyTable's hashes to its numbers. They are probed in a row.
/// One that is filled never changes, and whoever reads it also sees the entry that it names.
class KeyIndex {
 public:
  /// A number, 0 if there is none, and above it eight bits of its key's hash.
  using Slot = std::uint32_t;
  static constexpr Slot kNumberBits = (1U << 24) - 1;

  /// `memory` holds a power of two of slots.
  explicit KeyIndex(const Memory& memory)
      : slots_(memory.as<Slot>()), mask_(memory.size() / sizeof(Slot) - 1) {}

  void prefetch(std::uint32_t hash) const { __builtin_prefetch(slots_ + (hash & mask_)); }

  /// The first number from `place` on that may have this hash, or 0. Moves `place` to its slot.
  std::uint32_t probe(std::uint32_t hash, std::size_t& place) const {
    Slot slot = at(place).load(std::memory_order_acquire);
    if ((slot ^ hash) > kNumberBits) [[unlikely]] {
      while ((slot ^ hash) > kNumberBits && slot != 0) {
        slot = at(++place).load(std::memory_order_acquire);
      }
    }
    return slot & kNumberBits;
  }

  /// False if another thread has filled the slot first.
  [[nodiscard]] bool fill(std::size_t place, std::uint32_t hash, std::uint32_t number) const {
    Slot empty = 0;
    return at(place).compare_exchange_strong(empty, (hash & ~kNumberBits) | number,
                                             std::memory_order_release, std::memory_order_relaxed);
  }

  /// For an index that no other thread can see.
  void add_alone(std::size_t place, std::uint32_t hash, std::uint32_t number) const {
    while (slots_[place & mask_] != 0) ++place;
    slots_[place & mask_] = (hash & ~kNumberBits) | number;
  }

 private:
  [[nodiscard]] std::atomic_ref<Slot> at(std::size_t place) const {
    return std::atomic_ref(slots_[place & mask_]);
  }

  Slot* slots_;
  std::size_t mask_;
};

}  // namespace quern
