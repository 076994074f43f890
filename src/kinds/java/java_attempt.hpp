#pragma once

#include <memory>

#include "kinds/java/finished_tasks.hpp"
#include "kinds/java/jvm_pool.hpp"
#include "task/task_context.hpp"

namespace quern {

/// What all the attempts of a job need, beyond its plan.
struct JavaHost {
  std::shared_ptr<JvmPool> pool;
  /// JSON for tasks that the job's record does not keep: static fields and credentials.
  std::string unrecorded = "{}";
  /// From the output folder to the work folder, as paths on the disk: see org.quern.fs.Redirects.
  std::map<std::string, std::string> redirects;
  /// The URI that the job gets as its output in place of the real one, if any.
  std::string output;
  bool is_replay = false;
  std::shared_ptr<FinishedTasks> finished = std::make_shared<FinishedTasks>();
};

/// How many bytes at the start of a map output key give its partition.
std::size_t partition_size_for(std::uint32_t reducers);

/// An attempt's use of a JVM. The user's code runs there, and so the JVM leads:
///
/// | It sends | The engine |
/// |---|---|
/// | `read`, `read_run` | Replies with records, and with none at the end |
/// | Records | Stores them. If it runs a combiner, it replies `go`, or first `combine`. |
/// | `end_run` | Starts a new run |
/// | `end` | Ends a combiner's turn; or replies `finish`, perhaps after `combine` |
/// | `alive`, `show` | Notes progress; shows a replay's output |
/// | `done`, `failed`, `bad_records` | Ends the attempt |
///
/// After `combine`, reads and writes are the combiner's until it sends `end`.
class JavaAttempt final : public Interface {
 public:
  enum class Request { kRead, kWrite, kEndRun, kEnd };

  /// `role` is "mapper", "reducer", "input format" or "output format".
  JavaAttempt(const JavaHost& host, TaskContext& context, std::string_view role,
              RecordTypes input_types = {});
  /// Kills the JVM unless the attempt has finished.
  ~JavaAttempt() override;

  /// Serves the mapper or reducer until it has ended.
  void run(RecordSource& input, RecordSink& output);
  /// Runs the combiner, from within a write of the mapper's or after its end.
  void combine(RecordSource& input, RecordSink& output);
  /// Lets the JVM commit the task, and takes its counters. Returns its report.
  Message finish();

  /// For callers that lead the exchange themselves. After kWrite, `records` holds the records.
  Request await(Buffer& records);
  void reply(RecordFrame& records);

  /// A frame of records is sent once it has this many bytes.
  static constexpr std::size_t kFrameSize = 96 << 10;

 private:
  void exchange(RecordSource& input, RecordSink& output, bool answers_writes);
  /// The next message that the caller must act on; null after a frame of records.
  Message receive(Buffer& content);
  void send_run(std::size_t run);
  template <class Frame>
  void send(Frame& frame);
  [[noreturn]] void fail_ended();

  const JavaHost& host_;
  TaskContext& context_;
  std::unique_ptr<TaskJvm> jvm_;
  std::unique_ptr<TaskFolder> folder_;
  bool is_ready_ = false;
  bool is_reusable_ = false;
  RecordFrame run_frame_;
};

}  // namespace quern
