#pragma once

#include <exception>
#include <optional>

#include "exec/yarn/attempt_tracker.hpp"

namespace quern::yarn {

/// A job of Quern's that has been submitted, by this process or by an earlier one.
class Application {
 public:
  /// `earlier` is the job's record, if another process has begun it.
  Application(HadoopClient& client, FileSystems& file_systems, const JobPlan& plan,
              JobFolder folder, JobObserver& observer, const JobHistory& earlier = {});

  /// Reports on the job until it ends. Throws JobLost if the cluster cannot be reached. Any other
  /// exception, as at Ctrl-C or a failed check, is a reason for the caller to `stop` the job.
  void wait_for_end();
  /// Kills the job and throws `reason`. Returns the counters if the job had already succeeded.
  Counters stop(const std::exception_ptr& reason);
  /// Cleans up after a job that is over, and returns its counters. If the job did not succeed, this
  /// throws `reason_to_stop`, or else the cluster's reason.
  Counters conclude(const std::exception_ptr& reason_to_stop = nullptr);

  /// Tells the observer what has happened since the last look, and says whether the job is over.
  bool look();
  /// For a job that is over.
  JobResult result();
  /// Removes all that a job which is over has left on the cluster, but for any finished output.
  void clean_up();

 private:
  /// As `look`, but reports only attempts. An observer that wants the job stopped throws from
  /// `progressed`, which must not happen again while the job is being killed.
  bool take_news();
  void kill_and_wait();
  [[nodiscard]] std::string why_it_failed() const;

  HadoopClient& client_;
  FileSystems& file_systems_;
  const JobPlan& plan_;
  JobFolder folder_;
  JobObserver& observer_;
  AttemptTracker attempts_;
  JobNews news_;
  JobProgress progress_;
  bool has_looked_ = false;
};

}  // namespace quern::yarn
