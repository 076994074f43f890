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
#include "config/resources.hpp"
#include "jvm/hadoop_download.hpp"
#include "jvm/hadoop_installation.hpp"
#include "jvm/java_runtime.hpp"

namespace quern::cli {
namespace {

constexpr std::string_view kClasspathHelp = R"help(Usage: quern classpath

Prints the class path of the Hadoop that Java jobs run with, as 'hadoop classpath' does.

Example:
  javac -cp "$(quern classpath)" WordCount.java
)help";

constexpr std::string_view kSetupHelp = R"(Usage: quern setup java

Prepares this machine for 'quern jar'. Unless a Hadoop is installed, this has Maven fetch Hadoop's
jars into quern under XDG_DATA_HOME or ~/.local/share. It needs Java and Maven.

Example:
  quern setup java
)";

/// The site's settings, and those `-D` options that bear on how the program is started. Its
/// arguments are its own, so nothing in them is an error here.
Configuration launch_settings(Words words) {
  Configuration conf = Configuration::from_site_files();
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (!words[at].starts_with("-D")) continue;
    const std::string definition =
        words[at] == "-D" && at + 1 < words.size() ? words[++at] : words[at].substr(2);
    const std::size_t equals = definition.find('=');
    const std::string name = definition.substr(0, equals);
    if (equals != std::string::npos &&
        (name.starts_with("quern.") || name == keys::kFramework.name)) {
      conf.set(name, definition.substr(equals + 1));
    }
  }
  return conf;
}

std::string full_classpath(const Configuration& conf) {
  std::string path = hadoop_classpath(conf);
  if (const auto site = site_folder()) path = formatted("{}:{}", *site, path);
  if (const auto users = environment_value("HADOOP_CLASSPATH")) path += ":" + *users;
  return path;
}

std::vector<std::string> hadoops_own_command(bool is_jar, const Configuration& conf) {
  if (const auto hadoop = find_hadoop(); hadoop && !keys::kHadoopClasspath.is_set(conf)) {
    return is_jar ? std::vector<std::string>{*hadoop, "jar"} : std::vector{*hadoop};
  }
  std::vector<std::string> words{find_java(), "-cp", full_classpath(conf)};
  for (const char* variable : {"HADOOP_OPTS", "HADOOP_CLIENT_OPTS"}) {
    std::ranges::move(words_of_variable(variable), std::back_inserter(words));
  }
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
[[noreturn]] void run_program(bool is_jar, Words arguments) {
  const Configuration conf = launch_settings(arguments);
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
  if (!std::filesystem::is_regular_file(words[0]))
    fail("the jar {} does not exist", in_quotes(words[0]));
  run_program(true, words);
}

int run_java_class(Words words) { run_program(false, words); }

int run_classpath(Words words) {
  bool ignored = false;
  if (const auto line = read_command_line(words, kClasspathHelp, 0, {flag("glob", ignored)})) {
    print(full_classpath(line->conf) + '\n');
  }
  return 0;
}

int run_setup(Words words) {
  const auto line = read_command_line(words, kSetupHelp, 1);
  if (!line) return 0;
  if (line->operand(0) != "java") fail_usage("say what to set up: 'quern setup java'");
  find_java();
  if (keys::kHadoopClasspath.is_set(line->conf) || find_hadoop()) {
    note("Java jobs will use the jars of the Hadoop that is installed.");
  } else if (!std::filesystem::exists(fetched_jars_folder())) {
    note(formatted("Fetching Hadoop's jars through Maven into {}",
                   in_quotes(fetched_jars_folder())));
    fetch_hadoop_jars();
  }
  JavaRuntime(line->conf).prepare_class_archive();
  note("Ready: 'quern jar JAR' runs a job, and 'quern classpath' is for compiling one.");
  return 0;
}

}  // namespace quern::cli
