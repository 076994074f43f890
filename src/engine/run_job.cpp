#include "engine/run_job.hpp"

#include <random>

#include "base/error.hpp"
#include "base/inherited_state.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "commit/committer.hpp"
#include "config/checks.hpp"
#include "config/keys/history.hpp"
#include "config/keys/job.hpp"
#include "config/resources.hpp"
#include "engine/local_executor.hpp"
#include "engine/pipes.hpp"
#include "engine/sampling.hpp"
#include "exec/yarn/yarn_executor.hpp"
#include "job/console.hpp"
#include "job/history/history_writer.hpp"
#include "job/observers.hpp"
#include "job/setting_checks.hpp"
#include "job/task_warnings.hpp"
#include "side_files/launch_folder.hpp"
#include "task/bad_records.hpp"
#include "task/remote_files.hpp"
#include "task/several_inputs.hpp"

namespace quern {
namespace {

/// In the form that Hadoop's clients parse. Ids sort by time.
std::string new_job_id() {
  return formatted("job_{:.0f}_{:04}", 1e6 * epoch_seconds(), std::random_device()() % 9999 + 1);
}

std::unique_ptr<Executor> choose_executor(const JobPlan& plan) {
  tasks_run_in_launch_folder(plan.settings);  // Throws if a job on YARN asks for that.
  const std::string framework = keys::kFramework.get(plan.settings);
  if (framework == "local") {
    if (plan.background)
      warn("-background has no effect on a local job; use the shell's & and nohup");
    return make_local_executor(plan);
  }
  if (framework == "yarn") return yarn::make_executor(plan.settings);
  fail("{} is {}, but must be local or yarn", keys::kFramework.name, in_quotes(framework));
}

Path output_folder_of(const Configuration& conf, FileSystems& file_systems) {
  const std::string name = keys::kOutputPath.get(conf);
  if (name.empty()) fail("the job has no output folder");
  return file_systems.qualify(Path(name));
}

void plan_job(const PlannedJob& job) {
  JobPlan& plan = job.plan;
  plan_splits(job.kind, plan, job.file_systems);
  keys::kUserName.set(plan.settings, user_name());
  plan_stages_and_check(job);
}

JobResult result_of(const std::exception& error) {
  return {.error = error.what(),
          .was_killed = interrupt_signal() != 0 ||
                        dynamic_cast<const Interrupted*>(&error) != nullptr ||
                        dynamic_cast<const JobKilled*>(&error) != nullptr,
          .goes_on = dynamic_cast<const JobLost*>(&error) != nullptr};
}

Counters plan_run_and_commit(JobPlan& plan, const JobKind& kind, Observers& observers) {
  Configuration& conf = plan.settings;
  const std::unique_ptr<Executor> executor = choose_executor(plan);
  FileSystems file_systems(conf, executor->opener());
  PlannedJob job{kind, file_systems, plan};
  Pipes pipes(plan, file_systems);
  pipes.redirect_output();
  std::unique_ptr<Committer> output;
  if (kind.has_output_folder()) {
    const Path folder = output_folder_of(conf, file_systems);
    output = make_committer(file_systems, folder, conf);
    keys::kOutputPath.set(conf, folder.uri());
  }
  pipes.save_inputs();
  if (plan.spec.total_order) find_cut_points(job);
  if (plan.id.empty()) plan.id = new_job_id();
  plan_job(job);

  if (output) plan.work_folder = output->start(plan);
  job.output = output.get();
  JobResult result;
  try {
    kind.set_up(plan, file_systems);
    result.counters = executor->run(job, observers);
    result.goes_on = job.cluster && plan.background;
    if (!job.cluster) {
      throw_if_interrupted();
      check_skipped_records(plan, result.counters);
      kind.commit(plan, file_systems);
      if (output) output->commit_job(kind.marks_success());
    }
  } catch (const std::exception& error) {
    if (observers.has_started()) observers.job_ended(result_of(error));
    throw;
  }
  observers.job_ended(result);
  pipes.print_output();
  return std::move(result.counters);
}

Counters run_observed(JobPlan& plan, const JobKind& kind, Observers observers) {
  reserve_standard_descriptors();
  const InterruptScope interrupts;
  Counters counters;
  try {
    run_with_owner_access([&] { counters = plan_run_and_commit(plan, kind, observers); });
  } catch (const Error&) {
    throw_if_interrupted();  // A signal can also show as the failure of a call that it cut short.
    throw;
  }
  return counters;
}

}  // namespace

void plan_stages_and_check(const PlannedJob& job) {
  const Pipeline pipeline = build_pipeline(job.kind, job.plan, job.file_systems);
  plan_stages(pipeline, job.plan);
  add_transfer_memory(job.plan, job.file_systems);
  job.kind.check(job.plan);
  // If the job goes on anyway, the tasks give the warnings.
  if (Checks(job.plan.settings).stop_the_job()) pipeline.input->check_early(job.plan.maps.splits);
  budget_of(job.plan.settings);  // Any bad value is better found now than in a task.
}

Counters run_job(JobPlan plan, const JobKind& kind, JobObserver* also) {
  check_settings(without_settings_of_inputs(kind.settings_to_check(plan)));
  // The record is opened only after the job has started, which is too late to refuse a value.
  static_cast<void>(keys::kJobsKept.get_within(plan.settings, 0));
  Console console;
  HistoryWriter history_writer;
  TaskWarnings warnings;
  // The record comes first, so that a command which the console names finds what it needs.
  std::vector<JobObserver*> observers{&history_writer, &warnings, &console};
  if (also != nullptr) observers.push_back(also);
  try {
    Counters counters = run_observed(plan, kind, Observers(std::move(observers)));
    history_writer.warn_of_skew();
    return counters;
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    const std::string text = console.unshown_part_of(error.what()) + history_writer.replay_advice();
    if (text == error.what()) throw;
    throw Error(text);
  }
}

Counters run_internal_job(JobPlan plan, const JobKind& kind) {
  return run_observed(plan, kind, Observers(std::vector<JobObserver*>()));
}

}  // namespace quern
