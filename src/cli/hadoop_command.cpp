#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "cli/subcommands.hpp"

namespace quern::cli {
namespace {

constexpr std::string_view kJarHelp = R"(Usage: quern jar JAR [MAIN] [ARGUMENTS]

Runs a Java program as 'hadoop jar' does, with its jobs on Quern's engine. MAIN is the main class,
unless the jar names one. A program that uses ToolRunner takes -D, -files, -libjars and -archives.
Any program takes Quern's own settings, as in -D quern.threads=2, and does not see those words.
Hadoop's jars come from quern.hadoop.classpath, the installed Hadoop, or else 'quern setup java'.

For .../hadoop-streaming*.jar, which need not exist, this runs 'quern streaming ARGUMENTS', and logs
as Hadoop's client does. Nor need .../hadoop-mapreduce-examples*.jar exist.

Examples:
  quern jar wordcount.jar WordCount books counts
  quern jar join.jar -libjars h2.jar -files cities.tsv visits joined
  quern jar hadoop-streaming.jar -input logs -output counts -mapper 'cut -f1' -reducer 'uniq -c'
)";

constexpr std::string_view kVersionHelp = R"(Usage: quern version

Prints the release of Hadoop that Quern is compatible with, then Quern's own.

Example:
  quern version | head -1
)";

int run_streaming_as_hadoop(Words words) {
  set_log_style(LogStyle::kHadoop);
  return run_streaming(words);
}

int run_jar_as_hadoop(Words words) {
  set_log_style(LogStyle::kHadoop);
  return run_jar(words);
}

bool looks_like_class(const std::string& word) {
  return word.find('.') != std::string::npos || (word[0] >= 'A' && word[0] <= 'Z');
}

void add_jvm_option(const std::string& option) {
  constexpr const char* kVariable = "HADOOP_CLIENT_OPTS";
  if (option.find(' ') != std::string::npos) {
    fail_usage("a system property cannot hold a space: {}", in_quotes(option));
  }
  const std::string options = formatted("{} {}", environment_value(kVariable).value_or(""), option);
  if (::setenv(kVariable, options.c_str(), 1) != 0) fail_errno("cannot set", kVariable);
}

/// Hadoop 3's script hands any first word with a dot to Java as the class, so `-Da.b=c CLASS` sets
/// a system property there. Quern's own settings move behind the class, where they are read.
int run_class_as_hadoop(Words words) {
  const auto name =
      std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with("-D"); });
  if (name == words.end() || !looks_like_class(*name)) {
    fail_usage("{} must be followed by a class; give settings after the command",
               in_quotes(words[0]));
  }
  std::vector<std::string> command{*name};
  for (const std::string& property : Words(words.begin(), name)) {
    property.starts_with("-Dquern.") ? command.push_back(property) : add_jvm_option(property);
  }
  command.insert(command.end(), name + 1, words.end());
  set_log_style(LogStyle::kHadoop);
  if (*name == "org.apache.hadoop.streaming.HadoopStreaming") {
    return run_streaming(Words(command).subspan(1));
  }
  return run_java_class(command);
}

struct HadoopCommand {
  std::string_view program;
  std::string_view name;
  int (*run)(Words);
};

constexpr auto kHadoopCommands = std::to_array<HadoopCommand>({
    {"hadoop", "fs", run_fs},
    {"hadoop", "dfs", run_fs},
    {"hadoop", "jar", run_jar_as_hadoop},
    {"hadoop", "streaming", run_streaming_as_hadoop},
    {"hadoop", "job", run_hadoop_job},
    {"hadoop", "classpath", run_classpath},
    {"hadoop", "version", run_version},
    {"hdfs", "dfs", run_fs},
    {"hdfs", "classpath", run_classpath},
    {"hdfs", "version", run_version},
    {"mapred", "streaming", run_streaming_as_hadoop},
    {"mapred", "job", run_hadoop_job},
    {"mapred", "classpath", run_classpath},
    {"mapred", "version", run_version},
    {"yarn", "jar", run_jar_as_hadoop},
    {"yarn", "classpath", run_classpath},
    {"yarn", "version", run_version},
});

/// Takes the options of Hadoop's start scripts, and returns the words after them.
Words after_script_options(Words words) {
  while (words.size() > 1 && (words[0] == "--config" || words[0] == "--loglevel")) {
    // In the environment it also reaches the commands that tasks run.
    if (words[0] == "--config" &&
        ::setenv("HADOOP_CONF_DIR", std::filesystem::absolute(words[1]).c_str(), 1) != 0) {
      fail_errno("cannot use the folder", words[1]);
    }
    words = words.subspan(2);
  }
  return words;
}

}  // namespace

bool asks_for_help(Words words) {
  return !words.empty() && (words[0] == "--help" || words[0] == "-help" || words[0] == "-h");
}

int run_jar(Words words) {
  if (asks_for_help(words)) {
    print(kJarHelp);
    return 0;
  }
  if (words.empty()) fail_usage("no jar given; see 'quern jar --help'");
  const std::string name = words[0].substr(words[0].rfind('/') + 1);
  if (!name.starts_with("hadoop") || name.find("streaming") == name.npos ||
      !name.ends_with(".jar")) {
    return run_java_jar(words);
  }
  return run_streaming_as_hadoop(words.subspan(1));
}

int run_version(Words words) {
  if (!words.empty() && !asks_for_help(words)) fail_usage("'version' takes no arguments");
  // Clients choose their dialect by the first number that they find.
  print(words.empty() ? "Hadoop 3.4.2\nProvided by Quern " QUERN_VERSION "\n" : kVersionHelp);
  return 0;
}

bool is_hadoop_program(std::string_view program) {
  return std::ranges::find(kHadoopCommands, program, &HadoopCommand::program) !=
         kHadoopCommands.end();
}

int run_hadoop_program(std::string_view program, Words words) {
  words = after_script_options(words);
  std::vector<std::string> names;
  for (const HadoopCommand& command : kHadoopCommands) {
    if (command.program != program) continue;
    if (!words.empty() && command.name == words[0]) return command.run(words.subspan(1));
    names.emplace_back(command.name);
  }
  if (!words.empty() && looks_like_class(words[0])) return run_class_as_hadoop(words);
  names.emplace_back("CLASS");
  const std::string usage = formatted("This {0} is Quern. Usage: {0} [--config DIR] {1} ...",
                                      program, joined(names, "|"));
  if (asks_for_help(words)) {
    print(usage + '\n');
    return 0;
  }
  if (words.empty()) throw UsageError(usage);
  fail_usage("{} is not supported. {}", in_quotes(formatted("{} {}", program, words[0])), usage);
}

}  // namespace quern::cli
