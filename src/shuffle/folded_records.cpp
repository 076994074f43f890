#include "shuffle/folded_records.hpp"

#include "shuffle/sorter.hpp"

namespace quern {

RecordSpan FoldedRecords::next() {
  if (has_ended_) return {};
  do {
    if (!groups_.empty()) keep_only_the_last();
    const RecordSpan batch = source_.next();
    has_ended_ = batch.empty();
    if (has_ended_) return groups_;
    fold_in(batch);
  } while (groups_.size() == 1);
  return RecordSpan(groups_).first(groups_.size() - 1);
}

void FoldedRecords::keep_only_the_last() {
  const Record last = groups_.back();
  if (last.key.data() != first_key_.data()) {
    first_key_.clear();
    first_key_.append(last.key);
  }
  totals_.erase_front(totals_.size() - last.value.size());
  groups_.assign(1, {first_key_.view(), totals_.view()});
}

void FoldedRecords::fold_in(RecordSpan batch) {
  const std::size_t size = batch[0].value.size();
  totals_.room(batch.size() * size);
  if (!groups_.empty()) groups_[0].value = totals_.view();
  steps_.clear();
  for (const Record& record : batch) {
    char* const next_total = totals_.data() + totals_.size();
    if (!groups_.empty() && are_equal_keys(record.key, groups_.back().key)) {
      steps_.push_back({next_total - size, &record});
    } else {
      groups_.push_back({record.key, {next_total, put_bytes(record.value, next_total)}});
      totals_.advance(size);
    }
  }
  fold_->apply(steps_);
}

}  // namespace quern
