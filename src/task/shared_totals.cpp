#include "task/shared_totals.hpp"

#include "base/parallel.hpp"
#include "task/counter_names.hpp"

namespace quern {
namespace {

/// Fewer keys than this are not worth a thread and a run of their own.
constexpr std::size_t kKeysPerPart = 32 << 10;
constexpr std::size_t kSmallTotals = 2 << 20;

/// A thread's totals have a place for every thread's keys. Where threads meet different keys most
/// of those stay empty, so they may be no larger than is cheap beside the thread's input.
std::size_t most_shared_keys(const SharedTotals::Resources& resources) {
  return std::max(resources.input_bytes / resources.threads / 2, kSmallTotals) /
         IntegerTotals::kBytesPerKey;
}

}  // namespace

SharedTotals::SharedTotals(const Program& program, RunStore& store, const Resources& resources)
    : keys_({.memory = resources.memory,
             .bytes_outside = resources.threads * IntegerTotals::kBytesPerKey,
             .keys = most_shared_keys(resources),
             .finders = resources.threads}),
      program_(program),
      store_(store),
      resources_(resources),
      tasks_left_(resources.tasks) {}

std::unique_ptr<IntegerTotals> SharedTotals::start_totals() {
  return std::make_unique<IntegerTotals>(*program_.fold.in_any_order, keys_);
}

std::vector<Run> SharedTotals::hand_in(std::size_t tasks, std::unique_ptr<IntegerTotals> totals,
                                       TaskContext& last) {
  const std::lock_guard lock(mutex_);
  if (tasks < tasks_left_) {
    if (totals) handed_in_.push_back(std::move(totals));
    tasks_left_ -= tasks;
    return {};
  }
  std::vector<const IntegerTotals*> all;
  if (totals) all.push_back(totals.get());
  for (const auto& earlier : handed_in_) all.push_back(earlier.get());
  return all.empty() ? std::vector<Run>() : make_runs(all, last);
}

std::vector<Run> SharedTotals::make_runs(std::span<const IntegerTotals* const> totals,
                                         TaskContext& context) {
  const std::size_t groups = (keys_.end() - 1) / IntegerTotals::kGroup + 1;
  const std::size_t parts = std::min(keys_.end() / kKeysPerPart + 1, resources_.threads);
  std::vector<Run> runs;
  Counters& counters = context.report.counters;
  std::mutex results_mutex;
  parallel_for(parts, static_cast<int>(parts), [&](std::size_t part) {
    Collector collector(program_.shuffle, store_, resources_.collector);
    IntegerTotals::Space space;
    std::uint64_t records = 0;
    for (std::size_t group = groups * part / parts; group < groups * (part + 1) / parts; ++group) {
      context.pulse.beat();
      const RecordSpan batch = IntegerTotals::combine(totals, group, space);
      collector.write(batch);
      records += batch.size();
    }
    std::vector<Run> made = collector.take_runs();
    const std::lock_guard lock(results_mutex);
    counter::kCombineOutputRecords.add(counters, records);
    counter::kSpilledRecords.add(counters, collector.spilled_records());
    for (Run& run : made) {
      counter::kMaterializedBytes.add(counters, run.length());
      runs.push_back(std::move(run));
    }
  });
  return runs;
}

}  // namespace quern
