#pragma once

#include <quern/configuration.hpp>
#include <string>
#include <vector>

namespace quern {

/// How to start a JVM that has Quern's classes and Hadoop's, and none of the user's.
class JavaRuntime {
 public:
  /// Throws unless Java and Hadoop's jars are there. Puts Quern's own jar in the user's cache.
  explicit JavaRuntime(const Configuration& conf);

  /// Makes the archive of classes from which JVMs start sooner, unless it is there or this Java
  /// cannot. That takes some seconds, and says so.
  void prepare_class_archive() const;

  /// `java` with its options and class path. Further options and a main class may follow.
  [[nodiscard]] std::vector<std::string> task_command() const;
  /// The same for a driver, up to its arguments: see org.quern.driver.Main.
  [[nodiscard]] std::vector<std::string> driver_command(bool speaks_hadoop) const;

  /// What a driver prints before it hands a job to a cluster.
  static constexpr std::string_view kYarnNotice =
      "Quern runs Java jobs on this machine only, so this one goes to Hadoop unchanged.";

 private:
  [[nodiscard]] std::vector<std::string> java_command(bool has_folders) const;
  [[nodiscard]] std::vector<std::string> driver_words(std::vector<std::string> java,
                                                      bool speaks_hadoop) const;
  void add_entry(const std::string& entry);

  Configuration conf_;
  std::string java_;
  std::string folder_;  ///< In the cache, for this build of Quern's classes.
  std::vector<std::string> jars_;
  /// A JVM uses a class archive only if its class path starts with the archive's jars, so folders
  /// come last.
  std::vector<std::string> folders_;
  std::vector<std::string> users_entries_;
  std::string archive_;
};

/// The largest heap of a driver, unless HADOOP_CLIENT_OPTS gives another.
std::uint64_t driver_heap();

/// Adds the option for the serial garbage collector, unless the words choose one. It starts
/// soonest, and with a JVM for each core no core is free for another thread.
void choose_collector(std::vector<std::string>& words);

}  // namespace quern
