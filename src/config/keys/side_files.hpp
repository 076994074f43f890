#pragma once

#include "config/setting.hpp"

/// Settings of the distributed cache.
namespace quern::keys {

QUERN_SETTING<std::string> kCacheFiles(
    {.name = "mapreduce.job.cache.files",
     .old_names = "mapred.cache.files",
     .help = "URIs of files that every task finds in its folder."});
QUERN_SETTING<std::string> kCacheArchives(
    {.name = "mapreduce.job.cache.archives",
     .old_names = "mapred.cache.archives",
     .help = "URIs of archives that every task finds unpacked there."});
QUERN_SETTING<std::string> kClasspathFiles(
    {.name = "mapreduce.job.classpath.files",
     .old_names = "mapred.job.classpath.files",
     .help = "Those cache files that go on the tasks' search paths."});
QUERN_SETTING<std::string> kClasspathArchives({.name = "mapreduce.job.classpath.archives",
                                               .old_names = "mapred.job.classpath.archives",
                                               .help = "Those cache archives that do."});

QUERN_SETTING<std::string> kCacheFolder(
    {.name = "quern.cache.dir",
     .help = "The node cache and the tasks' folders. By default `quern` under `XDG_CACHE_HOME` or "
             "`~/.cache`."});
QUERN_SETTING<std::int64_t> kCacheTargetMegabytes(
    {.name = "yarn.nodemanager.localizer.cache.target-size-mb",
     .fallback = "10240",
     .help = "The size to which the node cache is trimmed, least recently used first."});
QUERN_SETTING<StringList> kNodeManagerFolders(
    {.name = "yarn.nodemanager.local-dirs",
     .help = "A NodeManager's folders, in which Quern refuses to keep its cache."});
QUERN_SETTING<ByteSize> kUnpackMaxSize(
    {.name = "quern.cache.unpack.max-size",
     .fallback = "32g",
     .help = "An archive that unpacks to more than this is refused."});
QUERN_SETTING<std::int64_t> kUnpackMaxFiles(
    {.name = "quern.cache.unpack.max-files",
     .fallback = "1000000",
     .help = "An archive or a shipped folder with more files and folders than this is refused."});

QUERN_SETTING<std::int64_t> kCacheMaxResources(
    {.name = "mapreduce.job.cache.limit.max-resources",
     .fallback = "0",
     .help =
         "The most side files that a job may have, counting a folder's one by one; 0 for any."});
QUERN_SETTING<std::int64_t> kCacheMaxMegabytes(
    {.name = "mapreduce.job.cache.limit.max-resources-mb",
     .fallback = "0",
     .help = "The most that they may weigh together, archives still packed; 0 for any size."});
QUERN_SETTING<std::int64_t> kCacheMaxSingleMegabytes(
    {.name = "mapreduce.job.cache.limit.max-single-resource-mb",
     .fallback = "0",
     .help = "The most that one of them may weigh; 0 for any size."});

QUERN_SETTING<std::string> kLocalCacheFiles(
    {.name = "mapreduce.job.cache.local.files",
     .old_names = "mapred.cache.localFiles",
     .help = "The paths of the side files in the task's folder.",
     .scope = SettingScope::kTask});
QUERN_SETTING<std::string> kLocalCacheArchives({.name = "mapreduce.job.cache.local.archives",
                                                .old_names = "mapred.cache.localArchives",
                                                .help = "The paths of the unpacked archives there.",
                                                .scope = SettingScope::kTask});

}  // namespace quern::keys
