#pragma once

#include "base/process.hpp"
#include "task/task_context.hpp"

namespace quern {

/// What an attempt's commands get: this process's environment, then the settings, the libraries'
/// search paths and `-cmdenv`. A user's setting that the system would not pass fails the check.
Environment command_environment(TaskContext& context);

/// Adds `mapreduce.map.env=A=1,B=2` and `mapreduce.map.env.C=3`, or the reducer's equivalents.
void add_task_variables(const Configuration& conf, bool is_map, Environment& environment);

/// Makes only command_environment's check of the settings, for a job whose attempts run elsewhere.
void check_settings_fit_environment(const Configuration& conf);

}  // namespace quern
