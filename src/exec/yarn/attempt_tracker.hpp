#pragma once

#include <map>
#include <optional>
#include <string>

#include "exec/yarn/cluster_jobs.hpp"
#include "exec/yarn/job_folder.hpp"
#include "job/history/job_history.hpp"

namespace quern::yarn {

/// Tells an observer of each attempt of a job on YARN, once. The outcome comes from the application
/// master, and the details from the report that the attempt left in the JobFolder.
class AttemptTracker {
 public:
  AttemptTracker(const JobPlan& plan, const JobFolder& folder, JobObserver& observer)
      : plan_(plan), folder_(folder), observer_(observer) {}

  /// For an attempt of which the observer has heard from an earlier process.
  void remember(const RecordedAttempt& attempt);
  /// `is_fresh` says that the attempt has only just ended.
  void take(const AttemptEvent& event, bool is_fresh);
  /// Once the job is over, tells of the attempts that left a report but were in no master's events.
  void take_remaining_reports();

  /// The failure of a check, which every other attempt would fail too.
  [[nodiscard]] const std::optional<std::string>& failed_check() const { return failed_check_; }
  /// The last failure of the task that a job's diagnostics blame, if they blame one.
  [[nodiscard]] std::optional<std::string> failure_named_in(std::string_view diagnostics) const;
  /// For a job that has succeeded: the last failure of each task that it went without.
  [[nodiscard]] std::vector<AttemptReport> left_out() const;
  /// The totals of one successful attempt of each task. None unless every task has left a report.
  [[nodiscard]] std::optional<Counters> sum_of_reports() const;

 private:
  void tell(AttemptReport report);

  const JobPlan& plan_;
  const JobFolder& folder_;
  JobObserver& observer_;
  std::map<std::string, Outcome> told_;            ///< By the attempt's name.
  std::map<std::string, AttemptReport> failures_;  ///< Each task's last, by the task's name.
  std::optional<std::string> failed_check_;
};

}  // namespace quern::yarn
