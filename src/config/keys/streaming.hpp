#pragma once

#include "config/setting.hpp"

/// Settings of Streaming jobs.
namespace quern::keys {

QUERN_SETTING<std::string> kMapCommand({.name = "stream.map.streamprocessor",
                                        .help = "What `-mapper` sets."});
QUERN_SETTING<std::string> kCombineCommand({.name = "stream.combine.streamprocessor",
                                            .help = "What `-combiner` sets."});
QUERN_SETTING<std::string> kReduceCommand({.name = "stream.reduce.streamprocessor",
                                           .help = "What `-reducer` sets."});
QUERN_SETTING<bool> kMapIgnoresKey(
    {.name = "stream.map.input.ignoreKey",
     .help = "Whether the mapper gets values alone. By default true for `TextInputFormat` only."});
QUERN_SETTING<std::string> kMapInputSeparator(
    {.name = "stream.map.input.field.separator",
     .fallback = "\t",
     .help = "Between key and value in the mapper's input."});
QUERN_SETTING<std::string> kMapOutputSeparator({.name = "stream.map.output.field.separator",
                                                .fallback = "\t",
                                                .help = "Between fields in the mapper's output."});
QUERN_SETTING<int> kMapOutputKeyFields({.name = "stream.num.map.output.key.fields",
                                        .fallback = "1",
                                        .help = "How many of those fields are the key."});
QUERN_SETTING<std::string> kReduceInputSeparator(
    {.name = "stream.reduce.input.field.separator",
     .fallback = "\t",
     .help = "Between key and value in the reducer's and combiner's input."});
QUERN_SETTING<std::string> kReduceOutputSeparator(
    {.name = "stream.reduce.output.field.separator",
     .fallback = "\t",
     .help = "Between fields in the reducer's and combiner's output."});
QUERN_SETTING<int> kReduceOutputKeyFields({.name = "stream.num.reduce.output.key.fields",
                                           .fallback = "1",
                                           .help = "How many of those fields are the key."});
QUERN_SETTING<std::string> kMapInputProtocol(
    {.name = "stream.map.input",
     .fallback = "text",
     .help = "How the mapper is fed: `text`, `typedbytes`, `rawbytes` or `keyonlytext`."});
QUERN_SETTING<std::string> kMapOutputProtocol({.name = "stream.map.output",
                                               .fallback = "text",
                                               .help = "How the mapper's output is read."});
QUERN_SETTING<std::string> kReduceInputProtocol({.name = "stream.reduce.input",
                                                 .fallback = "text",
                                                 .help = "How the reducer is fed."});
QUERN_SETTING<std::string> kReduceOutputProtocol({.name = "stream.reduce.output",
                                                  .fallback = "text",
                                                  .help = "How the reducer's output is read."});
QUERN_SETTING<bool> kExitIsFailure({.name = "stream.non.zero.exit.is.failure",
                                    .fallback = "true",
                                    .help = "Whether a command's non-zero exit fails its task."});
QUERN_SETTING<std::string> kReporterPrefix(
    {.name = "stream.stderr.reporter.prefix",
     .fallback = "reporter:",
     .help = "What starts a counter or status line on standard error."});
QUERN_SETTING<int> kEnvironmentValueLimit(
    {.name = "stream.jobconf.truncate.limit",
     .fallback = "-1",
     .help = "Settings are cut to this length in the environment; -1 for no limit."});
QUERN_SETTING<std::string> kMapEnvironment({.name = "mapreduce.map.env",
                                            .old_names = "mapred.map.child.env",
                                            .help = "`NAME=VALUE,...` for map tasks' commands."});
QUERN_SETTING<std::string> kReduceEnvironment(
    {.name = "mapreduce.reduce.env",
     .old_names = "mapred.reduce.child.env",
     .help = "`NAME=VALUE,...` for reduce tasks' commands."});
QUERN_SETTING<std::string> kChildEnvironment({.name = "mapred.child.env",
                                              .help = "The default of those two."});

}  // namespace quern::keys
