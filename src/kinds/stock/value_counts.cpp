#include "kinds/stock/value_counts.hpp"

namespace quern {
namespace {

struct Total {
  const ValueCounts::Use& use;
  ExactSum count = 0;

  void start(std::string_view /*value*/) { count = 0; }
  void add(std::string_view /*value*/, std::string_view part) {
    count += load_as<ExactSum>(part.data());
  }
  void finish(std::string_view value) const { use(value, count); }
};

}  // namespace

void ValueCounts::add(std::string_view value, std::int64_t count) {
  constexpr std::size_t kEntryOverhead = 112;  // About what a node of the map takes from the heap.
  auto entry = counts_.lower_bound(value);
  if (entry == counts_.end() || entry->first != value) {
    entry = counts_.emplace_hint(entry, value, 0);
    used_ += kEntryOverhead + value.size();
  }
  entry->second += count;
  if (used_ > memory_ / 2) spill();
}

void ValueCounts::spill() {
  if (!spilled_) {
    spilled_.emplace(rules_, context_.spec().plan.settings, 0, 0);
    writer_ = spilled_->open_writer(memory_ / 2);
  }
  RecordBatcher batcher(*writer_);
  for (const auto& [value, count] : counts_) {
    batcher.add(value, {reinterpret_cast<const char*>(&count), sizeof count});
  }
  batcher.flush();
  counts_.clear();
  used_ = 0;
}

void ValueCounts::drain(const Use& use) {
  if (!spilled_) {
    for (const auto& [value, count] : counts_) use(value, count);
    counts_.clear();
    used_ = 0;
    return;
  }
  spill();
  spilled_->commit(*std::exchange(writer_, nullptr), 0);
  Total total{use};
  reduce_groups(*spilled_->open_reader(0, memory_ / 2, 1, context_.heartbeat, nullptr), total);
  spilled_.reset();
}

}  // namespace quern
