#pragma once

#include <optional>
#include <quern/configuration.hpp>
#include <quern/counters.hpp>
#include <quern/error.hpp>
#include <string>
#include <vector>

#include "split/job_splits.hpp"
#include "task/attempt_report.hpp"
#include "task/pipeline.hpp"

namespace quern {

class Committer;

/// How a job on a cluster can be found again once its client has gone.
struct ClusterAddress {
  std::string site_folder;  ///< Of the cluster's settings files; empty if there were none.
  std::string job_folder;   ///< The URI of the folder in which its containers leave their reports.
  std::string url;          ///< Of its page on the cluster.
  QUERN_FIELDS(site_folder, job_folder, url)
};

/// A plan, with what this process needs in order to act on it.
struct PlannedJob {
  const JobKind& kind;
  FileSystems& file_systems;
  JobPlan& plan;
  Committer* output = nullptr;  ///< For an executor that hands the commit over to its cluster.
  std::optional<ClusterAddress> cluster;  ///< Set once a cluster has taken the job.
};

/// Shares from 0 to 1.
struct JobProgress {
  double map = 0;
  double reduce = 0;
};

struct JobResult {
  std::string error;  ///< Empty if the output has been committed.
  Counters counters;
  bool was_killed = false;
  bool goes_on = false;         ///< The client is leaving a job that has not ended to its cluster.
  bool is_known = true;         ///< False if the cluster forgot the job before anyone had asked.
  std::optional<double> ended;  ///< In seconds since 1970, unless that was just now.
};

/// Someone else has stopped the job, as by `quern kill`.
class JobKilled : public Error {
 public:
  using Error::Error;
};

/// The client can no longer follow a job that may well be running on its cluster.
class JobLost : public Error {
 public:
  using Error::Error;
};

/// Hears of a job as it runs. Calls may come from any thread, but never at the same time.
class JobObserver : public Interface {
 public:
  /// The job has its final id and settings. It and `side_files` last until job_ended returns;
  /// the latter is null on a cluster.
  virtual void job_started(const PlannedJob& /*job*/, const SideFiles* /*side_files*/) {}
  /// May throw, which stops the job.
  virtual void progressed(JobProgress /*progress*/) {}
  /// On the thread that is about to run it, if that is in this process.
  virtual void attempt_started(AttemptId /*id*/) {}
  virtual void attempt_ended(const AttemptReport& /*report*/) {}
  /// Only after job_started.
  virtual void job_ended(const JobResult& /*result*/) {}
};

/// Runs all the tasks of a job somewhere.
class Executor : public Interface {
 public:
  /// How the job's client reaches file systems that are not local, if not in the usual way.
  virtual FileSystems::Opener opener() { return {}; }

  /// Calls job_started, commits an attempt of each task, and returns the counters. Throws the
  /// reason if the job fails.
  virtual Counters run(PlannedJob& job, JobObserver& observer) = 0;
};

/// For the user: which task failed, on what input and why, and the end of what it printed.
std::string describe_failure(const JobPlan& plan, const AttemptReport& report);
inline std::string describe_failure(const PlannedJob& job, const AttemptReport& report) {
  return describe_failure(job.plan, report);
}

/// YARN's name for a job.
inline std::string application_id(std::string_view job_id) {
  return formatted("application{}", job_id.substr(job_id.find('_')));
}

/// The cause of failure of an attempt that has shown no life for that long.
std::string describe_timeout(double seconds);

}  // namespace quern
