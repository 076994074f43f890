#pragma once

#include "config/setting.hpp"

/// Settings of `quern fs` and `quern jar`, and of what stands in for HDFS and the local runner.
namespace quern::keys {

QUERN_SETTING<std::string> kStandInFolder(
    {.name = "quern.hdfs.dir",
     .help = "Where `hdfs:///` paths live when no cluster is configured. By default "
             "`$quern_hdfs_dir`, or else `quern/hdfs` under `XDG_DATA_HOME`."});
QUERN_SETTING<std::string> kStandInAliases(
    {.name = "quern.hdfs.aliases",
     .help = "Addresses such as `localhost:9000`, with commas between them, whose `hdfs://` paths "
             "are in `quern.hdfs.dir` too. By default `$quern_hdfs_aliases`."});
QUERN_SETTING<bool> kClassArchive(
    {.name = "quern.java.class-archive",
     .fallback = "true",
     .help =
         "Whether the first Java job takes some seconds to make an archive of Hadoop's classes, "
         "from which later ones start sooner."});
QUERN_SETTING<bool> kShareStatics(
    {.name = "quern.java.share-statics",
     .fallback = "false",
     .help =
         "Whether every static field that a Java job's tasks change reaches the later tasks and "
         "the `main` that read it, as on Hadoop's local runner. Tasks then run one at a time."});
QUERN_SETTING<std::string> kTaskFolder(
    {.name = "quern.task.folder",
     .fallback = "private",
     .help = "Where tasks run on this machine: `private`, in a folder for each attempt; or "
             "`launch`, one at a time in the folder in which the job was started."});
QUERN_SETTING<double> kTrashMinutes(
    {.name = "fs.trash.interval",
     .fallback = "0",
     .help = "If above 0, here or at the NameNode, `fs -rm` moves files to the trash.",
     .scope = SettingScope::kCluster});
QUERN_SETTING<std::int64_t> kSafeDeleteLimit(
    {.name = "hadoop.shell.safely.delete.limit.num.files",
     .fallback = "100",
     .help = "`fs -rm -safely` asks before it deletes more files than this.",
     .scope = SettingScope::kCluster});

}  // namespace quern::keys
