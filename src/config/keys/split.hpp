#pragma once

#include "config/setting.hpp"

/// Settings of listing input and of planning splits.
namespace quern::keys {

QUERN_SETTING<int> kMapHint(
    {.name = "mapreduce.job.maps",
     .old_names = "mapred.map.tasks",
     .help = "The old API's hint for the number of map tasks: 1 on this machine, 2 on a cluster. "
             "Tasks see the real number."});
QUERN_SETTING<std::int64_t> kSplitMinSize({.name = "mapreduce.input.fileinputformat.split.minsize",
                                           .fallback = "0",
                                           .old_names = "mapred.min.split.size",
                                           .help = "The smallest split size, in bytes."});
QUERN_SETTING<std::int64_t> kSplitMaxSize(
    {.name = "mapreduce.input.fileinputformat.split.maxsize",
     .fallback = "9223372036854775807",
     .old_names = "mapred.max.split.size",
     .help = "The largest split size, in bytes, of C++ jobs and of formats that combine files."});
QUERN_SETTING<int> kMaxSplitLocations({.name = "mapreduce.job.max.split.locations",
                                       .fallback = "15",
                                       .help = "How many hosts a map task may ask for."});
QUERN_SETTING<std::int64_t> kSplitLimit({.name = "quern.splits.limit",
                                         .fallback = "10000000",
                                         .help = "A plan of more splits than this is refused."});
QUERN_SETTING<bool> kRecursiveInput({.name = "mapreduce.input.fileinputformat.input.dir.recursive",
                                     .fallback = "false",
                                     .old_names = "mapred.input.dir.recursive",
                                     .help = "Read the folders inside an input folder too."});
QUERN_SETTING<bool> kIgnoreSubfolders(
    {.name = "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs",
     .fallback = "false",
     .help = "Pass over the folders inside an input folder, in place of failing."});
QUERN_SETTING<std::int64_t> kInputFileCount(
    {.name = "mapreduce.input.fileinputformat.numinputfiles",
     .old_names = "mapreduce.input.num.files",
     .help = "How many files the job's input paths named.",
     .scope = SettingScope::kTask});

}  // namespace quern::keys
