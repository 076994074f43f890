#include "shuffle/repeat_counter.hpp"

#include <array>
#include <limits>

#include "shuffle/sorter.hpp"

namespace quern {
namespace {

/// Once there are this many keys, at least one record in ten must have been a repeat.
constexpr std::size_t kKeysOnTrial = 1 << 15;
constexpr RepeatCount kOnce = 1;

}  // namespace

RepeatCounter::RepeatCounter(const ShuffleRules& rules, std::size_t memory, RecordSink& next)
    : rules_(rules), next_(next), table_(sizeof(RepeatCount), memory) {}

void RepeatCounter::write(RecordSpan records) {
  while (!stands_aside_ && !records.empty()) {
    const RecordSpan batch = records.first(std::min(records.size(), kBatchRecords));
    if (count(batch)) {
      records = records.subspan(batch.size());
    } else {
      pass_on();
      stands_aside_ = true;
    }
  }
  if (!records.empty()) next_.write(records);
}

/// Takes all of the batch or, if counting has stopped being of use, none.
bool RepeatCounter::count(RecordSpan batch) {
  if (batch[0].value.size() > kPrefixBytes) return false;
  if (table_.size() >= kKeysOnTrial && table_.size() > counted_ / 10 * 9) return false;
  if (counted_ == 0) value_ = batch[0].value;
  const std::uint64_t wanted = key_prefix(batch[0].value);
  bool are_alike = batch[0].value == value_;
  std::array<Record, kBatchRecords> ones;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    are_alike &= key_prefix(batch[index].value) == wanted;
    ones[index] = {batch[index].key, {reinterpret_cast<const char*>(&kOnce), sizeof kOnce}};
  }
  if (!are_alike) return false;

  const bool may_overflow = counted_ > std::numeric_limits<RepeatCount>::max() - batch.size();
  if (may_overflow || table_.is_full()) {
    if (table_.size() > counted_ / 2) return false;
    pass_on();
  }
  std::array<FoldStep, kBatchRecords> steps;
  const std::size_t repeats = table_.insert({ones.data(), batch.size()}, steps.data());
  for (const FoldStep& step : std::span(steps).first(repeats)) {
    const RepeatCount total = load_as<RepeatCount>(step.total) + 1;
    std::memcpy(step.total, &total, sizeof total);
  }
  counted_ += batch.size();
  return true;
}

void RepeatCounter::pass_on() {
  if (counted_ == 0) return;
  spared_bytes_.resize(rules_.partitions);
  std::array<Record, kBatchRecords> batch;
  std::array<std::uint32_t, kBatchRecords> partitions{};
  std::array<char, kBatchRecords*(kCountSize + kPrefixBytes)> values;
  std::size_t done = 0;
  for (std::size_t size = 0; (size = table_.read(done, batch).size()) != 0;) {
    const std::span records(batch.data(), size);
    if (rules_.partitions > 1) {
      rules_.partitioner->assign(records, rules_.partitions, partitions.data());
    }
    char* value = values.data();
    for (std::size_t index = 0; index < size; ++index) {
      Record& record = records[index];
      const auto count = load_as<RepeatCount>(record.value.data());
      spared_bytes_[partitions[index]] += (count - 1) * (record.key.size() + value_.size() + 2);
      record.value = count == 1 ? value_ : with_count(value_, count, value);
      value += kCountSize + kPrefixBytes;
    }
    next_.write(records);
  }
  table_.clear();
  counted_ = 0;
}

void RepeatCounter::flush() {
  pass_on();
  stands_aside_ = false;
}

void RepeatCounter::add_spared_bytes(std::vector<std::uint64_t>& totals) const {
  std::ranges::transform(spared_bytes_, totals, totals.begin(), std::plus());
}

}  // namespace quern
