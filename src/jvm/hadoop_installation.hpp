#pragma once

#include <optional>
#include <quern/configuration.hpp>
#include <string>
#include <vector>

namespace quern {

/// The `java` in JAVA_HOME, or else on PATH. Throws if there is none.
std::string find_java();

/// Hadoop's own `hadoop` command, in HADOOP_HOME or on PATH, and not a link to Quern.
std::optional<std::string> find_hadoop();

/// From the setting, that command, or `quern setup java`. Throws if there is none.
std::string hadoop_classpath(const Configuration& conf);

/// The options in a variable such as HADOOP_OPTS.
std::vector<std::string> words_of_variable(const char* name);

/// The words that start the user's Java with their Hadoop, its settings and `extra_jar` on the
/// class path. A main class must follow. Throws if either cannot be found.
std::vector<std::string> hadoop_java_command(const Configuration& conf,
                                             const std::string& extra_jar);

}  // namespace quern
