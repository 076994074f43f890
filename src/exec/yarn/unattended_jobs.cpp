#include "exec/yarn/unattended_jobs.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "config/keys/job.hpp"
#include "exec/yarn/application.hpp"
#include "job/history/history_writer.hpp"
#include "job/observers.hpp"
#include "job/task_warnings.hpp"

namespace quern::yarn {
namespace {

constexpr const char* kUserVariable = "HADOOP_USER_NAME";

/// Gives a variable another value for as long as it lives. An empty value unsets it.
class ChangedVariable {
 public:
  ChangedVariable(const char* name, const std::string& value)
      : name_(name), earlier_(environment_value(name).value_or("")) {
    set(value);
  }
  ChangedVariable(const ChangedVariable&) = delete;
  ChangedVariable& operator=(const ChangedVariable&) = delete;
  ~ChangedVariable() { set(earlier_); }

 private:
  void set(const std::string& value) const {
    value.empty() ? ::unsetenv(name_) : ::setenv(name_, value.c_str(), 1);
  }

  const char* name_;
  std::string earlier_;
};

bool tells_how_to_connect(std::string_view name) {
  constexpr std::array kPrefixes{"dfs.",
                                 "fs.",
                                 "hadoop.",
                                 "ipc.",
                                 "yarn.",
                                 "mapreduce.jobhistory.",
                                 "mapreduce.task.files.preserve.",
                                 "quern.cluster.",
                                 "quern.hadoop."};
  return std::ranges::any_of(kPrefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

Configuration settings_to_reach(const JobHistory& job, const Configuration& given) {
  Configuration conf = Configuration::from_site_files();
  for (const auto& [name, entry] : job.settings.entries()) {
    if (tells_how_to_connect(name) && !HistoryFile::is_withheld(entry.value) &&
        conf.get_raw(name) != entry.value) {
      conf.set(name, entry.value);
    }
  }
  for (const auto& [name, entry] : given.entries()) {
    if (!entry.from_site) conf.set(name, entry.value);
  }
  keys::kFramework.set(conf, "yarn");
  return conf;
}

/// The job's folder has been removed, so all that is known is what YARN says.
JobResult result_without_folder(const JobHistory& record, const JobNews& news) {
  if (!news.job) return {.error = formatted("YARN has forgotten {}", record.id), .is_known = false};
  const ClusterJob& job = *news.job;
  return {.error = job.state == "SUCCEEDED" ? "" : describe_end(job),
          .was_killed = job.state == "KILLED",
          .goes_on = !job.is_over(),
          .ended = static_cast<double>(job.ended_ms) / 1000};
}

}  // namespace

UnattendedJobs::Connection::Connection(const Configuration& conf)
    : client(conf), file_systems(conf, std::bind_front(&HadoopClient::open, &client)) {
  client.probe_yarn();
}

UnattendedJobs::Connection& UnattendedJobs::connect(const JobHistory& job) {
  if (!job.is_own) fail("the record of {} belongs to another user", job.id);
  const auto user = job.environment.find(kUserVariable);
  const std::string login = user == job.environment.end() ? "" : user->second;
  const ChangedVariable site("HADOOP_CONF_DIR", job.cluster->site_folder);
  const ChangedVariable hadoop_user(kUserVariable, login);
  const Configuration conf = settings_to_reach(job, given_);
  WireWriter identity = WireWriter().put(job.cluster->site_folder, login);
  for (const auto& [name, entry] : conf.entries()) {
    if (!entry.from_site) identity.put(name, entry.value);
  }
  if (failures_.contains(identity.bytes())) throw Error(failures_[identity.bytes()]);
  std::unique_ptr<Connection>& connection = connections_[identity.bytes()];
  try {
    if (!connection) connection = std::make_unique<Connection>(conf);
  } catch (const Error& error) {
    failures_[identity.bytes()] = error.what();
    throw;
  }
  return *connection;
}

JobHistory UnattendedJobs::catch_up(JobHistory job) {
  if (!job.is_unattended()) return job;
  bool is_running = false;
  try {
    connect(job);  // This takes seconds, for which the record should not be locked.
    if (std::optional<Descriptor> file = store_.reopen(job)) {
      job = store_.read(job.file_name).value_or(job);  // Another process may have added to it.
      is_running = !job.has_ended && continue_record(job, std::move(*file));
    }
  } catch (const Error& error) {
    const std::string_view cause = error.what();
    warn(formatted("the state of {} is not known: {}", job.id,
                   cause.substr(0, cause.find("\n  The job"))));
  }
  job = store_.read(job.file_name).value_or(job);
  if (is_running && !job.has_ended) job.mark_as_running();
  return job;
}

bool UnattendedJobs::continue_record(const JobHistory& job, Descriptor file) {
  Connection& cluster = connect(job);
  const JobFolder folder(cluster.file_systems, Path(job.cluster->job_folder));
  std::optional<JobPlan> plan = folder.read_plan();
  if (!plan) {
    const JobNews news = poll_job(cluster.client, job.id);
    const JobPlan recorded{.settings = job.settings, .id = job.id};
    HistoryWriter(recorded, job, store_, std::move(file))
        .job_ended(result_without_folder(job, news));
    return !news.is_over();
  }
  plan->id = job.id;
  plan->maps.splits = job.plan.splits;
  plan->maps.splits.resize(job.plan.maps);  // The record of a huge job lacks the last.
  HistoryWriter writer(*plan, job, store_, std::move(file));
  TaskWarnings warnings(formatted("in {}: ", job.id));
  Observers observers({&writer, &warnings});
  Application application(cluster.client, cluster.file_systems, *plan, folder, observers, job);
  if (!application.look()) {
    writer.job_ended({.goes_on = true});
    return true;
  }
  const JobResult result = application.result();
  writer.job_ended(result);
  if (result.error.empty()) writer.warn_of_skew();
  application.clean_up();
  return false;
}

}  // namespace quern::yarn
