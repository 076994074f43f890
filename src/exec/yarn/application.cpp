#include "exec/yarn/application.hpp"

#include <poll.h>

#include <exception>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "config/keys/cluster.hpp"
#include "config/keys/job.hpp"
#include "exec/yarn/cluster_commit.hpp"
#include "exec/yarn/start_failure.hpp"
#include "job/left_out.hpp"
#include "task/bad_records.hpp"

namespace quern::yarn {
namespace {

constexpr double kLongWaitSeconds = 30;

/// Turns a failure of `work` into JobLost. A client that cannot reach the cluster, as when its
/// ticket has expired, must leave the job running and its files in place.
template <class Work>
auto or_lose(const std::string& job_id, const Work& work) {
  try {
    return work();
  } catch (const JobLost&) {
    throw;
  } catch (const Error& error) {
    const std::string message =
        formatted("{}\n  The job is left to the cluster; 'quern jobs {}' tells how it fares.",
                  error.what(), job_id);
    if (interrupt_signal() != 0) warn(message);  // The signal will be the reason given.
    throw JobLost(message);
  }
}

}  // namespace

Application::Application(HadoopClient& client, FileSystems& file_systems, const JobPlan& plan,
                         JobFolder folder, JobObserver& observer, const JobHistory& earlier)
    : client_(client),
      file_systems_(file_systems),
      plan_(plan),
      folder_(std::move(folder)),
      observer_(observer),
      attempts_(plan, folder_, observer),
      progress_(earlier.progress) {
  for (const RecordedAttempt& attempt : earlier.attempts) attempts_.remember(attempt);
}

Counters Application::stop(const std::exception_ptr& reason) {
  or_lose(plan_.id, [&] { kill_and_wait(); });
  return conclude(reason);
}

Counters Application::conclude(const std::exception_ptr& reason_to_stop) {
  JobResult ended = or_lose(plan_.id, [&] { return result(); });
  clean_up();
  if (ended.error.empty()) return std::move(ended.counters);  // Even if a kill was tried.
  if (reason_to_stop) std::rethrow_exception(reason_to_stop);
  if (ended.was_killed) throw JobKilled(ended.error);
  throw Error(ended.error);
}

void Application::wait_for_end() {
  const int interval = keys::kPollInterval.get_within(plan_.settings, 1);
  const double submitted = steady_seconds();
  // A signal ends the pause.
  for (bool has_explained = false; !look(); ::poll(nullptr, 0, interval)) {
    throw_if_interrupted();
    if (attempts_.failed_check()) throw Error(*attempts_.failed_check());
    if (news_.job->state == "RUNNING") has_explained = true;
    if (steady_seconds() - submitted > kLongWaitSeconds && !std::exchange(has_explained, true)) {
      note(
          formatted("YARN has not started the job yet. {}", without_noise(news_.job->diagnostics)));
    }
  }
}

void Application::kill_and_wait() {
  constexpr int kPauseMs = 100;
  if (!keys::kQuiet.get(plan_.settings)) note(formatted("Killing {}", plan_.id));
  kill_cluster_job(client_, plan_.id);
  for (const double start = steady_seconds(); !take_news(); ::poll(nullptr, 0, kPauseMs)) {
    if (steady_seconds() - start > kLongWaitSeconds) fail("YARN has not killed {}", plan_.id);
  }
}

bool Application::take_news() {
  news_ = or_lose(plan_.id, [&] { return poll_job(client_, plan_.id); });
  for (const AttemptEvent& event : news_.events) attempts_.take(event, has_looked_);
  has_looked_ = true;
  return news_.is_over();
}

bool Application::look() {
  if (take_news()) return true;
  observer_.progressed(progress_ = news_.progress.value_or(progress_));
  return false;
}

JobResult Application::result() {
  JobResult result;
  const JobFolder::Commit commit = folder_.commit();
  const bool has_succeeded = commit.has_succeeded || (news_.job && news_.job->state == "SUCCEEDED");
  // The master stays for only a few seconds, so it is asked before the reports are read.
  std::optional<Counters> counters =
      has_succeeded ? fetch_counters(client_, plan_.id) : std::nullopt;
  attempts_.take_remaining_reports();
  if (news_.job && news_.job->ended_ms > 0)
    result.ended = static_cast<double>(news_.job->ended_ms) / 1000;
  if (has_succeeded) {
    for (const AttemptReport& report : attempts_.left_out()) warn(describe_left_out(plan_, report));
    if (!counters) counters = attempts_.sum_of_reports();
    if (counters) check_skipped_records(plan_, *counters);  // It has passed, so this only warns.
    result.counters = std::move(counters).value_or(Counters::lost());
  } else if (!commit.error.empty()) {
    result.error = commit.error;
  } else if (commit.has_begun) {
    result.error = formatted(
        "the application master of {} ended during the commit. The tasks' files are kept in '{}', "
        "unless they have reached '{}'",
        plan_.id, printable(plan_.work_folder.shown()),
        printable(keys::kOutputPath.get(plan_.settings)));
  } else {
    result.error = why_it_failed();
    result.was_killed = news_.job && news_.job->state == "KILLED";
    result.is_known = news_.job.has_value();
  }
  return result;
}

std::string Application::why_it_failed() const {
  if (!news_.job) return formatted("YARN has forgotten {}, which made no output", plan_.id);
  if (auto failure = attempts_.failure_named_in(news_.job->diagnostics)) return *failure;
  // The master starts the executable too, perhaps on a node of another kind than the tasks had.
  AttemptReport master{.error = describe_end(*news_.job)};
  explain_start_failure(master, !plan_.executable.empty());
  return master.error;
}

void Application::clean_up() {
  try {
    abort_cluster_job(file_systems_, plan_, folder_);
    client_.call("cannot remove the staging folder", Call("remove staging folder", plan_.id));
    folder_.remove();
  } catch (const Error& error) {
    warn(formatted("cannot clean up after {}: {}", plan_.id, error.what()));
  }
}

}  // namespace quern::yarn
