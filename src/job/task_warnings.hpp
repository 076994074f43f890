#pragma once

#include <set>
#include <string>

#include "job/job.hpp"

namespace quern {

/// Prints the first few different warnings of a job's attempts.
class TaskWarnings final : public JobObserver {
 public:
  /// `prefix` names the job, in a process that may tell of several.
  explicit TaskWarnings(std::string prefix = "") : prefix_(std::move(prefix)) {}

  void attempt_ended(const AttemptReport& report) override;

 private:
  std::string prefix_;
  std::set<std::string> seen_;
};

}  // namespace quern
