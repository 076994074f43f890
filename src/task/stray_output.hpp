#pragma once

#include <quern/configuration.hpp>
#include <string>

#include "fs/path.hpp"

namespace quern {

/// `mapreduce.task.output.dir` is a URI. A task that takes it for a path makes a folder named
/// `file:` or `hdfs:` where it runs, whose files would be thrown away with the task's folder. This
/// fails the check if there are such files in `task_folder`, or in a folder directly inside it.
void check_no_stray_output(const std::string& task_folder, const Path& output_folder,
                           const Configuration& conf);

}  // namespace quern
