#pragma once

#include "config/setting.hpp"

/// Settings of `quern fs` and `quern jar`, and of the folder that stands in for HDFS.
namespace quern::keys {

inline const Setting<std::string> kStandInFolder(
    {.name = "quern.hdfs.dir",
     .help = "Where `hdfs:///` paths live when no cluster is configured. By default "
             "`$quern_hdfs_dir`, or else `quern/hdfs` under `XDG_DATA_HOME`."});
inline const Setting<bool> kClassArchive(
    {.name = "quern.java.class-archive",
     .fallback = "true",
     .help =
         "Whether the first Java job takes some seconds to make an archive of Hadoop's classes, "
         "from which later ones start sooner."});
inline const Setting<double> kTrashMinutes(
    {.name = "fs.trash.interval",
     .fallback = "0",
     .help = "If above 0, here or at the NameNode, `fs -rm` moves files to the trash.",
     .scope = SettingScope::kCluster});
inline const Setting<std::int64_t> kSafeDeleteLimit(
    {.name = "hadoop.shell.safely.delete.limit.num.files",
     .fallback = "100",
     .help = "`fs -rm -safely` asks before it deletes more files than this.",
     .scope = SettingScope::kCluster});

}  // namespace quern::keys
