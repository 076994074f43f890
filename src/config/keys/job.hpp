#pragma once

#include "base/system.hpp"
#include "config/setting.hpp"

/// Settings of a job as a whole, and those that Quern gives each task.
namespace quern::keys {

QUERN_SETTING<std::string> kJobName({.name = "mapreduce.job.name",
                                     .old_names = "mapred.job.name",
                                     .help = "The job's name."});
QUERN_SETTING<std::string> kFramework({.name = "mapreduce.framework.name",
                                       .fallback = "local",
                                       .help = "Where tasks run: `local` or `yarn`."});
QUERN_SETTING<std::string> kDefaultFileSystem(
    {.name = "fs.defaultFS",
     .fallback = "file:///",
     .old_names = "fs.default.name",
     .help = "The file system of paths that have no scheme."});
QUERN_SETTING<std::int64_t> kLocalBlockSize({.name = "fs.local.block.size",
                                             .fallback = "33554432",
                                             .help = "The block size that local files report."});
QUERN_SETTING<std::string> kInputPaths({.name = "mapreduce.input.fileinputformat.inputdir",
                                        .old_names = "mapred.input.dir",
                                        .help = "Input paths and patterns, between commas."});
QUERN_SETTING<std::string> kOutputPath({.name = "mapreduce.output.fileoutputformat.outputdir",
                                        .old_names = "mapred.output.dir",
                                        .help = "The output folder, which must not exist."});
QUERN_SETTING<int> kReducers({.name = "mapreduce.job.reduces",
                              .fallback = "1",
                              .old_names = "mapred.reduce.tasks",
                              .help = "The number of reduce tasks; 0 for a map-only job."});
QUERN_SETTING<int> kMapAttempts({.name = "mapreduce.map.maxattempts",
                                 .fallback = "4",
                                 .old_names = "mapred.map.max.attempts",
                                 .help = "How often a map task is tried. Unless this is "
                                         "given, the same failure twice ends the job."});
QUERN_SETTING<int> kReduceAttempts({.name = "mapreduce.reduce.maxattempts",
                                    .fallback = "4",
                                    .old_names = "mapred.reduce.max.attempts",
                                    .help = "The same for a reduce task."});
QUERN_SETTING<int> kMapFailurePercent(
    {.name = "mapreduce.map.failures.maxpercent",
     .fallback = "0",
     .old_names = "mapred.max.map.failures.percent",
     .help = "The share of map tasks that may fail for good. The job names them, and goes on."});
QUERN_SETTING<int> kReduceFailurePercent({.name = "mapreduce.reduce.failures.maxpercent",
                                          .fallback = "0",
                                          .old_names = "mapred.max.reduce.failures.percent",
                                          .help = "The same for reduce tasks."});
QUERN_SETTING<std::int64_t> kSkipRecords(
    {.name = "quern.skip.records",
     .fallback = "0",
     .help = "How many records on which a mapper fails are set aside in the output's `_skipped`."});
QUERN_SETTING<bool> kQuiet({.name = "quern.quiet",
                            .fallback = "false",
                            .help = "Whether the job prints only its warnings."});
QUERN_SETTING<std::int64_t> kTaskTimeout(
    {.name = "mapreduce.task.timeout",
     .fallback = "600000",
     .old_names = "mapred.task.timeout",
     .help =
         "Milliseconds that a task may go without reading, writing or reporting; 0 for no limit."});
QUERN_SETTING<bool> kMarkSuccess({.name = "mapreduce.fileoutputcommitter.marksuccessfuljobs",
                                  .fallback = "true",
                                  .help = "Whether the output gets a `_SUCCESS` file."});
QUERN_SETTING<std::string> kOptionFiles({.name = "tmpfiles",
                                         .help = "What `-files` and `-file` named."});
QUERN_SETTING<std::string> kOptionArchives({.name = "tmparchives",
                                            .help = "What `-archives` named."});
QUERN_SETTING<std::string> kOptionLibraries({.name = "tmpjars", .help = "What `-libjars` named."});

QUERN_SETTING<ByteSize> kMemory(
    {.name = "quern.memory",
     .help = "The engine's budget, such as `256m`. By default half of what the machine or its "
             "control group allows."});
QUERN_SETTING<int> kThreads(
    {.name = "quern.threads",
     .help =
         "How many tasks run at once. By default the cores that the process may use, and up to "
         "twice as many for Streaming commands as a phase ends, and for tasks that write to S3."});
QUERN_SETTING<std::string> kTemporaryFolder(
    {.name = "quern.tmp.dir", .help = "Where spills go. By default `TMPDIR`, or else `/var/tmp`."});
QUERN_SETTING<std::string> kChecks(
    {.name = "quern.checks",
     .fallback = "fail",
     .help = "What happens when a check foretells a wrong result: `fail` stops the job, and `warn` "
             "lets it go on."});
QUERN_SETTING<bool> kSyncOutput(
    {.name = "quern.output.sync",
     .fallback = "true",
     .help = "Whether the output reaches the disk before it gets its name. Without that, a power "
             "cut can leave a finished job's files empty."});

QUERN_SETTING<std::string> kJobId({.name = "mapreduce.job.id",
                                   .old_names = "mapred.job.id",
                                   .help = "The job's id.",
                                   .scope = SettingScope::kTask});
QUERN_SETTING<std::string> kTaskId({.name = "mapreduce.task.id",
                                    .old_names = "mapred.tip.id",
                                    .help = "The task's id.",
                                    .scope = SettingScope::kTask});
QUERN_SETTING<std::string> kAttemptId({.name = "mapreduce.task.attempt.id",
                                       .old_names = "mapred.task.id",
                                       .help = "The attempt's id.",
                                       .scope = SettingScope::kTask});
QUERN_SETTING<bool> kTaskIsMap({.name = "mapreduce.task.ismap",
                                .old_names = "mapred.task.is.map",
                                .help = "Whether the task is a map.",
                                .scope = SettingScope::kTask});
QUERN_SETTING<int> kTaskPartition({.name = "mapreduce.task.partition",
                                   .old_names = "mapred.task.partition",
                                   .help = "The task's number.",
                                   .scope = SettingScope::kTask});
QUERN_SETTING<std::string> kTaskOutputFolder(
    {.name = "mapreduce.task.output.dir",
     .old_names = "mapred.work.output.dir",
     .help = "Files made here join the job's output if the attempt succeeds.",
     .scope = SettingScope::kTask});
QUERN_SETTING<std::string> kMapInputFile({.name = "mapreduce.map.input.file",
                                          .old_names = "map.input.file",
                                          .help = "The file that a map task reads.",
                                          .scope = SettingScope::kTask});
QUERN_SETTING<std::int64_t> kMapInputStart({.name = "mapreduce.map.input.start",
                                            .old_names = "map.input.start",
                                            .help = "Where its split starts.",
                                            .scope = SettingScope::kTask});
QUERN_SETTING<std::int64_t> kMapInputLength({.name = "mapreduce.map.input.length",
                                             .old_names = "map.input.length",
                                             .help = "Its split's length.",
                                             .scope = SettingScope::kTask});
QUERN_SETTING<std::string> kUserName({.name = "mapreduce.job.user.name",
                                      .help = "Who submitted the job.",
                                      .scope = SettingScope::kTask});

/// kThreads, or its default.
inline int threads_of(const Configuration& conf) {
  constexpr int kMostThreads = 2048;
  return kThreads.is_set(conf) ? kThreads.get_within(conf, 1, kMostThreads) : usable_cores();
}

}  // namespace quern::keys
