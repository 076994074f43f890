#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/job.hpp"

namespace quern {

/// Which tasks are done, what they counted, and whether one that failed gets another attempt.
class Ledger {
 public:
  explicit Ledger(const PlannedJob& job);

  [[nodiscard]] AttemptId next_attempt(TaskId task) const { return {task, entry(task).attempts}; }
  /// Whether the task has succeeded, or has failed for good in a job that goes on without it.
  [[nodiscard]] bool is_done(TaskId task) const {
    return entry(task).succeeded || entry(task).is_left_out;
  }

  void note_start(AttemptId id);
  void note_end(const AttemptReport& report);
  /// A C++ job's tasks share a process, so only the peak of the whole is known.
  void note_worker_memory(std::uint64_t peak);
  /// The maps' output has been lost, so they must run again.
  void forget_maps();

  /// Why the job has failed, if it has.
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }
  [[nodiscard]] std::vector<AttemptId> successes() const;
  [[nodiscard]] Counters counters() const;
  /// The last attempt of each task that the job goes on without.
  [[nodiscard]] const std::vector<AttemptReport>& left_out() const { return left_out_; }

  /// What another process needs in order to carry on: everything but the counters.
  void write(WireWriter& to) const { to.put(maps_, reduces_); }
  void read(WireReader& from) { from.fill(maps_, reduces_); }

 private:
  struct Entry {
    std::uint32_t attempts = 0;
    std::uint32_t failures = 0;
    std::optional<std::uint32_t> succeeded;
    std::string last_failure;
    bool is_left_out = false;
    QUERN_FIELDS(attempts, failures, succeeded, last_failure, is_left_out)
  };

  struct Phase {
    std::vector<Entry> tasks;
    std::uint32_t most_failures;
    bool stops_at_repeat;       ///< Whether a task gets no more attempts once it fails alike twice.
    std::uint64_t spare_tasks;  ///< How many more the job may go on without.
    Counters counters;
    QUERN_FIELDS(tasks, most_failures, stops_at_repeat, spare_tasks)
  };

  [[nodiscard]] const Entry& entry(TaskId task) const {
    return (task.is_map() ? maps_ : reduces_).tasks.at(task.number);
  }
  Phase& phase_of(TaskId task) { return task.is_map() ? maps_ : reduces_; }

  const PlannedJob& job_;
  Phase maps_;
  Phase reduces_;
  Counters job_counters_;
  std::vector<AttemptReport> left_out_;
  std::optional<std::string> failure_;
};

}  // namespace quern
