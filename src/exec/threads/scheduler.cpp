#include "exec/threads/scheduler.hpp"

#include <sys/resource.h>

#include <atomic>

#include "base/thread_pool.hpp"
#include "commit/committer.hpp"
#include "config/resources.hpp"
#include "exec/threads/attempt_monitor.hpp"
#include "exec/threads/map_groups.hpp"
#include "exec/threads/saved_partition.hpp"
#include "exec/threads/task_queue.hpp"
#include "task/attempts.hpp"
#include "task/remote_files.hpp"

namespace quern {
namespace {

/// How many tasks the limit on descriptors allows, once it is raised as far as they need.
std::size_t tasks_within_descriptors(std::size_t wanted) {
  // An attempt holds the pipes of a mapper and a combiner, its input, its output and a spill.
  constexpr rlim_t kForEachTask = 18;
  constexpr rlim_t kForTheJob = 24;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t needed = kForTheJob + kForEachTask * wanted;
  if (limit.rlim_cur >= needed) return wanted;
  limit.rlim_cur = std::min(needed, limit.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return (std::max(limit.rlim_cur, kForTheJob + kForEachTask) - kForTheJob) / kForEachTask;
}

/// Hands a job's attempts to threads: first all the maps, then all the reducers.
class Scheduler {
 public:
  Scheduler(const PlannedJob& job, SideFiles* side_files, Ledger& ledger, AttemptMonitor& monitor)
      : job_(job),
        side_files_(side_files),
        ledger_(ledger),
        monitor_(monitor),
        pipeline_(build_pipeline(job.kind, job.plan, job.file_systems)),
        budget_(budget_of(job.plan.settings).with_decoders(job.plan.spec.input.decoder_memory)),
        shuffle_(pipeline_.shuffle, job.plan.settings, budget_.for_runs(), job.plan.input_bytes) {}

  void run_maps() {
    const std::size_t codec_memory = job_.plan.map_codec_memory;
    const std::vector<MapGroup> groups = map_groups(budget_.threads(codec_memory));
    const auto hints = expect_maps(job_.plan, groups, job_.file_systems);
    Phase phase = phase_of(groups.size(), job_.plan.mapper, codec_memory, job_.plan.reducers == 0);
    run(phase, [&](std::uint32_t slot) {
      std::unique_ptr<ShuffleWriter> writer;
      phase.queue.serve(slot, [&](std::size_t index) {
        run_group(groups[index], {slot, phase.memory.for_each_task, writer});
      });
    });
  }

  void run_reducers() {
    if (const auto& bisection = job_.plan.spec.key_window)
      saved_partition_ = save_or_restore_partition(shuffle_, *bisection);
    std::vector<std::pair<std::uint64_t, TaskId>> tasks;
    for (TaskId task{TaskKind::kReduce, 0}; task.number < job_.plan.reducers; ++task.number) {
      if (!ledger_.is_done(task)) tasks.emplace_back(shuffle_.bytes_of(task.number), task);
    }
    Phase phase = phase_of(tasks.size(), job_.plan.reducer, job_.plan.reduce_codec_memory, true);
    // Largest first, so that none is left to run long on its own. Those that take turns keep their
    // order, as on Hadoop's local runner.
    if (phase.queue.threads() > 1)
      std::ranges::stable_sort(tasks, std::greater(), [](const auto& task) { return task.first; });
    run(phase, [&](std::uint32_t slot) {
      phase.queue.serve(slot, [&](std::size_t index) {
        const TaskId task = tasks[index].second;
        for (std::uint64_t bytes_read = 0; !monitor_.is_done(task);)
          bytes_read = attempt_reducer(task, slot, phase, bytes_read);
      });
    });
    shuffle_.clear(phase.threads);
  }

 private:
  struct Phase {
    TaskQueue queue;
    std::size_t threads;  ///< How many may work at once, on attempts or helping them.
    Budget::Shares memory;
    std::size_t codec_memory;
  };

  /// What one thread keeps from one map to the next.
  struct MapSlot {
    std::uint32_t number;
    std::size_t memory;
    std::unique_ptr<ShuffleWriter>& writer;
  };

  [[nodiscard]] Phase phase_of(std::size_t tasks, const StageTraits& stage,
                               std::size_t codec_memory, bool writes_output) const {
    const std::size_t wanted = budget_.threads(codec_memory);
    // A task that waits for its upload leaves a core idle, so the extra tasks run from the start.
    const bool waits = writes_output && uploads_output(job_.plan);
    const std::size_t extra = waits || !stage.command.empty() ? budget_.extra_tasks() : 0;
    const std::size_t allowed = tasks_within_descriptors(wanted + extra);
    const std::size_t threads = std::min(wanted, allowed);
    const auto output_memory =
        writes_output ? std::optional(job_.plan.reduce_codec_memory) : std::nullopt;
    const std::size_t steady = waits ? allowed : threads;
    return {TaskQueue(tasks, steady, allowed - steady), threads,
            budget_.shares_of(std::min(tasks, allowed), codec_memory, output_memory), codec_memory};
  }

  /// A thread that finds no more tasks helps the others, with the memory that its own had.
  void run(const Phase& phase, const std::function<void(std::uint32_t)>& serve) {
    monitor_.run_phase(
        phase.queue.threads(), phase.threads, phase.memory.for_helpers, [&](std::uint32_t slot) {
          serve(slot);
          ThreadPool::add_spare_memory(phase.memory.for_each_task + phase.codec_memory);
        });
  }

  /// The maps that are still to run. Only those whose combiner folds gain from sharing a table,
  /// which a map cannot do if it may have to start over without bad records.
  [[nodiscard]] std::vector<MapGroup> map_groups(std::size_t threads) const {
    std::vector<MapGroup> groups;
    if (job_.plan.aggregation.table == Aggregation::Table::kTotals && job_.plan.most_skipped == 0) {
      groups = group_neighbours(job_.plan.maps.splits, threads);
    } else {
      for (std::uint32_t task = 0; task < job_.plan.maps.splits.size(); ++task)
        groups.push_back({task});
    }
    for (MapGroup& group : groups) {
      std::erase_if(group, [&](auto task) { return ledger_.is_done({TaskKind::kMap, task}); });
    }
    std::erase(groups, MapGroup());
    return groups;
  }

  /// A group that fails runs again as it was, which keeps its sums of doubles the same. After that
  /// its maps run one by one, so that failures among them do not multiply.
  void run_group(const MapGroup& group, const MapSlot& slot) {
    const auto is_left_out = [&](std::uint32_t task) {
      return monitor_.is_done({TaskKind::kMap, task});
    };
    if (attempt_group(group, slot)) return;
    if (std::ranges::none_of(group, is_left_out) && attempt_group(group, slot)) return;
    for (const std::uint32_t task : group) {
      while (!monitor_.is_done({TaskKind::kMap, task})) attempt_group({task}, slot);
    }
  }

  /// The group's attempts share their runs, so they succeed together or not at all.
  bool attempt_group(const MapGroup& group, const MapSlot& slot) {
    std::vector<AttemptReport> reports;
    bool succeeded = true;
    for (std::size_t index = 0; succeeded && index < group.size(); ++index) {
      TaskContext context(begin({TaskKind::kMap, group[index]}));
      succeeded = monitor_.run(context, slot.number, [&] {
        const MapOutput output{shuffle_, slot.writer, index + 1 == group.size()};
        run_map_attempt(pipeline_, context, job_.plan.reducers > 0 ? &output : nullptr,
                        slot.memory);
      });
      reports.push_back(std::move(context.report));
    }
    if (!succeeded) slot.writer.reset();
    for (AttemptReport& report : reports) {
      if (!succeeded && report.outcome == Outcome::kSucceeded) report.outcome = Outcome::kKilled;
      monitor_.end(report);
    }
    return succeeded;
  }

  /// If the reducer's command fails, returns how much it had read, for the next attempt.
  std::uint64_t attempt_reducer(TaskId task, std::uint32_t slot, const Phase& phase,
                                std::uint64_t bytes_read_before_failure) {
    AttemptSpec spec = begin(task);
    spec.bytes_read_before_failure = bytes_read_before_failure;
    TaskContext context(std::move(spec));
    monitor_.run(context, slot, [&] {
      run_reduce_attempt(pipeline_, context, shuffle_, phase.memory.for_each_task, phase.threads);
    });
    monitor_.end(context.report);
    return context.report.command_bytes_read;
  }

  /// Throws once the job has failed, which ends every loop of attempts.
  AttemptSpec begin(TaskId task) {
    const AttemptId id = monitor_.begin(task);
    return {job_.plan, id, task.is_map() ? &job_.plan.maps.splits[task.number] : nullptr,
            attempt_folder(job_.plan.work_folder, job_.plan.id, id), side_files_};
  }

  const PlannedJob& job_;
  SideFiles* side_files_;
  Ledger& ledger_;
  AttemptMonitor& monitor_;
  Pipeline pipeline_;
  Budget budget_;
  std::unique_ptr<Descriptor> saved_partition_;
  Shuffle shuffle_;
};

}  // namespace

void run_tasks_here(const PlannedJob& job, SideFiles* side_files, Ledger& ledger,
                    JobObserver& observer, std::function<void()> abandon) {
  AttemptMonitor monitor(job, ledger, observer, std::move(abandon));
  Scheduler scheduler(job, side_files, ledger, monitor);
  scheduler.run_maps();
  if (job.plan.reducers > 0) scheduler.run_reducers();
}

}  // namespace quern
