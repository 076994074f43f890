#include "job/ledger.hpp"

#include "config/keys/job.hpp"
#include "task/bad_records.hpp"
#include "task/counter_names.hpp"

namespace quern {
namespace {

/// Two failures are the same if their causes and the last lines of their logs are.
std::string failure_signature(const AttemptReport& report) {
  const std::string_view log = end_of_log(report.standard_error);
  return formatted("{}\n{}", report.error, log.substr(log.rfind('\n') + 1));
}

}  // namespace

Ledger::Ledger(const PlannedJob& job) : job_(job) {
  const auto phase = [&](std::size_t tasks, const Setting<int>& attempts,
                         const Setting<int>& percent) {
    return Phase{
        std::vector<Entry>(tasks),
        static_cast<std::uint32_t>(attempts.get_within(job.plan.settings, tasks > 0 ? 1 : 0)),
        !attempts.is_set_by_job(job.plan.settings),
        tasks * static_cast<std::size_t>(percent.get_within(job.plan.settings, 0, 100)) / 100};
  };
  maps_ = phase(job.plan.maps.splits.size(), keys::kMapAttempts, keys::kMapFailurePercent);
  reduces_ = phase(job.plan.reducers, keys::kReduceAttempts, keys::kReduceFailurePercent);
}

void Ledger::note_start(AttemptId id) {
  phase_of(id.task).tasks.at(id.task.number).attempts = id.number + 1;
  (id.task.is_map() ? counter::kLaunchedMaps : counter::kLaunchedReduces).add(job_counters_, 1);
}

void Ledger::note_end(const AttemptReport& report) {
  const TaskId task = report.id.task;
  Phase& phase = phase_of(task);
  Entry& state = phase.tasks.at(task.number);
  if (report.outcome == Outcome::kSucceeded) {
    state.succeeded = report.id.number;
    phase.counters += report.counters;
    const std::uint64_t most = job_.plan.most_skipped;
    if (most > 0 && !failure_ &&
        std::cmp_greater(counter::kSkippedRecords.in(maps_.counters), most)) {
      failure_ = describe_too_many_skipped(most);
    }
  }
  if (report.outcome != Outcome::kFailed || failure_) return;
  (task.is_map() ? counter::kFailedMaps : counter::kFailedReduces).add(job_counters_, 1);
  const std::string signature = failure_signature(report);
  const bool is_repeat = std::exchange(state.last_failure, signature) == signature;
  const bool is_last =
      ++state.failures >= phase.most_failures || (is_repeat && phase.stops_at_repeat);
  if (report.ends_job || (is_last && phase.spare_tasks == 0)) {
    failure_ = describe_failure(job_, report);
  } else if (is_last) {
    --phase.spare_tasks;
    state.is_left_out = true;
    left_out_.push_back(report);
  }
}

void Ledger::note_worker_memory(std::uint64_t peak) {
  std::int64_t& most = job_counters_.at("Quern", "Peak worker memory (bytes)");
  most = std::max(most, static_cast<std::int64_t>(peak));
}

void Ledger::forget_maps() {
  for (Entry& state : maps_.tasks) state.succeeded.reset();
  maps_.counters = {};
}

std::vector<AttemptId> Ledger::successes() const {
  std::vector<AttemptId> ids;
  for (const Phase* phase : {&maps_, &reduces_}) {
    const TaskKind kind = phase == &maps_ ? TaskKind::kMap : TaskKind::kReduce;
    for (std::uint32_t number = 0; number < phase->tasks.size(); ++number) {
      if (const auto attempt = phase->tasks[number].succeeded)
        ids.push_back({{kind, number}, *attempt});
    }
  }
  return ids;
}

Counters Ledger::counters() const {
  Counters all = job_counters_;
  all += maps_.counters;
  all += reduces_.counters;
  return all;
}

}  // namespace quern
