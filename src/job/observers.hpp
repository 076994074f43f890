#pragma once

#include <vector>

#include "job/job.hpp"

namespace quern {

/// Passes every event to several observers.
class Observers final : public JobObserver {
 public:
  explicit Observers(std::vector<JobObserver*> all) : all_(std::move(all)) {}

  [[nodiscard]] bool has_started() const { return has_started_; }

  void job_started(const PlannedJob& job, const SideFiles* side_files) override {
    has_started_ = true;
    for (JobObserver* each : all_) each->job_started(job, side_files);
  }
  void progressed(JobProgress progress) override {
    for (JobObserver* each : all_) each->progressed(progress);
  }
  void attempt_started(AttemptId id) override {
    for (JobObserver* each : all_) each->attempt_started(id);
  }
  void attempt_ended(const AttemptReport& report) override {
    for (JobObserver* each : all_) each->attempt_ended(report);
  }
  void job_ended(const JobResult& result) override {
    for (JobObserver* each : all_) each->job_ended(result);
  }

 private:
  std::vector<JobObserver*> all_;
  bool has_started_ = false;
};

}  // namespace quern
