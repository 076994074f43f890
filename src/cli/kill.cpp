#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "cli/recorded_job.hpp"
#include "exec/yarn/cluster_jobs.hpp"
#include "exec/yarn/unattended_jobs.hpp"

namespace quern::cli {
namespace {

constexpr std::string_view kKillHelp = R"(Usage: quern kill JOB

Stops a running job, on this machine or on YARN, and waits until it has stopped. The job leaves no
output, and the command that started it fails.

  JOB   A job's id, or a part of it, from 'quern jobs'. With mapreduce.framework.name=yarn, also
        the whole id of any MapReduce job on the cluster.

-D quern.state.dir=FOLDER or -conf FILE picks other records.

Exits with 1 if the job has ended in another way.

Example:
  quern kill job_1700000000000_0042
)";

/// Returns false if the job has not stopped in time.
bool wait_for_stop(const std::function<bool()>& has_stopped) {
  constexpr double kPatienceSeconds = 30;
  constexpr int kPauseMs = 50;
  for (const double start = steady_seconds(); !has_stopped(); ::poll(nullptr, 0, kPauseMs)) {
    if (steady_seconds() - start > kPatienceSeconds) return false;
  }
  return true;
}

/// Like the next two functions, returns the state in which the job has ended.
std::string kill_on_cluster(yarn::HadoopClient& client, const std::string& id) {
  yarn::kill_cluster_job(client, id);
  yarn::JobNews news;
  if (!wait_for_stop([&] { return (news = yarn::poll_job(client, id)).is_over(); })) {
    fail("YARN was asked to kill {}, but has not yet", id);
  }
  return news.job ? lowercase(news.job->state) : "unknown";
}

std::string kill_recorded_on_cluster(const HistoryStore& store, const Configuration& conf,
                                     JobHistory job) {
  yarn::UnattendedJobs unattended(store, conf);
  const std::string state = kill_on_cluster(unattended.client_of(job), job.id);
  // A client that is still following the job will finish its record.
  const bool is_recorded = wait_for_stop([&] { return !(job = store.find(job.id)).is_running; });
  if (is_recorded) job = unattended.catch_up(std::move(job));
  return job.has_ended ? std::string(job.state()) : state;
}

std::string kill_here(const HistoryStore& store, JobHistory job) {
  const std::string request = HistoryStore::kill_request_beside(store.path_of(job.file_name));
  Descriptor::open(request, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0600).close();
  if (!wait_for_stop([&] { return !(job = store.find(job.id)).is_running; })) {
    fail("{} was asked to stop, but has not yet; if its process is suspended, resume it", job.id);
  }
  ::unlink(request.c_str());
  return std::string(job.state());
}

void report_kill(const std::string& id, std::string_view state) {
  if (state == "unknown") fail("YARN does not know {}", id);
  if (state != "killed") fail("{} has already {}", id, state);
  print(formatted("Killed job {}\n", id));
}

}  // namespace

void kill_job(const Configuration& conf, const std::string& text) {
  if (is_only_on_cluster(conf, text)) {
    yarn::HadoopClient client(conf);
    client.probe_yarn();
    return report_kill(text, kill_on_cluster(client, text));
  }
  const HistoryStore store(conf);
  const JobHistory job = store.find(text);
  if (job.cluster && !job.has_ended)
    return report_kill(job.id, kill_recorded_on_cluster(store, conf, job));
  report_kill(job.id, job.is_running ? kill_here(store, job) : std::string(job.state()));
}

int run_kill(Words words) {
  const auto line = read_command_line(words, kKillHelp, 1);
  if (!line) return 0;
  if (line->operand(0).empty()) fail_usage("no job given; 'quern jobs' lists them");
  kill_job(line->conf, line->operand(0));
  return 0;
}

}  // namespace quern::cli
