#pragma once

#include <future>
#include <optional>
#include <string>

#include "job/history/history_file.hpp"
#include "job/history/partition_sizes.hpp"
#include "job/job.hpp"

namespace quern {

/// Keeps a job's record, and warns of skew. The job counts as having begun when this was made.
class HistoryWriter final : public JobObserver {
 public:
  HistoryWriter();

  void job_started(const PlannedJob& job, const SideFiles* side_files) override;
  void progressed(JobProgress progress) override;
  void attempt_ended(const AttemptReport& report) override;
  void job_ended(const JobResult& result) override;

  /// Once a task has failed the job: a line with the command that runs it again. Otherwise empty.
  [[nodiscard]] const std::string& replay_advice() const { return replay_advice_; }

 private:
  void open(const PlannedJob& job, const SideFiles* side_files);
  void flush_now_and_then();
  void warn_of_skew() const;
  void advise_replay(const std::string& error);

  double started_;
  double cpu_before_;
  double flushed_at_ = 0;
  const PlannedJob* job_ = nullptr;
  bool is_local_ = false;
  std::optional<HistoryFile> file_;
  PartitionSizes partitions_;
  std::string replay_advice_;
  std::shared_future<void> opened_;  ///< The record is begun while the first tasks start.
};

}  // namespace quern
