#include <algorithm>
#include <array>
#include <vector>

#include "base/error.hpp"
#include "base/exit_code.hpp"
#include "base/log.hpp"
#include "cli/subcommands.hpp"
#include "exec/yarn/container_task.hpp"
#include "kinds/streaming/streaming_job.hpp"

namespace quern::cli {
namespace {

struct Subcommand {
  std::string_view name;
  int (*run)(Words);
  std::string_view summary;
};

constexpr std::array kSubcommands{
    Subcommand{"streaming", run_streaming, "Run a Hadoop Streaming job."},
    Subcommand{"jar", run_jar, "Run a Java job's jar, as 'hadoop jar' would."},
    Subcommand{"cache", run_cache, "List or clean this machine's cache of side files."},
    Subcommand{"splits", run_splits, "Explain how many map tasks an input gets, and where."},
    Subcommand{"fs", run_fs, "Hadoop's file shell, for local files, HDFS and S3."},
    Subcommand{"setup", run_setup, "Fetch Hadoop's jars for Java jobs, or the Parquet library."},
    Subcommand{"classpath", run_classpath, "Print Hadoop's class path, to compile a Java job."},
    Subcommand{"version", run_version, "Print the release of Hadoop that Quern stands in for."},
    Subcommand{"jobs", run_jobs, "List the jobs that are running or have run."},
    Subcommand{"kill", run_kill, "Stop a running job, on this machine or on YARN."},
    Subcommand{"logs", run_logs, "Show what a job's tasks printed."},
    Subcommand{"replay", run_replay, "Run a failed task again, or find the line that fails it."},
    Subcommand{"check", run_check, "Find out whether a job would give other results on a cluster."},
    Subcommand{"report", run_report, "Write an HTML page on where a job's time went."},
    Subcommand{"settings", run_settings, "List the settings that Quern reads."},
};

std::string overview() {
  std::string text =
      "Quern runs Hadoop MapReduce jobs natively, on this machine or on YARN.\n\n"
      "Usage: quern COMMAND [ARGUMENTS]\n"
      "       quern --help | --version\n\n";
  for (const Subcommand& subcommand : kSubcommands) {
    text += formatted("  {:<10} {}\n", subcommand.name, subcommand.summary);
  }
  return text + "\n'quern COMMAND --help' gives its options and examples.\n";
}

int dispatch(Words words) {
  if (words.empty()) throw UsageError("no command given\n\n" + overview());
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "-help" || name == "help") {
    print(overview());
    return 0;
  }
  if (name == "--version") {
    print("Quern " QUERN_VERSION "\n");
    return 0;
  }
  if (name == "java-engine") return run_java_engine(words.subspan(1));
  std::vector<std::string> names;
  for (const Subcommand& subcommand : kSubcommands) {
    if (subcommand.name == name) return subcommand.run(words.subspan(1));
    names.emplace_back(subcommand.name);
  }
  const auto meant = nearest(name, names);
  fail_usage("unknown command {}; {}", in_quotes(name),
             meant ? formatted("did you mean {}?", *meant) : "'quern --help' lists the commands");
}

}  // namespace
}  // namespace quern::cli

int main(int argc, char** argv) {
  if (quern::yarn::is_container_task())
    return quern::yarn::run_container_task(quern::streaming_job());
  return quern::exit_code_of([&] {
    const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    std::string_view program = argc > 0 ? argv[0] : "";
    program.remove_prefix(program.rfind('/') + 1);
    return quern::cli::is_hadoop_program(program) ? quern::cli::run_hadoop_program(program, words)
                                                  : quern::cli::dispatch(words);
  });
}
