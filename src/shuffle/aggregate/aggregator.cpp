#include "shuffle/aggregate/aggregator.hpp"

#include <algorithm>
#include <vector>

namespace quern {
namespace {

/// Up to this size a table stays in the CPU cache, and costs too little to judge.
constexpr std::size_t kTrialBytes = 4 << 20;
/// With more than this share of records distinct, look-ups cost more than they save. The bar is low
/// while the table has room, since repeats may yet come.
constexpr double kMostDistinct = 0.97;
constexpr double kMostDistinctWhenFull = 0.7;
/// After a table has been given up, this many times its records go past before the next is tried.
constexpr std::uint64_t kBypassFactor = 64;
constexpr std::uint64_t kShortestBypass = 1 << 18;
/// A full table is judged anew each time that it has missed a record for this many of its keys.
constexpr std::uint64_t kKeysPerMissJudged = 8;

double share(std::uint64_t part, std::uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

void Aggregator::write(RecordSpan records, Combiner& combiner) {
  for_each_batch(records, [&](RecordSpan batch) {
    if (table_ && !can_take(batch)) is_worthwhile(true) ? flush(combiner) : give_up(combiner);
    if (records_to_bypass_ == 0) return aggregate(batch, combiner);
    records_to_bypass_ -= std::min<std::uint64_t>(records_to_bypass_, batch.size());
    next_.write(batch);
  });
}

void Aggregator::aggregate(RecordSpan batch, Combiner& combiner) {
  if (!table_) table_ = make_table(aggregation_, types_, memory_);
  std::uint64_t& records = table_->keys().is_full() ? while_full_.records : records_in_table_;
  records += batch.size();
  const RecordSpan rest = table_->has_room_for(batch) ? table_->add(batch, combiner) : batch;
  if (const RecordSpan missed = table_->take_missed(); !missed.empty()) {
    while_full_.missed += missed.size();
    next_.write(missed);
  }
  if (rest.empty()) {
    if (!is_worthwhile(false)) give_up(combiner);
    return;
  }
  const std::vector<Record> declined(rest.begin(), rest.end());
  if (aggregation_.table == Aggregation::Table::kTotals) {
    // A combiner that cannot fold two values into one can still be given all of them.
    flush(combiner);
    aggregation_.table = Aggregation::Table::kLists;
  } else {
    aggregation_.is_exhaustive ? flush(combiner) : give_up(combiner);
  }
  next_.write(declined);
}

/// A full table is kept while it misses a smaller share of records than a new one would pass on,
/// judging by how fast this one filled.
bool Aggregator::can_take(RecordSpan batch) {
  const KeyTable& keys = table_->keys();
  if (!table_->has_room_for(batch)) return false;
  if (!keys.is_full()) return true;
  if (!aggregation_.keeps_full_table || !is_worthwhile(true)) return false;
  if (while_full_.missed <= keys.size() / kKeysPerMissJudged) return true;
  const auto [records, missed] = std::exchange(while_full_, {});
  return share(missed, records) < share(keys.size(), records_in_table_);
}

bool Aggregator::is_worthwhile(bool is_full) const {
  const KeyTable& keys = table_->keys();
  if (aggregation_.is_exhaustive || (!is_full && keys.bytes() < kTrialBytes)) return true;
  return share(keys.size(), records_in_table_) <= (is_full ? kMostDistinctWhenFull : kMostDistinct);
}

void Aggregator::give_up(Combiner& combiner) {
  records_to_bypass_ = std::max(kBypassFactor * records_in_table_, kShortestBypass);
  flush(combiner);
}

void Aggregator::flush(Combiner& combiner) {
  if (table_ && table_->keys().size() > 0) table_->drain(combiner, next_);
  table_.reset();
  records_in_table_ = 0;
  while_full_ = {};
}

}  // namespace quern
