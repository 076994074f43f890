#include <algorithm>

#include "base/log.hpp"
#include "cli/recorded_job.hpp"

namespace quern::cli {
namespace {

constexpr std::string_view kLogsHelp = R"(Usage: quern logs [JOB] [TASK]

Shows what a job's tasks printed on standard error, also when they succeeded.

  JOB    A job's id, or a part of it, from 'quern jobs'. By default the last job.
  TASK   m3 for map 3, r0 for reduce 0, or a task's id. By default all.

-D quern.state.dir=FOLDER or -conf FILE picks other records.

Examples:
  quern logs
  quern logs r0 | grep WARN
)";

}  // namespace

int run_logs(Words words) {
  const auto line = read_command_line(words, kLogsHelp, 2);
  if (!line) return 0;
  JobAndTask found = find_job_and_task(*line);
  std::vector<RecordedAttempt>& attempts = found.job.attempts;
  const auto unreported = std::ranges::count_if(attempts, [&](const RecordedAttempt& attempt) {
    return !attempt.is_measured && attempt.standard_error.empty() &&
           (!found.task || attempt.task == *found.task);
  });
  std::erase_if(attempts, [&](const RecordedAttempt& attempt) {
    return (found.task && attempt.task != *found.task) ||
           (attempt.standard_error.empty() && attempt.outcome != Outcome::kFailed);
  });
  std::ranges::sort(attempts, {}, [](const RecordedAttempt& attempt) {
    return std::tuple(!attempt.task.is_map(), attempt.task.number, attempt.number);
  });
  for (const RecordedAttempt& attempt : attempts) {
    const std::string cause = attempt.cause();
    print(formatted("==> {}: {}{}{} <==\n", printable(attempt.title()), name_of(attempt.outcome),
                    cause.empty() ? "" : ": ", printable(cause)));
    print(printable(attempt.standard_error, "\n\t"));
    if (!attempt.standard_error.empty() && !attempt.standard_error.ends_with('\n')) print("\n");
  }
  if (attempts.empty() && unreported == 0) {
    note(formatted("{} of {} printed nothing{}.",
                   found.task ? found.task->short_name() : "The tasks", found.job.id,
                   !found.job.has_ended ? " in attempts that have ended" : ""));
  }
  if (unreported > 0) {
    note(formatted(
        "{} left no report; 'yarn logs -applicationId {}' shows what the cluster has kept.",
        counted(static_cast<std::uint64_t>(unreported), "attempt"), application_id(found.job.id)));
  }
  note_state(found.job);
  if (found.job.end.is_abridged)
    warn("the job's record reached its size limit, and lacks some things");
  return 0;
}

}  // namespace quern::cli
