#include "split/job_splits.hpp"

#include <algorithm>

#include "config/keys/job.hpp"
#include "config/keys/split.hpp"
#include "split/advice.hpp"
#include "split/planner.hpp"
#include "split/summary.hpp"
#include "split/task_count.hpp"

namespace quern {
namespace {

void add_splits_with_hosts(const planning::Layout& layout, const planning::Cutter& cutter,
                           std::vector<InputSplit>& splits) {
  for_each_split(layout, cutter, [&](const planning::PlacedSplit& placed) {
    InputSplit& split = splits.emplace_back();
    split.ranges.push_back({placed.file->path, placed.start, placed.length});
    for (const planning::TextId host : placed.hosts) split.hosts.emplace_back(layout.text(host));
  });
}

void add_splits_without_hosts(const planning::Cutter& cutter, std::vector<InputSplit>& splits) {
  for (const planning::LayoutFile& file : cutter.files()) {
    const planning::FileCut cut = cutter.cut(file);
    for (std::uint64_t index = 0; index < cut.count; ++index) {
      splits.push_back({.ranges = {{file.path, index * cut.size, cut.length_of(index)}}});
    }
  }
}

std::string setting_for_all_cores(const planning::Cutter& cutter, const Configuration& conf) {
  const auto cores = static_cast<std::uint64_t>(keys::threads_of(conf));
  if (cutter.count() >= cores) return "";
  return cutter.settings().as_options(nearest_task_count(cutter, cores).changes);
}

}  // namespace

JobSplits plan_job_splits(const std::vector<FileStatus>& files, const SplitRules& rules,
                          const Configuration& conf, FileSystems& file_systems) {
  using namespace planning;
  SplitSettings settings = read_job_split_settings(conf, {.api = rules.api});
  settings.format_splits = rules.splittable;
  settings.format_min_size = rules.least_size;

  const bool on_yarn = runs_on_yarn(conf);
  const Layout layout = on_yarn ? locate_blocks(files, file_systems) : layout_without_blocks(files);
  const Cutter cutter(layout.files(), settings);
  JobSplits plan;
  plan.splits.reserve(cutter.checked_count());
  plan.reason = reason_for(cutter);
  plan.advice = advice_on(cutter, conf);
  if (on_yarn) {
    add_splits_with_hosts(layout, cutter, plan.splits);
  } else {
    add_splits_without_hosts(cutter, plan.splits);
    plan.setting_for_all_cores = setting_for_all_cores(cutter, conf);
  }
  return plan;
}

void put_in_task_order(std::vector<InputSplit>& splits, const Configuration& conf) {
  const auto most_hosts = static_cast<std::size_t>(keys::kMaxSplitLocations.get_within(conf, 0));
  std::vector<std::pair<std::uint64_t, std::size_t>> by_length;
  by_length.reserve(splits.size());
  for (InputSplit& split : splits) {
    split.order = by_length.size();
    if (split.hosts.size() > most_hosts) split.hosts.resize(most_hosts);
    by_length.emplace_back(~split.length(), by_length.size());
  }
  std::ranges::sort(by_length);
  std::vector<InputSplit> sorted;
  sorted.reserve(splits.size());
  for (const auto& entry : by_length) sorted.push_back(std::move(splits[entry.second]));
  splits = std::move(sorted);
}

}  // namespace quern
