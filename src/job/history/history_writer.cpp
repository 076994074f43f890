#include "job/history/history_writer.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>

#include "base/log.hpp"
#include "base/system.hpp"

namespace quern {
namespace {

constexpr double kSecondsBetweenFlushes = 0.1;
constexpr double kLeastRecordedProgress = 0.01;
constexpr std::size_t kInputsDrawn = 6;
constexpr std::size_t kSkewedKeysNamed = 3;

double own_cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

std::vector<RecordedInput> largest_inputs(const PlannedJob& job) {
  std::map<std::string_view, std::uint64_t> lengths;
  for (const InputSplit& split : job.plan.maps.splits) {
    for (const FileRange& range : split.ranges) {
      lengths[range.path] = std::max(lengths[range.path], range.start + range.length);
    }
  }
  std::vector<std::pair<std::string_view, std::uint64_t>> files(lengths.begin(), lengths.end());
  std::ranges::stable_sort(files, std::greater(), [](const auto& file) { return file.second; });
  files.resize(std::min(files.size(), kInputsDrawn));
  std::vector<RecordedInput> inputs;
  for (const auto& [name, length] : files) {
    // A Java format may read a file system that the engine does not know.
    const Path path(name);
    const auto status = job.file_systems.pinned(std::string(name)) || path.is_local()
                            ? job.file_systems.of(path).status(path)
                            : std::nullopt;
    inputs.push_back({std::string(name), length, status ? status->block_size : 0});
  }
  return inputs;
}

}  // namespace

HistoryWriter::HistoryWriter() : started_(epoch_seconds()), cpu_before_(own_cpu_seconds()) {}

HistoryWriter::HistoryWriter(const JobPlan& plan, const JobHistory& job, const HistoryStore& store,
                             Descriptor file)
    : started_(static_cast<double>(job.started_ms) / 1000),
      plan_(&plan),
      recorded_progress_(job.progress),
      file_(std::in_place, plan, store, std::move(file)),
      opened_(std::async(std::launch::deferred, [] {})) {
  for (const RecordedAttempt& attempt : job.attempts) partitions_.add(attempt);
}

void HistoryWriter::job_started(const PlannedJob& job, const SideFiles* side_files) {
  plan_ = &job.plan;
  opened_ = std::async(std::launch::async, [&job, side_files, this] { open(job, side_files); });
  if (job.cluster) opened_.get();  // The record must exist before the client can leave.
}

void HistoryWriter::open(const PlannedJob& job, const SideFiles* side_files) {
  file_.emplace(job.plan, static_cast<std::int64_t>(1000 * started_));
  if (!file_->is_kept()) return;
  file_->add_plan({.maps = job.plan.maps.splits.size(),
                   .reduces = job.plan.reducers,
                   .input_bytes = job.plan.input_bytes,
                   .reason = job.plan.maps.reason,
                   .executable = job.plan.executable,
                   .largest_inputs = largest_inputs(job)},
                  job.plan.maps.splits);
  if (job.cluster) file_->add_cluster(*job.cluster);
  if (side_files != nullptr) {
    for (const StagedFile& staged : side_files->staged()) {
      file_->add_side_file({staged.file.link, staged.file.source.path.shown(),
                            std::string(name_of(staged.visibility)), staged.size, staged.reused});
    }
  }
  file_->flush();
  flushed_at_ = steady_seconds();
}

void HistoryWriter::flush_now_and_then() {
  opened_.get();
  if (steady_seconds() - flushed_at_ < kSecondsBetweenFlushes) return;
  flushed_at_ = steady_seconds();
  file_->flush();
}

void HistoryWriter::progressed(JobProgress progress) {
  opened_.get();
  if (file_->take_kill_request())
    throw JobKilled(formatted("{} was killed by 'quern kill'", plan_->id));
  if (std::max(std::abs(progress.map - recorded_progress_.map),
               std::abs(progress.reduce - recorded_progress_.reduce)) >= kLeastRecordedProgress) {
    file_->add_progress(recorded_progress_ = progress);
  }
  flush_now_and_then();
}

void HistoryWriter::attempt_ended(const AttemptReport& report) {
  const TaskId task = report.id.task;
  const bool has_start = report.started > 0;
  RecordedAttempt attempt{.task = task,
                          .number = report.id.number,
                          .outcome = report.outcome,
                          .start = std::max(report.started - started_, 0.0),
                          .end = std::max(report.ended - (has_start ? started_ : 0), 0.0),
                          .command_cpu_seconds = report.command_cpu_seconds,
                          .engine_cpu_seconds = report.engine_cpu_seconds,
                          .counters = report.counters,
                          .heavy_keys = report.heavy_keys,
                          .standard_error = report.standard_error,
                          .error = report.error,
                          .node = report.node,
                          .is_measured = report.is_measured,
                          .has_start = has_start};
  partitions_.add(attempt);
  opened_.get();
  if (!file_->is_kept()) return;
  if (report.outcome == Outcome::kFailed && task.is_map())
    attempt.split = plan_->maps.splits.at(task.number);
  file_->add_attempt(std::move(attempt));
  flush_now_and_then();
}

void HistoryWriter::job_ended(const JobResult& result) {
  const Outcome outcome = result.error.empty() ? Outcome::kSucceeded
                          : result.was_killed  ? Outcome::kKilled
                                               : Outcome::kFailed;
  opened_.get();
  if (result.goes_on) return file_->flush();
  file_->finish({.outcome = outcome,
                 .seconds = result.ended.value_or(epoch_seconds()) - started_,
                 .client_cpu_seconds = cpu_before_ ? own_cpu_seconds() - *cpu_before_ : 0,
                 .error = result.error,
                 .counters = result.counters,
                 .is_known = result.is_known});
  const std::string command = replay_command(plan_->id, plan_->settings, result.error);
  if (!file_->is_kept() || command.empty()) return;
  replay_advice_ = plan_->spec.has_piped_input
                       ? "\n  A pipe is not kept. To replay the task, first run the job on a file."
                       : "\n  To run it again: " + command;
}

void HistoryWriter::warn_of_skew() const {
  const auto reducer = partitions_.overloaded();
  if (!reducer || partitions_.reducers() != plan_->reducers) return;
  std::vector<std::string> keys;
  for (const auto& [heavy, its_reducer] : partitions_.heaviest_keys()) {
    if (its_reducer != *reducer || keys.size() == kSkewedKeysNamed) continue;
    keys.push_back(formatted("{} ({})", in_quotes(heavy.key), with_commas(heavy.records)));
  }
  const bool is_client = cpu_before_.has_value();  // Any other process may tell of several jobs.
  warn(formatted("skew{}: {}.{}{}\n  {}", is_client ? "" : " in " + plan_->id,
                 partitions_.describe_skew(*reducer), keys.empty() ? "" : "\n  Its heaviest keys: ",
                 joined(keys, ", "), partitions_.advise_on_skew(*reducer)));
}

}  // namespace quern
