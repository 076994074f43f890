#include "shuffle/integer_totals.hpp"

#include <functional>

#include "shuffle/fold_trial.hpp"

namespace quern {
namespace {

constexpr std::size_t kRecordsPerReview = 1 << 17;

/// Arithmetic on 64 bits gives the low bits that a narrower type would, signed or not.
template <class Function, std::uint64_t kIdentityBits>
struct WideOperation {
  static constexpr std::uint64_t kIdentity = kIdentityBits;

  /// `total` and the result are xored with the identity.
  static std::uint64_t apply(std::uint64_t total, std::uint64_t value) {
    return Function()(total ^ kIdentity, value) ^ kIdentity;
  }
};

/// Calls `use` with the fold's WideOperation and an unsigned number of its size.
void with_types_of(IntegerFold fold, auto use) {
  const auto with_bits = [&](auto operation) {
    if (fold.size == 8) return use(operation, std::uint64_t{});
    if (fold.size == 4) return use(operation, std::uint32_t{});
    if (fold.size == 2) return use(operation, std::uint16_t{});
    use(operation, std::uint8_t{});
  };
  switch (fold.operation) {
    case IntegerFold::kPlus:
      return with_bits(WideOperation<std::plus<>, 0>());
    case IntegerFold::kMultiplies:
      return with_bits(WideOperation<std::multiplies<>, 1>());
    case IntegerFold::kAnd:
      return with_bits(WideOperation<std::bit_and<>, ~std::uint64_t{0}>());
    case IntegerFold::kOr:
      return with_bits(WideOperation<std::bit_or<>, 0>());
    case IntegerFold::kXor:
      return with_bits(WideOperation<std::bit_xor<>, 0>());
  }
}

/// What store_ordered flips.
std::uint64_t flipped_bit(IntegerFold fold) {
  return fold.is_signed ? std::uint64_t{1} << (8 * fold.size - 1) : 0;
}

}  // namespace

IntegerTotals::IntegerTotals(IntegerFold fold, KeyTable& keys)
    : fold_(fold),
      keys_(keys),
      finder_(keys),
      totals_(Memory::zeroed((keys.capacity() + kGroup) * kBytesPerKey, Memory::Use::kGrowing)),
      cancelled_(Memory::zeroed((keys.capacity() + kGroup) / 8)) {}

RecordSpan IntegerTotals::add(RecordSpan batch) {
  if (stands_aside_) return batch;
  if (keys_.is_full()) return add_known(batch);
  add_all(batch);
  return {};
}

void IntegerTotals::add_all(RecordSpan batch) {
  std::array<KeyTable::Number, kBatchRecords> numbers;
  KeyTable::Number* next = numbers.data();
  const auto note = [&, totals = totals_.as<std::uint64_t>()](const Record&,
                                                              KeyTable::Number number, char*) {
    __builtin_prefetch(totals + number);
    *next++ = number;
  };
  finder_.find(batch, note, [&](const Record& record, KeyTable::Number number, char* value) {
    ++new_keys_;
    note(record, number, value);
  });
  fold_in(batch, numbers.data());
  records_ += batch.size();
  stands_aside_ = fails_trial(new_keys_, records_);
}

RecordSpan IntegerTotals::add_known(RecordSpan batch) {
  std::array<KeyTable::Number, kBatchRecords> numbers;
  KeyTable::Number* next = numbers.data();
  std::size_t missed = 0;
  keys_.find_known(
      batch,
      [&, totals = totals_.as<std::uint64_t>()](const Record&, KeyTable::Number number, char*) {
        __builtin_prefetch(totals + number);
        *next++ = number;
      },
      [&](const Record& record) {
        *next++ = 0;
        missed_[missed++] = record;
      });
  fold_in(batch, numbers.data());
  missed_lately_ += missed;
  sought_lately_ += batch.size();
  if (sought_lately_ >= kRecordsPerReview) {
    stands_aside_ = missed_lately_ > sought_lately_ / 4 * 3;
    sought_lately_ = missed_lately_ = 0;
  }
  return {missed_.data(), missed};
}

void IntegerTotals::fold_in(RecordSpan batch, const KeyTable::Number* numbers) {
  auto* const totals = totals_.as<std::uint64_t>();
  const std::uint64_t flipped = flipped_bit(fold_);
  with_types_of(fold_, [=, this]<class Operation, class Bits>(Operation, Bits) {
    for (std::size_t at = 0; at < batch.size(); ++at) {
      const std::size_t number = numbers[at];
      const std::uint64_t value = load_big_endian<Bits>(batch[at].value.data()) ^ flipped;
      totals[number] = Operation::apply(totals[number], value);
      if (totals[number] == 0) [[unlikely]] {
        cancelled_.as<std::uint64_t>()[number / kGroup] |= std::uint64_t{1} << number % kGroup;
      }
    }
  });
}

RecordSpan IntegerTotals::combine(std::span<const IntegerTotals* const> parts, std::size_t group,
                                  Space& space) {
  const IntegerTotals& first = *parts.front();
  std::size_t count = 0;
  with_types_of(first.fold_, [&]<class Operation, class Bits>(Operation, Bits) {
    std::array<std::uint64_t, kGroup> totals{};
    std::array<std::uint64_t, kGroup> any{};
    std::uint64_t cancelled = 0;
    for (const IntegerTotals* part : parts) {
      const std::uint64_t* const own = part->totals_.as<std::uint64_t>() + group * kGroup;
      for (std::size_t at = 0; at < kGroup; ++at) {
        totals[at] = Operation::apply(totals[at], own[at] ^ Operation::kIdentity);
        any[at] |= own[at];
      }
      cancelled |= part->cancelled_.as<std::uint64_t>()[group];
    }
    for (std::size_t at = group == 0 ? 1 : 0; at < kGroup; ++at) {
      if (any[at] == 0 && (cancelled >> at & 1) == 0) continue;
      char* const value = space.values.data() + at * sizeof(Bits);
      store_big_endian(
          static_cast<Bits>(totals[at] ^ Operation::kIdentity ^ flipped_bit(first.fold_)), value);
      space.records[count++] = {first.keys_.record(group * kGroup + at).key, {value, sizeof(Bits)}};
    }
  });
  return {space.records.data(), count};
}

}  // namespace quern
