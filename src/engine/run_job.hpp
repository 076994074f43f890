#pragma once

#include "job/job.hpp"

namespace quern {

/// Completes a plan that has its splits, and makes the checks that need no side files.
void plan_stages_and_check(const PlannedJob& job);

/// Plans, runs and commits a job wherever its settings say, showing it on standard error. Returns
/// its counters or throws why it failed; then there is no output. `also` hears of it too.
Counters run_job(JobPlan plan, const JobKind& kind, JobObserver* also = nullptr);

/// The same for a job that Quern makes for itself, which is neither shown nor recorded.
Counters run_internal_job(JobPlan plan, const JobKind& kind);

}  // namespace quern
