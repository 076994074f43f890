#include "jvm/java_runtime.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/process.hpp"
#include "base/system.hpp"
#include "config/keys/hadoop_command.hpp"
#include "config/resources.hpp"
#include "fs/hdfs_stand_in.hpp"
#include "jvm/bridge_jar.hpp"
#include "jvm/hadoop_installation.hpp"
#include "side_files/digest.hpp"

namespace quern {
namespace {

constexpr double kLongestTrainingSeconds = 120;

bool has(const std::vector<std::string>& list, const std::string& entry) {
  return std::ranges::find(list, entry) != list.end();
}

/// The absolute paths that a class path names, with each `*` replaced by its folder's jars.
std::vector<std::string> entries_of(std::string_view classpath) {
  std::vector<std::string> entries;
  for (const std::string& entry : split(classpath, ':')) {
    if (entry.empty()) continue;
    const Path path("", "", std::filesystem::absolute(entry).string());
    if (path.name() != "*") {
      entries.push_back(path.path());
      continue;
    }
    std::vector<std::string> names = names_in(path.parent().path());
    std::ranges::sort(names);
    for (const std::string& name : names) {
      if (lowercase(name).ends_with(".jar")) entries.push_back((path.parent() / name).path());
    }
  }
  return entries;
}

void add_stamp(const std::string& path, Digest& to) {
  struct stat facts {};
  ::stat(path.c_str(), &facts);
  to.add_field(path).add_number(static_cast<std::uint64_t>(facts.st_size));
  to.add_number(static_cast<std::uint64_t>(facts.st_mtime));
}

/// Removes all but the few newest of a folder's children whose names end in `suffix`.
void keep_newest(const std::string& folder, std::string_view suffix) {
  constexpr std::size_t kKept = 4;
  std::vector<std::pair<std::filesystem::file_time_type, std::string>> children;
  for (const std::string& name : names_in(folder)) {
    std::error_code gone;
    const std::string path = formatted("{}/{}", folder, name);
    if (name.ends_with(suffix))
      children.emplace_back(std::filesystem::last_write_time(path, gone), path);
  }
  std::ranges::sort(children, std::greater());
  for (std::size_t age = kKept; age < children.size(); ++age) remove_tree(children[age].second);
}

std::string install_own_jar(const std::string& folder) {
  const std::string builds = folder.substr(0, folder.rfind('/'));
  if (!claim_private_folder(builds)) fail("{} belongs to another user", in_quotes(builds));
  std::string jar = folder + "/quern.jar";
  if (make_folder(folder, 0700)) keep_newest(builds, "");
  if (!std::filesystem::exists(jar) || read_file(jar) != bridge_jar())
    replace_file(jar, bridge_jar());
  return jar;
}

}  // namespace

JavaRuntime::JavaRuntime(const Configuration& conf) : conf_(conf), java_(find_java()) {
  if (bridge_jar().empty()) {
    fail("this build of Quern cannot run Java; install Maven and a JDK, and build it again");
  }
  const std::string classpath = hadoop_classpath(conf);
  folder_ = formatted("{}/java/{}", xdg_folder("XDG_CACHE_HOME", ".cache"),
                      Digest().add(bridge_jar()).hex());
  // A class archive serves one spelling of the class path, however many links lead to the cache.
  jars_.push_back(std::filesystem::canonical(install_own_jar(folder_)));
  if (const auto site = site_folder()) add_entry(std::filesystem::absolute(*site));
  for (const std::string& entry : entries_of(classpath)) add_entry(entry);
  if (std::ranges::none_of(jars_, [](const std::string& jar) {
        return jar.find("hadoop", jar.rfind('/')) != std::string::npos;
      })) {
    fail(
        "Hadoop's jars are not on the class path {}; mend that, or unset it and run 'quern setup "
        "java'",
        in_quotes(classpath));
  }
  for (std::string& entry : entries_of(environment_value("HADOOP_CLASSPATH").value_or(""))) {
    if (!has(jars_, entry) && !has(folders_, entry)) users_entries_.push_back(std::move(entry));
  }
  Digest stamps;
  add_stamp(std::filesystem::canonical(java_), stamps);
  for (const std::string& jar : jars_) add_stamp(jar, stamps);
  archive_ = formatted("{}/{}.jsa", folder_, stamps.hex());
}

void JavaRuntime::add_entry(const std::string& entry) {
  const std::string name = Path("", "", entry).name();
  // Hadoop's examples and tests are users' programs, whose classes each attempt must load anew.
  const bool is_program =
      name.starts_with("hadoop-mapreduce-examples") || name.ends_with("-tests.jar");
  std::vector<std::string>& list = is_program                             ? users_entries_
                                   : std::filesystem::is_directory(entry) ? folders_
                                                                          : jars_;
  if (std::filesystem::exists(entry) && !has(list, entry)) list.push_back(entry);
}

void JavaRuntime::prepare_class_archive() const {
  // Java 13 and later can add to the archive that comes with them.
  const auto home = std::filesystem::canonical(java_).parent_path().parent_path();
  if (!keys::kClassArchive.get(conf_) || std::filesystem::exists(archive_) ||
      !std::filesystem::exists(home / "lib/server/classes.jsa")) {
    return;
  }
  note("Making an archive of Hadoop's classes, once, so that Java jobs start sooner.");
  const InterruptScope interrupts;
  const std::string draft = formatted("{}/{}", folder_, random_token());
  make_folder(draft, 0700);
  std::vector<std::string> java = java_command(false);
  java.insert(java.end(),
              {"-XX:TieredStopAtLevel=1", "-XX:ArchiveClassesAtExit=" + draft + "/archive"});
  std::vector<std::string> words = driver_words(std::move(java), false);
  words.insert(words.end(), {"class", "org.quern.driver.Training", draft});
  ChildProcess training({.program = java_,
                         .arguments = words,
                         .environment = current_environment(),
                         .descriptors = {-1, -1, -1}});
  const double deadline = steady_seconds() + kLongestTrainingSeconds;
  while (!training.exits_within(100) && steady_seconds() < deadline) throw_if_interrupted();
  if (training.has_exited() && training.wait().succeeded() &&
      std::filesystem::exists(draft + "/archive")) {
    Descriptor::open(draft + "/archive", O_RDONLY).sync();
    std::filesystem::rename(draft + "/archive", archive_);
  } else {
    replace_file(archive_, "");  // Jobs run without one, and do not try again.
  }
  remove_tree(draft);
  keep_newest(folder_, ".jsa");
}

std::vector<std::string> JavaRuntime::java_command(bool has_folders) const {
  std::vector<std::string> path = jars_;
  if (has_folders) path.insert(path.end(), folders_.begin(), folders_.end());
  std::vector<std::string> words{java_, "-cp", joined(path, ":"), "-XX:-UsePerfData",
                                 "-Dlog4j.configuration=org/quern/log4j.properties"};
  std::error_code missing;
  if (!std::filesystem::is_empty(archive_, missing) && !missing) {
    words.insert(words.end(), {"-XX:SharedArchiveFile=" + archive_, "-Xlog:cds*=off"});
  }
  if (is_on_stand_in(Path("hdfs:///"), conf_)) {
    words.push_back("-Dquern.hdfs.dir=" +
                    std::filesystem::absolute(stand_in_folder(conf_)).string());
    words.push_back("-Dquern.hdfs.aliases=" + stand_in_aliases(conf_));
  }
  return words;
}

std::vector<std::string> JavaRuntime::task_command() const {
  std::vector<std::string> words = java_command(true);
  // Tasks get only properties and module options: heap sizes and agents are meant for the driver.
  for (std::string& word : words_of_variable("HADOOP_OPTS")) {
    if (word.starts_with("-D") ||
        (word.starts_with("--add-") && word.find('=') != std::string::npos)) {
      words.push_back(std::move(word));
    }
  }
  return words;
}

std::vector<std::string> JavaRuntime::driver_command(bool speaks_hadoop) const {
  std::vector<std::string> words = java_command(true);
  words.push_back(formatted("-Xmx{}m", driver_heap() >> 20));
  add_client_options(words);
  return driver_words(std::move(words), speaks_hadoop);
}

std::vector<std::string> JavaRuntime::driver_words(std::vector<std::string> java,
                                                   bool speaks_hadoop) const {
  std::vector<std::string> engine{executable_path(), "java-engine",
                                  speaks_hadoop ? "hadoop" : "quern"};
  nlohmann::json options = nlohmann::json::object();
  for (const auto& [name, entry] : conf_.entries()) {
    if (entry.from_site) continue;
    engine.push_back(formatted("-D{}={}", name, entry.value));
    if (name.starts_with("quern.")) options[name] = entry.value;
  }
  engine.emplace_back("--");
  std::ranges::move(task_command(), std::back_inserter(engine));
  choose_collector(java);
  java.insert(
      java.end(),
      {"-Dquern.engine=" + nlohmann::json(engine).dump(), "-Dquern.options=" + options.dump(),
       "-Dquern.class.path=" + joined(users_entries_, ":"),
       formatted("-Dquern.yarn.notice={}", kYarnNotice), "org.quern.driver.Main"});
  return java;
}

std::uint64_t driver_heap() {
  constexpr std::uint64_t kLeast = 256 << 20;
  return std::max(usable_memory() / 8, kLeast);
}

void choose_collector(std::vector<std::string>& words) {
  const auto is_collector = [](const std::string& word) {
    return word.starts_with("-XX:+Use") && word.ends_with("GC");
  };
  if (std::ranges::none_of(words, is_collector)) words.emplace_back("-XX:+UseSerialGC");
}

}  // namespace quern
