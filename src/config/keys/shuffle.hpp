#pragma once

#include "config/setting.hpp"

/// Settings of partitioning and sorting.
namespace quern::keys {

QUERN_SETTING<std::string> kPartitioner(
    {.name = "mapred.partitioner.class",
     .fallback = "HashPartitioner",
     .help = "`HashPartitioner` or `KeyFieldBasedPartitioner`; what `-partitioner` sets."});
QUERN_SETTING<std::string> kPartitionerOptions(
    {.name = "mapreduce.partition.keypartitioner.options",
     .old_names = "mapred.text.key.partitioner.options",
     .help = "The `-k` ranges that `KeyFieldBasedPartitioner` hashes."});
QUERN_SETTING<int> kPartitionerFields(
    {.name = "num.key.fields.for.partition",
     .fallback = "0",
     .help = "An old way to say `-k1,N` to `KeyFieldBasedPartitioner`."});
QUERN_SETTING<std::string> kComparator(
    {.name = "mapreduce.job.output.key.comparator.class",
     .old_names = "mapred.output.key.comparator.class",
     .help = "`KeyFieldBasedComparator`, or none for byte order."});
QUERN_SETTING<std::string> kComparatorOptions(
    {.name = "mapreduce.partition.keycomparator.options",
     .old_names = "mapred.text.key.comparator.options",
     .help = "The `-k`, `-n` and `-r` options of `KeyFieldBasedComparator`."});
QUERN_SETTING<std::string> kKeyFieldSeparator(
    {.name = "mapreduce.map.output.key.field.separator",
     .fallback = "\t",
     .old_names = "map.output.key.field.separator",
     .help = "What separates the fields that `-k` counts."});
QUERN_SETTING<bool> kCompressMapOutput(
    {.name = "mapreduce.map.output.compress",
     .fallback = "false",
     .old_names = "mapred.compress.map.output",
     .help = "Compress map output that goes to disk or over the network."});
QUERN_SETTING<std::string> kMapOutputCodec(
    {.name = "mapreduce.map.output.compress.codec",
     .old_names = "mapred.map.output.compression.codec",
     .help = "Only Quern reads map output, so any codec means LZ4."});
QUERN_SETTING<std::int64_t> kSpillRecords(
    {.name = "quern.spill.records",
     .fallback = "0",
     .help = "For tests: spill to disk after this many records; 0 leaves it to the budget."});

}  // namespace quern::keys
