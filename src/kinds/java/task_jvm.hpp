#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/heartbeat.hpp"
#include "jvm/frames.hpp"
#include "kinds/java/jvm_options.hpp"
#include "task/task_log.hpp"

namespace quern {

/// A JVM that runs attempts one after another. Destroying it kills it, with all that it started.
class TaskJvm {
 public:
  /// Does not wait for it to be ready. It keeps its files in `folder`, which is made and removed.
  TaskJvm(std::vector<std::string> java, JvmOptions options, std::string folder);
  TaskJvm(const TaskJvm&) = delete;
  TaskJvm& operator=(const TaskJvm&) = delete;
  ~TaskJvm();

  [[nodiscard]] const JvmOptions& options() const { return options_; }
  [[nodiscard]] std::string working_folder() const { return folder_ + "/work"; }
  [[nodiscard]] std::string temporary_folder() const { return folder_ + "/tmp"; }

  /// Whether an order would not have to wait for it to start.
  [[nodiscard]] bool has_started() const { return !is_new || channel_->is_readable(); }
  FrameChannel& channel() { return *channel_; }

  /// From now on, waiting ends if this heartbeat is stopped, and what the JVM prints goes to this
  /// log.
  void serve(Heartbeat& heartbeat, TaskLog& log);
  /// Moves what the JVM has printed so far to the log.
  void collect_log();
  /// Call this once the channel has closed.
  ExitStatus wait_for_exit();
  void kill() { process_.reset(); }

  bool is_new = true;  ///< It has been given no attempt.
  std::string job;     ///< The id of the last job that it has been told of.

 private:
  void wait(int descriptor, short events);

  JvmOptions options_;
  std::string folder_;
  Descriptor printed_;
  std::optional<FrameChannel> channel_;
  std::optional<ChildProcess> process_;
  Heartbeat* heartbeat_ = nullptr;
  TaskLog* log_ = nullptr;
};

}  // namespace quern
