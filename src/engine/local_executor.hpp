#pragma once

#include <memory>

#include "job/job.hpp"

namespace quern {

/// Runs a job on this machine: in this process, or in a worker if its kind needs one.
std::unique_ptr<Executor> make_local_executor(const JobPlan& plan);

}  // namespace quern
