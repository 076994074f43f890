#pragma once

#include <span>
#include <string>

/// Each subcommand gets the words after its name, and returns the exit code or throws.
namespace quern::cli {

using Words = std::span<const std::string>;

int run_cache(Words words);
int run_check(Words words);
int run_fs(Words words);
int run_jar(Words words);
int run_jobs(Words words);
int run_kill(Words words);
int run_logs(Words words);
int run_replay(Words words);
int run_report(Words words);
int run_settings(Words words);
int run_setup(Words words);
int run_streaming(Words words);
int run_splits(Words words);
int run_version(Words words);

/// `hadoop CLASS`, `hadoop classpath`, and `hadoop jar` for a jar that is not Streaming's.
int run_java_class(Words words);
int run_classpath(Words words);
int run_java_jar(Words words);
/// `mapred job`.
int run_hadoop_job(Words words);
/// The driver, which a Java program's JVM starts and submits its jobs to.
int run_java_engine(Words words);

bool asks_for_help(Words words);

/// Quern started through a link named `hadoop`, `hdfs`, `mapred` or `yarn`.
bool is_hadoop_program(std::string_view program);
int run_hadoop_program(std::string_view program, Words words);

}  // namespace quern::cli
