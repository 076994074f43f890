#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "cli/command_line.hpp"
#include "config/keys/cluster.hpp"
#include "config/keys/job.hpp"
#include "jvm/hadoop_installation.hpp"
#include "jvm/java_runtime.hpp"
#include "side_files/launch_folder.hpp"

namespace quern::cli {
namespace {

constexpr std::string_view kClasspathHelp = R"help(Usage: quern classpath

Prints the class path of the Hadoop that Java jobs run with, as 'hadoop classpath' does.

Example:
  javac -cp "$(quern classpath)" WordCount.java
)help";

/// The site's settings, and those `-D` options that bear on how the program is started. Quern's own
/// are taken out of `arguments`, so that they also work for a program that reads no options. The
/// rest are the program's, so nothing in them is an error here.
Configuration take_launch_settings(std::vector<std::string>& arguments) {
  Configuration conf = Configuration::from_site_files();
  for (auto word = arguments.begin(); word != arguments.end();) {
    const auto end = word + (*word == "-D" && word + 1 != arguments.end() ? 2 : 1);
    const std::string definition = !word->starts_with("-D") ? ""
                                   : end == word + 2        ? word[1]
                                                            : word->substr(2);
    const std::size_t equals = definition.find('=');
    const std::string name = equals == std::string::npos ? "" : definition.substr(0, equals);
    const bool is_own = name.starts_with("quern.");
    if (is_own || name == keys::kFramework.name) conf.set(name, definition.substr(equals + 1));
    word = is_own ? arguments.erase(word, end) : end;
  }
  return conf;
}

std::vector<std::string> hadoops_own_command(bool is_jar, const Configuration& conf) {
  if (const auto hadoop = find_hadoop(); hadoop && !keys::kHadoopClasspath.is_set(conf)) {
    for (const auto& [name, value] : environment_for_hadoop(*hadoop)) {
      ::setenv(name.c_str(), value.c_str(), 1);
    }
    return is_jar ? std::vector<std::string>{*hadoop, "jar"} : std::vector{*hadoop};
  }
  std::vector<std::string> words{find_java(), "-cp", client_classpath(conf)};
  add_client_options(words);
  if (is_jar) words.emplace_back("org.apache.hadoop.util.RunJar");
  return words;
}

void add_hadoops_native_libraries() {
  const auto home = environment_value("HADOOP_HOME");
  if (!home || !std::filesystem::is_directory(*home + "/lib/native")) return;
  const auto earlier = environment_value("LD_LIBRARY_PATH");
  ::setenv("LD_LIBRARY_PATH",
           formatted("{}{}/lib/native", earlier ? *earlier + ":" : "", *home).c_str(), 1);
}

/// The program's JVM takes the place of this process, and so has its terminal, signals and exit
/// code.
[[noreturn]] void run_program(bool is_jar, std::vector<std::string> arguments) {
  const Configuration conf = take_launch_settings(arguments);
  tasks_run_in_launch_folder(conf);  // It refuses the setting on YARN.
  std::vector<std::string> words;
  if (keys::kFramework.get(conf) == "yarn") {
    if (is_jar) note(JavaRuntime::kYarnNotice);
    words = hadoops_own_command(is_jar, conf);
  } else {
    add_hadoops_native_libraries();
    const JavaRuntime runtime(conf);
    runtime.prepare_class_archive();
    words = runtime.driver_command(log_style() == LogStyle::kHadoop);
    words.emplace_back(is_jar ? "jar" : "class");
  }
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  ::execv(words[0].c_str(), pointers.data());
  fail_errno("cannot start", words[0]);
}

}  // namespace

int run_java_jar(Words words) {
  std::vector<std::string> arguments(words.begin(), words.end());
  if (std::filesystem::is_regular_file(words[0])) run_program(true, std::move(arguments));
  // Tutorials name this jar by a path in Hadoop's home. Its classes are on Hadoop's class path too.
  const std::string name = std::filesystem::path(words[0]).filename();
  if (!name.starts_with("hadoop-mapreduce-examples") || !name.ends_with(".jar"))
    fail("the jar {} does not exist", in_quotes(words[0]));
  arguments[0] = "org.apache.hadoop.examples.ExampleDriver";
  run_program(false, std::move(arguments));
}

int run_java_class(Words words) { run_program(false, {words.begin(), words.end()}); }

int run_classpath(Words words) {
  bool ignored = false;
  if (const auto line = read_command_line(words, kClasspathHelp, 0, {flag("glob", ignored)})) {
    print(client_classpath(line->conf) + '\n');
  }
  return 0;
}

}  // namespace quern::cli
