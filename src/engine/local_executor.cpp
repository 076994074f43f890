#include "engine/local_executor.hpp"

#include <memory>
#include <utility>

#include "base/reaper.hpp"
#include "commit/committer.hpp"
#include "exec/process/worker_driver.hpp"
#include "exec/threads/scheduler.hpp"
#include "job/left_out.hpp"

namespace quern {
namespace {

std::size_t tasks_with_users_code(const JobPlan& plan) {
  const bool has_classes = !plan.executable.empty();
  return (has_classes || plan.maps_start_commands() ? plan.maps.splits.size() : 0) +
         (has_classes || !plan.reducer.command.empty() ? plan.reducers : 0);
}

class LocalExecutor final : public Executor {
 public:
  /// The reaper starts up while the job is planned and its side files are staged.
  explicit LocalExecutor(const JobPlan& plan)
      : reaper_(plan.executable.empty() ? Reaper::shared() : std::make_shared<Reaper>()) {}

  Counters run(PlannedJob& job, JobObserver& observer) override {
    job.plan.spec.launch_folder = job.file_systems.qualify_as_local(Path(".")).path();
    side_files_ = stage_side_files(job.plan.settings, job.file_systems, job.plan.id);
    job.kind.check_here(job.plan, *side_files_);
    Ledger ledger(job);
    observer.job_started(job, side_files_.get());
    // Either way, no process that a task left may touch the output afterwards.
    if (!job.plan.executable.empty()) {
      run_tasks_in_worker(job, *side_files_, ledger, observer, reaper_);
    } else {
      run_tasks_here(job, side_files_.get(), ledger, observer);
      reaper_.reset();
    }
    if (tasks_with_users_code(job.plan) > 1) side_files_->check_unchanged();
    const std::vector<AttemptId> attempts = attempts_to_commit(job, ledger);
    if (!job.kind.has_output_folder()) return ledger.counters();
    commit_attempts(job.file_systems.of(job.plan.work_folder), job.plan.work_folder, job.plan.id,
                    attempts);
    return ledger.counters();
  }

 private:
  std::unique_ptr<SideFiles> side_files_;
  std::shared_ptr<Reaper> reaper_;
};

}  // namespace

std::unique_ptr<Executor> make_local_executor(const JobPlan& plan) {
  return std::make_unique<LocalExecutor>(plan);
}

}  // namespace quern
