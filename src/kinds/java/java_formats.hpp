#pragma once

#include "task/pipeline.hpp"

namespace quern {

/// The kind of a Streaming job that ships jars and names an input or output format with no native
/// version. A JVM runs that format beside the commands. Null for any other job.
std::unique_ptr<JobKind> make_java_formats_job(const Configuration& conf, bool is_replay);

}  // namespace quern
