#pragma once

#include <mutex>
#include <vector>

#include "shuffle/collector.hpp"
#include "shuffle/integer_totals.hpp"
#include "task/program.hpp"

namespace quern {

/// Lets the threads of a job that folds in any order find keys in one table, so that each key is
/// stored and sorted once however many threads there are. Every thread has totals of its own, which
/// count only when it hands them in, so a failed attempt spoils nothing.
class SharedTotals {
 public:
  struct Resources {
    std::size_t tasks;
    std::uint64_t input_bytes;
    std::size_t threads;
    std::size_t memory;           ///< For the keys and all threads' totals.
    Collector::Limits collector;  ///< For each thread that makes runs.
  };

  /// Runs are made on threads that belong to no attempt, so no user's sort order may take part.
  static bool suit(const Program& program) {
    return program.fold.in_any_order && !program.shuffle.order;
  }

  SharedTotals(const Program& program, RunStore& store, const Resources& resources);

  /// At most once for each thread.
  std::unique_ptr<IntegerTotals> start_totals();

  /// Ends so many tasks, with their totals if they have any. The call that ends the last task
  /// returns the runs of all totals. If that throws, it has changed nothing.
  std::vector<Run> hand_in(std::size_t tasks, std::unique_ptr<IntegerTotals> totals,
                           TaskContext& last);

 private:
  std::vector<Run> make_runs(std::span<const IntegerTotals* const> totals, TaskContext& context);

  KeyTable keys_;
  const Program& program_;
  RunStore& store_;
  Resources resources_;
  std::mutex mutex_;
  std::size_t tasks_left_;
  std::vector<std::unique_ptr<IntegerTotals>> handed_in_;
};

}  // namespace quern
