#pragma once

#include <future>
#include <optional>
#include <string>

#include "job/history/history_file.hpp"
#include "job/history/partition_sizes.hpp"
#include "job/job.hpp"

namespace quern {

/// Keeps a job's record, warns of skew, and throws JobKilled when `quern kill` asks for that.
class HistoryWriter final : public JobObserver {
 public:
  /// The job counts as having begun when this was made.
  HistoryWriter();
  /// Goes on with the record of a job that its client has left, in place of job_started. `file` is
  /// from HistoryStore::reopen, and `plan` must outlive this.
  HistoryWriter(const JobPlan& plan, const JobHistory& job, const HistoryStore& store,
                Descriptor file);

  void job_started(const PlannedJob& job, const SideFiles* side_files) override;
  void progressed(JobProgress progress) override;
  void attempt_ended(const AttemptReport& report) override;
  void job_ended(const JobResult& result) override;

  /// Warns if one reducer had far more than its share. Call it only once the job has succeeded.
  void warn_of_skew() const;
  /// Once a task has failed the job: a line with the command that runs it again. Otherwise empty.
  [[nodiscard]] const std::string& replay_advice() const { return replay_advice_; }

 private:
  void open(const PlannedJob& job, const SideFiles* side_files);
  void flush_now_and_then();

  double started_;
  std::optional<double> cpu_before_;  ///< None unless this process is the job's client.
  double flushed_at_ = 0;
  const JobPlan* plan_ = nullptr;
  JobProgress recorded_progress_;
  std::optional<HistoryFile> file_;
  PartitionSizes partitions_;
  std::string replay_advice_;
  std::shared_future<void> opened_;  ///< The record is begun while the first tasks start.
};

}  // namespace quern
