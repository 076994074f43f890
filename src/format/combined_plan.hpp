#pragma once

#include "split/job_splits.hpp"
#include "split/located_files.hpp"
#include "split/task_count.hpp"

namespace quern::planning {

/// Reading less input than this takes less time than starting a task.
inline constexpr std::uint64_t kWorthATask = 1 << 20;

/// Plans as CombineFileInputFormat does, or as `quern.input.pack` does if that is set. `splittable`
/// is as in SplitRules.
JobSplits plan_combined(const LocatedFiles& input, bool splittable, const Configuration& conf);

/// The maximum split size at which a combined plan of text files comes nearest to `wanted` tasks.
TaskCountChoice nearest_combined_count(const LocatedFiles& input, Configuration conf,
                                       std::uint64_t wanted);

}  // namespace quern::planning
