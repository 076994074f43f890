#pragma once

#include "kinds/java/java_attempt.hpp"
#include "task/pipeline.hpp"

namespace quern {

/// The JVM that runs a job's `main`, and with it the job's committer. Both calls throw if the
/// committer does.
class JavaDriver : public Interface {
 public:
  virtual void set_up(const JavaHost& host) = 0;
  virtual void commit() = 0;
};

struct JavaJob {
  JobPlan plan;
  std::unique_ptr<JobKind> kind;
  std::shared_ptr<FinishedTasks> finished;  ///< It must be told of each attempt's end.
};

/// The job that a driver's `submit` message describes.
JavaJob submitted_java_job(const Message& submission, std::shared_ptr<JvmPool> pool,
                           JavaDriver& driver);

/// The kind that replays a recorded job's tasks, which write nothing. Null if they need no JVM.
std::unique_ptr<JobKind> java_kind_for_replay(const JobPlan& plan);

}  // namespace quern
