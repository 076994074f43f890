#pragma once

#include <optional>
#include <string>

#include "job/failure_notices.hpp"
#include "job/job.hpp"

namespace quern {

/// Shows a job on standard error: one redrawn line of progress on a terminal, and plain lines
/// otherwise. In LogStyle::kHadoop it says what mrjob and Luigi look for.
class Console final : public JobObserver {
 public:
  void job_started(const PlannedJob& job, const SideFiles* side_files) override;
  void progressed(JobProgress progress) override;
  void attempt_ended(const AttemptReport& report) override;
  void job_ended(const JobResult& result) override;

  /// What is left to print of the error that ended the job.
  [[nodiscard]] std::string unshown_part_of(const std::string& error) const {
    return failures_ ? failures_->unshown_part_of(error) : error;
  }

 private:
  void show_status_line(JobProgress progress, double now);
  void show_percentages(JobProgress progress);
  void advise_on_idle_cores();

  const PlannedJob* job_ = nullptr;
  std::optional<FailureNotices> failures_;
  double started_ = 0;
  double reduces_started_ = 0;
  double last_percentages_at_ = 0;
  std::string last_percentages_;
  std::uint64_t input_bytes_ = 0;
  std::uint64_t shuffle_bytes_ = 0;
  std::size_t maps_done_ = 0;
  bool advised_ = false;
  bool is_quiet_ = false;  ///< Then it shows only warnings.
};

/// In Hadoop's layout, from "Counters: N" on.
std::string describe_counters(const Counters& counters);

}  // namespace quern
