#include "shuffle/pre_aggregator.hpp"

#include <array>

#include "shuffle/fold_trial.hpp"

namespace quern {
namespace {

/// The share of distinct keys at which a full table has been of no use.
constexpr double kUselessWhenFull = 0.7;
/// After a failed trial, this many times its records go past before the next.
constexpr std::uint64_t kBypassFactor = 64;

}  // namespace

PreAggregator::PreAggregator(RecordTypes types, std::optional<std::size_t> folded_size,
                             std::size_t memory, Collector::Combine combine, RecordSink& next)
    : types_(types),
      memory_(memory),
      combine_(std::move(combine)),
      next_(next),
      table_(folded_size.value_or(0), memory) {
  if (!folded_size) start_gathering();
}

void PreAggregator::start_gathering() {
  table_ = FoldTable(ValueLists::kListSize, memory_ / 2);
  lists_.emplace(memory_ / 2);
}

bool PreAggregator::has_room_for(RecordSpan batch) {
  return (!lists_ || lists_->has_room_for(batch)) && !table_.is_full();
}

void PreAggregator::write(RecordSpan records, Fold* fold) {
  while (!records.empty()) {
    const RecordSpan batch = records.first(std::min(records.size(), kBatchRecords));
    records = records.subspan(batch.size());
    if (records_to_bypass_ == 0 && !has_room_for(batch)) {
      if (static_cast<double>(table_.size()) >
          kUselessWhenFull * static_cast<double>(records_in_table_)) {
        step_aside();
      } else {
        flush();
      }
    }
    if (records_to_bypass_ == 0 && has_room_for(batch)) {
      insert(batch, fold);
    } else {
      records_to_bypass_ -= std::min<std::uint64_t>(records_to_bypass_, batch.size());
      next_.write(batch);
    }
  }
}

void PreAggregator::insert(RecordSpan batch, Fold* fold) {
  std::array<FoldStep, kBatchRecords> steps;
  const std::size_t count = table_.insert(lists_ ? lists_->keep(batch) : batch, steps.data());
  const std::size_t folded = (lists_ ? *lists_ : *fold).apply({steps.data(), count});
  records_in_table_ += batch.size();
  if (!lists_) traffic_.in += batch.size() - (count - folded);
  if (folded < count) {
    flush();
    start_gathering();
    for (std::size_t step = folded; step < count; ++step) next_.write({steps[step].record, 1});
  } else if (fails_trial(table_.size(), records_in_table_)) {
    step_aside();
  }
}

void PreAggregator::step_aside() {
  records_to_bypass_ = kBypassFactor * records_in_table_;
  flush();
}

void PreAggregator::flush() {
  if (table_.size() == 0) return;
  if (lists_) {
    ValueLists::Groups groups(table_, *lists_, types_);
    combine_(groups, next_);
    lists_->clear();
  } else {
    traffic_.out += table_.size();
    std::array<Record, kBatchRecords> space;
    std::size_t done = 0;
    for (RecordSpan totals; !(totals = table_.read(done, space)).empty();) next_.write(totals);
  }
  records_in_table_ = 0;
  table_.clear();
}

}  // namespace quern
