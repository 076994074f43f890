#include "job/console.hpp"

#include <algorithm>
#include <array>

#include "base/log.hpp"
#include "base/system.hpp"
#include "config/keys/job.hpp"
#include "task/counter_names.hpp"

namespace quern {
namespace {

constexpr double kSecondsBetweenLines = 2;
constexpr double kLongIdleSeconds = 5;
/// With this much input, leaving most cores idle costs time whatever the mapper does.
constexpr std::uint64_t kWorthEveryCore = 64 << 20;

bool speaks_hadoop() { return log_style() == LogStyle::kHadoop; }

int percent(double share) { return static_cast<int>(100 * share + 1e-6); }

/// Hadoop's groups and their counters have a fixed order, with users' by name between them.
auto place_of(const Counters::Counter& counter) {
  using namespace counter;
  static constexpr std::array kOrder{
      kFailedMaps,          kFailedReduces,        kLaunchedMaps,      kLaunchedReduces,
      kMapInputRecords,     kMapOutputRecords,     kMapOutputBytes,    kMaterializedBytes,
      kCombineInputRecords, kCombineOutputRecords, kReduceInputGroups, kShuffleBytes,
      kReduceInputRecords,  kReduceOutputRecords,  kSpilledRecords};
  const int group = counter.group == "File System Counters" ? 0
                    : counter.group == kJobGroup            ? 1
                    : counter.group == kFrameworkGroup      ? 2
                    : counter.group == kInputGroup          ? 4
                    : counter.group == kOutputGroup         ? 5
                                                            : 3;
  const auto* const known = std::ranges::find_if(kOrder, [&](const Name& name) {
    return name.name == counter.name && name.group == counter.group;
  });
  return std::tuple(group, std::string_view(counter.group), known, std::string_view(counter.name));
}

}  // namespace

std::string describe_counters(const Counters& counters) {
  std::vector<std::pair<decltype(place_of({})), const Counters::Counter*>> sorted;
  for (const Counters::Counter& counter : counters)
    sorted.emplace_back(place_of(counter), &counter);
  std::ranges::sort(sorted);
  std::string text = formatted("Counters: {}", counters.size());
  const std::string* group = nullptr;
  for (const auto& [place, counter] : sorted) {
    if (group == nullptr || *group != counter->group) text += "\n\t" + printable(counter->group);
    group = &counter->group;
    text += formatted("\n\t\t{}={}", printable(counter->name), counter->value);
  }
  return text;
}

void Console::job_started(const PlannedJob& job, const SideFiles* /*side_files*/) {
  job_ = &job;
  is_quiet_ = keys::kQuiet.get(job.plan.settings);
  if (!is_quiet_) failures_.emplace(job);
  started_ = last_percentages_at_ = steady_seconds();
  input_bytes_ = job.plan.input_bytes;
  if (!is_quiet_ && !job.plan.maps.reason.empty()) note(job.plan.maps.reason);
  for (const std::string& advice : job.plan.maps.advice) warn(advice);
  if (is_quiet_) return;
  if (speaks_hadoop()) {
    note(formatted("Submitted application {}", application_id(job.plan.id)));
  }
  note(formatted("Running job: {}", job.plan.id));
  if (speaks_hadoop()) show_percentages({});
  const auto cores = static_cast<std::size_t>(keys::threads_of(job.plan.settings));
  if (input_bytes_ >= kWorthEveryCore && job.plan.maps.splits.size() <= cores / 2) {
    advise_on_idle_cores();
  }
}

void Console::progressed(JobProgress progress) {
  if (is_quiet_) return;
  const double now = steady_seconds();
  failures_->remind();
  // A mapper can go on long after it has taken all its input.
  if (maps_done_ < job_->plan.maps.splits.size() && now - started_ >= kLongIdleSeconds) {
    advise_on_idle_cores();
  }
  if (has_status_line()) {
    show_status_line(progress, now);
  } else if (now - last_percentages_at_ >= kSecondsBetweenLines) {
    show_percentages(progress);
  }
}

void Console::show_status_line(JobProgress progress, double now) {
  const bool reducing = job_->plan.reducers > 0 && percent(progress.map) == 100;
  if (!reducing || reduces_started_ == 0) reduces_started_ = now;
  const double share = reducing ? progress.reduce : progress.map;
  const double elapsed = now - (reducing ? reduces_started_ : started_);
  std::string line = formatted("{} {:3}%", reducing ? "reduce" : "map", percent(share));
  if (share > 0 && elapsed > 0) {
    const auto bytes = static_cast<double>(reducing ? shuffle_bytes_ : input_bytes_);
    if (bytes > 0) {
      line += formatted("  {}/s", human_bytes(static_cast<std::uint64_t>(share * bytes / elapsed)));
    }
    line += formatted("  {} left", human_duration(elapsed * (1 - share) / share));
  }
  set_status_line(line);
}

void Console::show_percentages(JobProgress progress) {
  std::string line =
      formatted(" map {}% reduce {}%", percent(progress.map), percent(progress.reduce));
  if (line == last_percentages_) return;
  note(line);
  last_percentages_ = std::move(line);
  last_percentages_at_ = steady_seconds();
}

void Console::advise_on_idle_cores() {
  const std::string& setting = job_->plan.maps.setting_for_all_cores;
  if (setting.empty() || std::exchange(advised_, true)) return;
  note(formatted("With {}, some cores are idle; {} would use them all.",
                 counted(job_->plan.maps.splits.size(), "map task"), setting));
}

void Console::attempt_ended(const AttemptReport& report) {
  if (is_quiet_) return;
  failures_->attempt_ended(report);
  if (report.outcome == Outcome::kSucceeded) {
    if (report.id.task.is_map()) ++maps_done_;
    shuffle_bytes_ += static_cast<std::uint64_t>(counter::kMaterializedBytes.in(report.counters));
  }
}

void Console::job_ended(const JobResult& result) {
  if (is_quiet_) return;
  set_status_line("");
  failures_->job_ended(result.error);
  if (result.goes_on) return;
  if (!result.error.empty()) {
    if (speaks_hadoop()) {
      note(formatted("Job {} failed with state {}", job_->plan.id,
                     result.was_killed ? "KILLED" : "FAILED"));
    }
    return;
  }
  const std::string folder =
      job_->plan.prints_output ? "" : keys::kOutputPath.get(job_->plan.settings);
  const Path output = folder.empty() ? Path() : Path(folder);
  // Progress is only sampled, and a log that stopped at its last sample would look unfinished.
  if (!last_percentages_.empty()) show_percentages({1, job_->plan.reducers > 0 ? 1.0 : 0.0});
  if (speaks_hadoop()) {
    note(formatted("Job {} completed successfully", job_->plan.id));
    note(describe_counters(result.counters));
    if (folder.empty()) return;
    note(formatted("Output directory: {}://{}{}", output.scheme(), output.authority(),
                   output.path()));
  } else {
    note(describe_counters(result.counters));
    note(formatted("Done in {}.{}{}", human_duration(steady_seconds() - started_),
                   folder.empty() ? "" : " Output directory: ",
                   folder.empty() ? "" : printable(output.shown())));
  }
}

}  // namespace quern
