#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "kinds/java/task_jvm.hpp"
#include "side_files/node_cache.hpp"

namespace quern {

/// The JVMs of one program's tasks. A JVM takes most of a second to start, so it is kept from one
/// attempt to the next, and from job to job. Thread-safe.
class JvmPool {
 public:
  /// `java` is as JavaRuntime::task_command gives it.
  JvmPool(std::vector<std::string> java, const Configuration& conf);

  /// A private folder that is removed with the pool. If the process is killed, the next job sweeps
  /// it.
  [[nodiscard]] const std::string& scratch_folder() const { return cache_.job_folder(); }

  /// Starts a JVM that an attempt will soon want.
  void warm_up(const JvmOptions& options);
  /// The first suitable JVM to be free or to have started. One that `must_be_new` has run nothing.
  std::unique_ptr<TaskJvm> take(const JvmOptions& options, bool must_be_new, Heartbeat& heartbeat);
  void give_back(std::unique_ptr<TaskJvm> jvm);

 private:
  void start(const JvmOptions& options);

  std::vector<std::string> java_;
  NodeCache cache_;  ///< Side files are hard links, so the JVMs' folders lie beside the cache.
  std::mutex mutex_;
  std::list<std::unique_ptr<TaskJvm>> idle_;
  std::size_t started_ = 0;
  std::size_t waiting_ = 0;
};

}  // namespace quern
