#include "kinds/streaming/program_search.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.hpp"
#include "kinds/streaming/environment.hpp"
#include "kinds/streaming/invocation.hpp"
#include "kinds/streaming/script_checks.hpp"
#include "kinds/streaming/unshipped_files.hpp"
#include "side_files/missing_file.hpp"

namespace quern {
namespace {

bool is_plain_file(const std::string& path) {
  struct stat facts {};
  return ::stat(path.c_str(), &facts) == 0 && S_ISREG(facts.st_mode);
}

std::string find_program(const std::string& name, const Command& command,
                         const Configuration& conf) {
  std::string here = in_task_folder(name, command);
  if (is_plain_file(here) && ::access(here.c_str(), X_OK) == 0) return here;
  if (is_bare_name(name)) {
    if (auto found = find_on_command_path(name, command)) return *found;
  }
  if (is_plain_file(here)) {
    struct statvfs volume {};
    if (::statvfs(here.c_str(), &volume) == 0 && (volume.f_flag & ST_NOEXEC) != 0) {
      fail(
          "{} lies on a file system that is mounted noexec; ship it with -files and set "
          "quern.cache.dir to a folder on another, or put its interpreter before it",
          in_quotes(name));
    }
    fail("{} is not executable; run chmod +x on it, or ship it with -files", in_quotes(name));
  }
  if (name.find('=') < name.find('/')) {
    fail("no shell runs the command, so {} sets no variable; put 'env' before it, or use -cmdenv",
         in_quotes(name));
  }
  fail("{}", describe_missing_program(name, command, conf));
}

/// Hadoop would make a program in the launch folder executable. Quern leaves the user's file as it
/// is, and starts its interpreter, or else the copy that was shipped.
void start_without_chmod(std::vector<std::string>& words, const TaskFolder& folder) {
  const std::string own = formatted("{}/{}", folder.working_folder(), words.at(0));
  if (words[0].starts_with('/') || !is_plain_file(own) || ::access(own.c_str(), X_OK) == 0) return;
  const std::vector<std::string> interpreter = ScriptHead(own, words[0]).interpreter();
  const std::string shipped = formatted("{}/{}", folder.path(), words[0]);
  if (!interpreter.empty()) {
    words[0] = own;
    words.insert(words.begin(), interpreter.begin(), interpreter.end());
  } else if (is_plain_file(shipped)) {
    words[0] = shipped;
  }
}

}  // namespace

std::string in_task_folder(const std::string& name, const Command& command) {
  return name.starts_with('/') ? name : formatted("{}/{}", command.folder, name);
}

std::string command_path(const Command& command) {
  const auto path = command.environment.find("PATH");
  return path != command.environment.end() ? path->second : "/usr/bin:/bin";
}

std::optional<std::string> find_on_command_path(std::string_view name, const Command& command) {
  for (const std::string& folder : split(command_path(command), ':')) {
    if (auto found = find_on_path(name, in_task_folder(folder, command))) return found;
  }
  return std::nullopt;
}

std::string describe_missing_program(const std::string& name, const Command& command,
                                     const Configuration& conf) {
  std::optional<std::string> advice = ShippedNames(conf).explain_missing(name, command.folder);
  if (!advice && program_family(name) == "python" && find_on_command_path("python3", command)) {
    advice = "install it, or call 'python3'";
  }
  if (name.starts_with('/')) {
    return formatted(
        "there is no program {}; {}", in_quotes(name),
        advice.value_or("install it, or ship it with -files and call it by its base name"));
  }
  return formatted(
      "there is no program {} among the job's files{}; {}", in_quotes(name),
      is_bare_name(name) ? formatted(" or on the PATH ({})", printable(command_path(command))) : "",
      advice.value_or("ship it with -files and call it by its base name, or give its full path"));
}

Command resolve_command(std::vector<std::string> words, TaskContext& context) {
  const TaskFolder& folder = context.folder();
  if (folder.working_folder() == folder.path()) {
    borrow_unshipped_files(words, context);
  } else {
    start_without_chmod(words, folder);
  }
  Command command{.arguments = std::move(words),
                  .environment = command_environment(context),
                  .folder = folder.working_folder()};
  command.program = find_program(command.arguments.at(0), command, context.conf());
  // Interpreters find their libraries from the name that they were started under.
  command.arguments[0] = command.program;
  return command;
}

}  // namespace quern
