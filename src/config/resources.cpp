#include "config/resources.hpp"

#include <unistd.h>

#include "base/system.hpp"
#include "config/keys/job.hpp"

namespace quern {

Budget budget_of(const Configuration& conf) {
  const auto given = keys::kMemory.find(conf);
  return {given ? given->bytes : usable_memory() / 2,
          static_cast<std::size_t>(keys::threads_of(conf)), !given && !keys::kThreads.is_set(conf)};
}

std::string temporary_folder(const Configuration& conf) {
  return keys::kTemporaryFolder.find(conf).value_or(
      environment_value("TMPDIR").value_or("/var/tmp"));
}

std::optional<std::string> site_folder() {
  if (auto named = environment_value("HADOOP_CONF_DIR")) return named;
  // HADOOP_PREFIX is Hadoop 2's name for the home, and `conf` is Hadoop 1's folder in it.
  for (const char* variable : {"HADOOP_HOME", "HADOOP_PREFIX"}) {
    if (const auto home = environment_value(variable)) {
      const bool has_old_layout = ::access((*home + "/conf/hadoop-env.sh").c_str(), F_OK) == 0;
      return *home + (has_old_layout ? "/conf" : "/etc/hadoop");
    }
  }
  return std::nullopt;
}

}  // namespace quern
