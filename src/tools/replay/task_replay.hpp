#pragma once

#include <memory>

#include "job/history/job_history.hpp"
#include "job/ledger.hpp"
#include "tools/altered_job.hpp"

namespace quern {

/// The task that failed the job, or else the last that failed at all. Throws if none did.
TaskId failed_task_of(const JobHistory& record);

/// One task of a recorded job, ready to run on this machine as often as is wanted. It reads its
/// input and side files from where the job did, as they are now, and its output is thrown away.
class TaskReplay {
 public:
  /// `plan` is what adopt_recorded_setup gave.
  TaskReplay(const JobHistory& record, TaskId task, JobPlan plan);

  [[nodiscard]] TaskId task() const { return attempt_.task; }
  [[nodiscard]] bool needs_worker() const { return !plan_.executable.empty(); }
  [[nodiscard]] const PlannedJob& job() const { return job_; }
  [[nodiscard]] const SideFiles& side_files() const { return *side_files_; }
  /// For temporary files. It goes when this object does.
  [[nodiscard]] const TaskFolder& scratch() const { return *scratch_; }

  /// A ledger in which only this task remains, with the maps that it needs if it is a reducer.
  [[nodiscard]] Ledger fresh_ledger() const;

  /// Runs one attempt. `alter` does not reach a worker.
  AttemptReport run(const AlteredJob::Alteration& alter = {});

 private:
  void restore_splits(const JobHistory& record);

  JobPlan plan_;
  FileSystems file_systems_;
  std::unique_ptr<JobKind> java_kind_;  ///< Null unless the task needs a JVM.
  PlannedJob job_;
  AttemptId attempt_;
  std::unique_ptr<SideFiles> side_files_;
  std::unique_ptr<TaskFolder> scratch_;
};

}  // namespace quern
