#pragma once

#include "kinds/java/java_attempt.hpp"
#include "task/pipeline.hpp"

namespace quern {

/// Gives a pipeline the stages that run a Java job's classes, and the rules of its shuffle.
void add_java_stages(const JavaHost& host, const JobPlan& plan, Pipeline& pipeline);

}  // namespace quern
