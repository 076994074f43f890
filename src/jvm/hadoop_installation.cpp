#include "jvm/hadoop_installation.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/process.hpp"
#include "base/system.hpp"
#include "config/keys/cluster.hpp"
#include "config/resources.hpp"
#include "jvm/hadoop_download.hpp"

namespace quern {
namespace {

/// The `bin` of the folder that a variable names, and then PATH.
std::vector<std::string> folders_to_search(const char* home_variable) {
  std::vector<std::string> folders = split(environment_value("PATH").value_or(""), ':');
  if (const auto home = environment_value(home_variable))
    folders.insert(folders.begin(), *home + "/bin");
  return folders;
}

/// Where pip has installed Quern, a script stands in for the link.
bool is_link_to_quern(const std::string& program) {
  const std::filesystem::path target = std::filesystem::canonical(program);
  return target.filename() == "quern" || target.native().ends_with("/quern/hadoop/bin/hadoop") ||
         std::filesystem::equivalent(target, executable_path());
}

/// The `hadoop` commands that this process is running under, at Quern's request. Those that have
/// started Quern again are wrappers around it, and calling them would never end.
constexpr const char* kCalledHadoops = "QUERN_CALLED_HADOOPS";

/// What `hadoop classpath` prints, which takes it well under a second.
std::string read_classpath(const Descriptor& output, const ChildProcess& child) {
  constexpr double kPatienceSeconds = 120;
  constexpr std::size_t kLongestOutput = 16 << 20;
  constexpr int kPollMs = 100;
  const double deadline = steady_seconds() + kPatienceSeconds;
  std::string printed;
  std::array<char, 4096> block{};
  while (steady_seconds() < deadline && printed.size() <= kLongestOutput) {
    throw_if_interrupted();
    // A process that the script left behind may hold the pipe open.
    const bool has_exited = child.has_exited();
    pollfd readable{.fd = output.get(), .events = POLLIN};
    const bool is_ready = ::poll(&readable, 1, has_exited ? 0 : kPollMs) > 0;
    const std::size_t count = is_ready ? output.read(block) : 0;
    printed.append(block.data(), count);
    if (count == 0 && (has_exited || (is_ready && child.exits_within(kPollMs)))) return printed;
  }
  fail("`hadoop classpath` does not end; mend that, or set {}", keys::kHadoopClasspath.name);
}

std::string ask_for_classpath(const std::string& hadoop) {
  Pipe output = Pipe::open(hadoop);
  Environment environment = environment_for_hadoop(hadoop);
  environment.erase("HADOOP_CLASSPATH");  // Those are the user's classes, not Hadoop's.
  ChildProcess child({.program = hadoop,
                      .arguments = {hadoop, "classpath"},
                      .environment = std::move(environment),
                      .descriptors = {-1, output.write_end.get(), 2}});
  output.write_end.close();
  const std::string printed(trimmed(read_classpath(output.read_end, child)));
  if (const ExitStatus status = child.wait(); !status.succeeded()) {
    fail("`{} classpath` {}; mend that, or set {}", hadoop, status.describe(),
         keys::kHadoopClasspath.name);
  }
  return printed.substr(printed.rfind('\n') + 1);  // Sites' scripts may greet first.
}

}  // namespace

std::string find_java() {
  if (auto java = find_on_path("java", joined(folders_to_search("JAVA_HOME"), ":"))) return *java;
  fail(
      "this needs Java, and there is none in JAVA_HOME or on PATH; install it, as by 'apt install "
      "default-jre-headless'");
}

Environment environment_for_hadoop(const std::string& hadoop) {
  Environment environment = current_environment();
  environment[kCalledHadoops] += hadoop + '\n';
  return environment;
}

std::optional<std::string> find_hadoop() {
  const auto called = split(environment_value(kCalledHadoops).value_or(""), '\n');
  for (const std::string& folder : folders_to_search("HADOOP_HOME")) {
    auto found = find_on_path("hadoop", folder);
    if (found && !is_link_to_quern(*found) && std::ranges::count(called, *found) == 0) return found;
  }
  return std::nullopt;
}

std::string hadoop_classpath(const Configuration& conf) {
  std::string given = keys::kHadoopClasspath.get(conf);
  if (!given.empty()) return given;
  if (const auto hadoop = find_hadoop()) return ask_for_classpath(*hadoop);
  if (std::filesystem::is_directory(fetched_jars_folder())) return fetched_jars_folder() + "/*";
  fail(
      "this needs Hadoop's jars, and Hadoop's own `hadoop` command is neither in HADOOP_HOME nor "
      "on PATH. Run 'quern setup java' to fetch them, or set {}",
      keys::kHadoopClasspath.name);
}

std::string client_classpath(const Configuration& conf) {
  std::string path = hadoop_classpath(conf);
  if (const auto site = site_folder()) path = formatted("{}:{}", *site, path);
  if (const auto users = environment_value("HADOOP_CLASSPATH")) path += ":" + *users;
  return path;
}

std::vector<std::string> words_of_variable(const char* name) {
  std::vector<std::string> words = split(environment_value(name).value_or(""), ' ');
  std::erase(words, "");
  return words;
}

void add_client_options(std::vector<std::string>& words) {
  for (const char* variable : {"HADOOP_OPTS", "HADOOP_CLIENT_OPTS"}) {
    std::ranges::move(words_of_variable(variable), std::back_inserter(words));
  }
}

Command hadoop_java_command(const Configuration& conf, const std::string& jar,
                            const std::string& main_class) {
  // This JVM moves no records, so a quick start matters more than peak speed.
  constexpr const char* kQuickStart = "-XX:TieredStopAtLevel=1";
  Command command{.environment = current_environment()};
  std::vector<std::string>& words = command.arguments;
  if (const auto hadoop = keys::kHadoopClasspath.get(conf).empty() ? find_hadoop() : std::nullopt) {
    command.environment = environment_for_hadoop(*hadoop);
    command.environment["HADOOP_CLIENT_OPTS"].insert(0, formatted("{} ", kQuickStart));
    words = {*hadoop, "jar", jar, main_class};
  } else {
    words = {find_java(), kQuickStart};
    add_client_options(words);
    words.insert(words.end(), {"-cp", formatted("{}:{}", client_classpath(conf), jar), main_class});
  }
  command.program = words.front();
  return command;
}

}  // namespace quern
