#pragma once

#include "kinds/java/java_attempt.hpp"

namespace quern {

/// The message that tells a JVM of a job, before the first of its attempts there.
Message job_order(const JavaHost& host, const TaskContext& context);

/// The message that starts an attempt.
Message attempt_order(const JavaHost& host, TaskContext& context, const TaskFolder& folder,
                      std::string_view role, RecordTypes input_types);

}  // namespace quern
