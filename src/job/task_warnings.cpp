#include "job/task_warnings.hpp"

#include "base/log.hpp"

namespace quern {

void TaskWarnings::attempt_ended(const AttemptReport& report) {
  constexpr std::size_t kMostShown = 8;
  for (const std::string& warning : report.warnings) {
    if (seen_.size() > kMostShown || !seen_.insert(warning).second) continue;
    warn(prefix_ + (seen_.size() > kMostShown ? "tasks' further warnings are not shown" : warning));
  }
}

}  // namespace quern
