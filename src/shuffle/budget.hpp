#pragma once

#include <cstdint>
#include <quern/configuration.hpp>

#include "shuffle/run_store.hpp"

namespace quern {

/// How a process divides `quern.memory` and its cores. Maps and reducers never run at the same
/// time, so each has the whole of the working memory.
struct Budget {
  int threads;             ///< How many may work at once: fewer than asked if memory is short.
  int extra_commands;      ///< How many more Streaming commands may run as a phase ends.
  std::size_t working;     ///< For all sort buffers, tables or merges together.
  std::uint64_t retained;  ///< For finished runs.
  SpillSettings spills;

  static Budget of(const Configuration& conf);

  /// The share of each of so many tasks that run at once.
  [[nodiscard]] std::size_t for_each_of(std::size_t tasks) const;
};

}  // namespace quern
