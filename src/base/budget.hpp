#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace quern {

/// How a process divides its memory. Up to half is working memory, which the tasks that run at once
/// share, and the rest holds finished runs. Maps and reducers never run at the same time, so each
/// phase has all of the working memory.
class Budget {
 public:
  /// `may_add_tasks` says that the user set neither the memory nor the threads.
  Budget(std::uint64_t bytes, std::size_t threads, bool may_add_tasks);

  /// A copy whose working memory grows by `decoder_memory` for each thread, up to half the budget.
  [[nodiscard]] Budget with_decoders(std::size_t decoder_memory) const;

  /// How many tasks may work at once if the reader and writer of each need `codec_memory`. Where
  /// memory is short, that is fewer than the threads that were asked for.
  [[nodiscard]] std::size_t threads(std::size_t codec_memory) const;
  /// How many tasks may run beyond the threads, where otherwise cores would be idle.
  [[nodiscard]] std::size_t extra_tasks() const { return extra_tasks_; }
  struct Shares {
    std::size_t for_each_task;  ///< For its sort buffers, tables or merge.
    std::size_t for_helpers;    ///< For all the threads that have no task.
  };
  /// `output_memory` is what a task's writer needs, or none if the task writes to the shuffle.
  [[nodiscard]] Shares shares_of(std::size_t tasks, std::size_t codec_memory,
                                 std::optional<std::size_t> output_memory) const;
  /// What a reader may hold of input that its mapper has not yet asked for.
  [[nodiscard]] std::size_t read_ahead() const { return working_ / threads_ / 4; }
  /// The most history that a decoder may keep. However small the budget, this allows what the zstd
  /// command accepts by default.
  [[nodiscard]] std::uint64_t longest_window() const;
  [[nodiscard]] std::uint64_t for_runs() const { return bytes_ - working_; }

 private:
  std::uint64_t bytes_;
  std::size_t threads_;
  std::size_t working_;
  std::size_t extra_tasks_ = 0;
};

}  // namespace quern
