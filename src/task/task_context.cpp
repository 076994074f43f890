#include "task/task_context.hpp"

#include <algorithm>
#include <ctime>

#include "base/exception_text.hpp"
#include "config/checks.hpp"
#include "config/keys/job.hpp"
#include "task/counter_names.hpp"
#include "task/stray_output.hpp"

namespace quern {
namespace {

double seconds_on(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

}  // namespace

const Configuration& TaskContext::conf() {
  if (conf_) return *conf_;
  Configuration conf = spec_.plan.settings;
  const std::string job_id = keys::kJobId.get(conf);
  keys::kTaskId.set(conf, spec_.id.task.name(job_id));
  keys::kAttemptId.set(conf, spec_.id.name(job_id));
  keys::kTaskIsMap.set(conf, spec_.id.task.is_map());
  keys::kTaskPartition.set(conf, spec_.id.task.number);
  keys::kTaskOutputFolder.set(conf, spec_.output_folder.uri());
  if (spec_.split != nullptr && !spec_.split->ranges.empty()) {
    const FileRange& first = spec_.split->ranges.front();
    // No one name is true of a split of several files.
    if (std::ranges::all_of(spec_.split->ranges,
                            [&](const FileRange& range) { return range.path == first.path; })) {
      keys::kMapInputFile.set(conf, first.path);
      keys::kMapInputStart.set(conf, first.start);
      keys::kMapInputLength.set(conf, spec_.split->length());
    }
  }
  if (spec_.side_files != nullptr) folder().add_task_settings(conf);
  return conf_.emplace(std::move(conf));
}

const TaskFolder& TaskContext::folder() {
  if (!folder_) {
    folder_ =
        spec_.side_files->make_task_folder(spec_.id.name(keys::kJobId.get(spec_.plan.settings)));
  }
  return *folder_;
}

void TaskContext::start_over() {
  report.counters = stage_counts = {};
  report.status.clear();
  report.warnings.clear();
  log.clear();
  stage_state.reset();
  left_last_batch = false;
}

void TaskContext::drop_folder() {
  folder_.reset();
  conf_.reset();
}

void TaskContext::count_groups(std::uint64_t groups) {
  if (!spec_.id.task.is_map()) counter::kReduceInputGroups.add(stage_counts, groups);
}

bool TaskContext::attempt(const std::function<void()>& body) {
  if (report.started == 0) report.started = seconds_on(CLOCK_REALTIME);
  const double cpu_before = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  const auto fail_with = [&](std::string_view cause) {
    report.outcome = Outcome::kFailed;
    report.error = cause;
  };
  try {
    body();
    // A C++ job's tasks run in their process's working folder.
    if (conf_)
      check_no_stray_output(folder_ ? folder_->working_folder() : ".", spec_.output_folder, *conf_);
  } catch (const Interrupted&) {
    report.outcome = Outcome::kKilled;
  } catch (const CheckFailure& error) {
    fail_with(error.what());
    report.ends_job = true;
  } catch (const std::bad_alloc&) {
    fail_with("out of memory (std::bad_alloc); try a lower quern.memory or quern.threads");
  } catch (...) {
    fail_with(describe_current_exception("the task"));
  }
  if (report.outcome != Outcome::kSucceeded) stage_state.reset();
  report.engine_cpu_seconds += seconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
  report.ended = seconds_on(CLOCK_REALTIME);
  report.standard_error = log.text();
  if (report.outcome != Outcome::kSucceeded) return false;
  for (const auto& [group, name, value] : stage_counts) report.counters.at(group, name) = value;
  report.counters.at(counter::kCpuMilliseconds.group, counter::kCpuMilliseconds.name) =
      static_cast<std::int64_t>(1000 * (report.engine_cpu_seconds + report.command_cpu_seconds));
  return true;
}

}  // namespace quern
