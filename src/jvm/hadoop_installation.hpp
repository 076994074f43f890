#pragma once

#include <optional>
#include <quern/configuration.hpp>
#include <string>
#include <vector>

#include "base/process.hpp"

namespace quern {

/// The `java` in JAVA_HOME, or else on PATH. Throws if there is none.
std::string find_java();

/// Hadoop's own `hadoop` command, in HADOOP_HOME or on PATH, and not a link to Quern.
std::optional<std::string> find_hadoop();

/// The environment in which to start that command. If it turns out to be a script that calls Quern,
/// that Quern looks for another.
Environment environment_for_hadoop(const std::string& hadoop);

/// Hadoop's jars: from `quern.hadoop.classpath`, the `hadoop` command, or `quern setup java`.
/// Throws if none of them gives any.
std::string hadoop_classpath(const Configuration& conf);

/// The whole class path of a client: the site's folder, Hadoop's jars, then HADOOP_CLASSPATH.
std::string client_classpath(const Configuration& conf);

/// The options in a variable such as HADOOP_OPTS.
std::vector<std::string> words_of_variable(const char* name);

/// Appends the user's options for a client's JVM: HADOOP_OPTS, then HADOOP_CLIENT_OPTS.
void add_client_options(std::vector<std::string>& words);

/// Runs a class of `jar` as a client of the user's Hadoop. Their `hadoop` command starts it, with
/// the Java and the options that its `hadoop-env.sh` chooses, unless there is none or a class path
/// is set. Throws if Java or Hadoop cannot be found.
Command hadoop_java_command(const Configuration& conf, const std::string& jar,
                            const std::string& main_class);

}  // namespace quern
