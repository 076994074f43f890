#include "exec/yarn/container_task.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "base/error.hpp"
#include "base/exit_code.hpp"
#include "base/reaper.hpp"
#include "base/system.hpp"
#include "exec/yarn/cluster_commit.hpp"
#include "exec/yarn/container_attempt.hpp"
#include "exec/yarn/shipped_files.hpp"
#include "exec/yarn/shipped_program.hpp"
#include "jvm/bridge_file_system.hpp"
#include "task/current_key.hpp"

namespace quern::yarn {
namespace {

/// Holds the container's folder.
constexpr const char* kContainerVariable = "QUERN_CONTAINER";
/// Holds what the bridge's NativeProcess wants done.
constexpr const char* kDutyVariable = "QUERN_DUTY";
constexpr const char* kLibraryPath = "LD_LIBRARY_PATH";
constexpr int kFromJava = 3;
constexpr int kToJava = 4;

Descriptor take_pipe(int number) {
  if (::fcntl(number, F_SETFD, FD_CLOEXEC) != 0) {
    fail("{} is set, but only YARN should set it", kContainerVariable);
  }
  return {number, "Hadoop's JVM"};
}

/// Runs a C++ task in a copy of this process, and returns an exit code as a shell would; or none,
/// in that copy. The loader reads its search path only as a process starts, so only the copy finds
/// shipped libraries. It also has a reaper above it, for the processes that the task starts.
std::optional<int> run_in_task_folder(const JobFile& job, const std::string& container) {
  constexpr int kCodeBeforeSignals = 128;
  const auto folder =
      side_files_in_container(job.side_files, container, Path("/"))->make_task_folder("");
  if (std::filesystem::equivalent(".", folder->path())) return std::nullopt;
  Command command{.program = executable_path(),
                  .arguments = {executable_path()},
                  .environment = current_environment(),
                  .folder = folder->path(),
                  .descriptors = {-1, STDOUT_FILENO, STDERR_FILENO, kFromJava, kToJava}};
  folder->add_search_paths(command.environment);
  command.environment["PWD"] = folder->path();
  const ExitStatus status = ChildProcess(command).wait();
  return status.signal != 0 ? kCodeBeforeSignals + status.signal : status.code;
}

/// Commands get the node's own libraries, not those that came with Quern.
void restore_environment(const std::string& container) {
  std::vector<std::string> folders = split(environment_value(kLibraryPath).value_or(""), ':');
  std::erase(folders, formatted("{}/{}", container, ShippedProgram::kFolderLink));
  ::setenv(kLibraryPath, joined(folders, ":").c_str(), 1);
  ::unsetenv(kContainerVariable);
  ::unsetenv(kDutyVariable);
}

BridgeChannel open_channel() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return {take_pipe(kFromJava), take_pipe(kToJava)};
}

int do_attempt(const JobKind& kind, JobFile job, const std::string& container) {
  std::shared_ptr<Reaper> reaper;
  if (job.plan.executable.empty()) {
    // The reaper needs Quern's own libraries, so it starts before they leave the search path.
    reaper = Reaper::shared();
  } else if (const std::optional<int> code = run_in_task_folder(job, container)) {
    return *code;
  } else {
    CurrentKey::print_at_crash();
  }
  restore_environment(container);
  BridgeChannel channel = open_channel();
  const bool succeeded = run_container_attempt(kind, std::move(job), container, channel);
  std::fflush(nullptr);
  return succeeded ? 0 : 1;
}

/// For the duties that run none of the user's code.
int do_other_duty(const std::string& duty, JobFile job) {
  BridgeChannel channel = open_channel();
  FileSystems file_systems(job.plan.settings,
                           std::bind_front(open_through_bridge, std::ref(channel)));
  const JobFolder folder(file_systems, Path(job.job_folder));
  try {
    if (duty == "report crash") {
      report_crashed_attempt(folder, channel);
    } else if (duty == "commit") {
      job.plan.id = channel.call(Call("describe job")).text();
      commit_cluster_job(file_systems, std::move(job));
    } else {
      abort_cluster_job(file_systems, job.plan, folder);
    }
  } catch (const Error& error) {
    channel.call(Call("failed", printable(error.what(), "\n\t")));
    return 1;
  }
  channel.call(Call("succeeded"));
  return 0;
}

}  // namespace

std::string container_command() {
  // Braces after a dollar sign would be expanded by Hadoop's settings.
  return formatted(R"({0}="$PWD" {1}="$PWD/{2}:${1}" exec {2}/{3} {4}<&0 {5}>&1 </dev/null >&2)",
                   kContainerVariable, kLibraryPath, ShippedProgram::kFolderLink,
                   ShippedProgram::kExecutable, kFromJava, kToJava);
}

bool is_container_task() { return std::getenv(kContainerVariable) != nullptr; }

int run_container_task(const JobKind& kind) noexcept {
  return exit_code_of([&] {
    const std::string container = environment_value(kContainerVariable).value_or(".");
    JobFile job = JobFile::from_bytes(read_file(formatted("{}/{}", container, JobFile::kLink)));
    const std::string duty = environment_value(kDutyVariable).value_or("");
    return duty == "attempt" ? do_attempt(kind, std::move(job), container)
                             : do_other_duty(duty, std::move(job));
  });
}

}  // namespace quern::yarn
