#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <quern/configuration.hpp>

#include "base/heartbeat.hpp"
#include "fs/path.hpp"
#include "shuffle/rules.hpp"
#include "shuffle/run/segment_reader.hpp"
#include "side_files/side_files.hpp"
#include "split/input_split.hpp"
#include "task/attempt_report.hpp"
#include "task/plan.hpp"
#include "task/task_log.hpp"

namespace quern {

class SideOutputs;

/// What an attempt is given. Whatever it points to outlasts the attempt.
struct AttemptSpec {
  const JobPlan& plan;
  AttemptId id;
  const InputSplit* split = nullptr;  ///< Null for a reducer.
  Path output_folder;                 ///< The attempt's own. It need not exist yet.
  SideFiles* side_files = nullptr;    ///< Null where the process already runs in a task folder.
  /// AttemptReport::command_bytes_read of the attempt before this one, if that is known.
  std::uint64_t bytes_read_before_failure = 0;
};

/// One attempt, as the stages that run in it see it. Only `heartbeat` is for other threads.
class TaskContext {
 public:
  explicit TaskContext(AttemptSpec spec, std::shared_ptr<TaskFolder> folder = nullptr)
      : report{.id = spec.id}, spec_(std::move(spec)), folder_(std::move(folder)) {}

  [[nodiscard]] const AttemptSpec& spec() const { return spec_; }
  /// The job's settings, with this attempt's own.
  const Configuration& conf();
  /// Made when first asked for, unless one was given. Needs AttemptSpec::side_files.
  const TaskFolder& folder();

  /// Runs the attempt, or a further part of it. Times it, turns an exception into the outcome,
  /// and completes `report`. Returns whether all has gone well so far.
  bool attempt(const std::function<void()>& body);

  /// Forgets what the attempt has counted and printed, so that its mapper can start again.
  void start_over();
  /// The next call of `folder` makes a new one.
  void drop_folder();

  /// For a reducer that groups otherwise than by whole keys. A combiner's groups do not count.
  void count_groups(std::uint64_t groups);

  Heartbeat heartbeat;
  TaskLog log;
  /// Stages add their counters, status, warnings and commands' time here.
  AttemptReport report;
  /// The memory that a reducer whose traits say `holds_values` may use.
  std::size_t stage_memory = 0;
  /// The order of a reducer's keys, unless it is that of their bytes.
  const SortOrder* order = nullptr;
  /// The size of a reducer's input.
  std::uint64_t shuffle_bytes = 0;
  /// The input of a reducer that merges for itself: see ShuffleRules::is_presorted.
  std::vector<SegmentReader> runs;
  /// Those of Hadoop's own counters that a stage knows better. They replace the engine's.
  Counters stage_counts;
  /// What a mapper shares with its combiner, or a stage keeps until `finish`.
  std::unique_ptr<Interface> stage_state;
  SideOutputs* side_outputs = nullptr;
  /// The places in its split, from 0, of the records that the map goes on without, in order.
  std::vector<std::uint64_t> skipped;
  /// Asks a stage to take a batch only once the user's code has taken the one before, so that a
  /// failure can be traced to a batch.
  bool is_in_lockstep = false;
  /// Set by a stage in lockstep whose user's code never began on the last batch.
  bool left_last_batch = false;
  /// Set by a reducer that has failed and must read its input again to tell where. It completes
  /// the report.
  std::function<void(RecordSource&)> find_failure;
  /// In a replay: where a stage whose traits say `shows_output` shows it.
  void (*show)(std::string_view) = nullptr;

 private:
  AttemptSpec spec_;
  std::optional<Configuration> conf_;
  std::shared_ptr<TaskFolder> folder_;
};

}  // namespace quern
