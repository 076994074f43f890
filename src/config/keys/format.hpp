#pragma once

#include "config/setting.hpp"

/// Settings of input and output formats and of codecs.
namespace quern::keys {

QUERN_SETTING<std::string> kInputFormat({.name = "mapred.input.format.class",
                                         .fallback = "TextInputFormat",
                                         .help = "What `-inputformat` sets."});
QUERN_SETTING<std::string> kOutputFormat({.name = "mapred.output.format.class",
                                          .fallback = "TextOutputFormat",
                                          .help = "What `-outputformat` sets."});
QUERN_SETTING<bool> kLazyOutput(
    {.name = "quern.output.lazy",
     .fallback = "false",
     .help = "Make no part file for a task that writes nothing; what `-lazyOutput` sets."});

QUERN_SETTING<std::string> kRecordDelimiter(
    {.name = "textinputformat.record.delimiter",
     .help = "What ends a record of text input, in place of LF, CRLF and CR."});
QUERN_SETTING<int> kLongestLine(
    {.name = "mapreduce.input.linerecordreader.line.maxlength",
     .old_names = "mapred.linerecordreader.maxlength",
     .help = "Input lines of this many bytes or more, with their ends, are skipped."});
QUERN_SETTING<std::string> kKeyValueSeparator(
    {.name = "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
     .fallback = "\t",
     .old_names = "key.value.separator.in.input.line",
     .help = "Its first byte ends the key, for `KeyValueTextInputFormat`."});
QUERN_SETTING<std::string> kOutputSeparator({.name = "mapreduce.output.textoutputformat.separator",
                                             .fallback = "\t",
                                             .old_names = "mapred.textoutputformat.separator",
                                             .help = "Between key and value in text output."});
QUERN_SETTING<int> kLinesPerTask({.name = "mapreduce.input.lineinputformat.linespermap",
                                  .fallback = "1",
                                  .old_names = "mapred.line.input.format.linespermap",
                                  .help = "The lines that each task of `NLineInputFormat` gets."});
QUERN_SETTING<int> kFixedLength({.name = "fixedlengthinputformat.record.length",
                                 .help = "The bytes in each record of `FixedLengthInputFormat`."});
QUERN_SETTING<std::string> kReaderClass({.name = "stream.recordreader.class",
                                         .help = "The record reader of `StreamInputFormat`."});
QUERN_SETTING<std::string> kXmlBegin(
    {.name = "stream.recordreader.begin",
     .help = "What starts an XML record; `begin=` of `-inputreader`."});
QUERN_SETTING<std::string> kXmlEnd({.name = "stream.recordreader.end",
                                    .help = "What ends an XML record; `end=` of `-inputreader`."});
QUERN_SETTING<bool> kXmlSlowMatch({.name = "stream.recordreader.slowmatch",
                                   .fallback = "false",
                                   .help = "Marks as regular expressions, which Quern refuses."});
QUERN_SETTING<std::int64_t> kLeastPerNode(
    {.name = "mapreduce.input.fileinputformat.split.minsize.per.node",
     .fallback = "0",
     .old_names = "mapred.min.split.size.per.node",
     .help = "When files are combined, a node with this many bytes gets a task of its own."});
QUERN_SETTING<std::int64_t> kLeastPerRack(
    {.name = "mapreduce.input.fileinputformat.split.minsize.per.rack",
     .fallback = "0",
     .old_names = "mapred.min.split.size.per.rack",
     .help = "The same for what is left on a rack."});
QUERN_SETTING<bool> kPackInput(
    {.name = "quern.input.pack",
     .fallback = "false",
     .help = "Give each map task many small files, grouped by node and then by rack."});
QUERN_SETTING<bool> kSpreadInput(
    {.name = "quern.input.spread",
     .fallback = "false",
     .help = "Share one large compressed text file among many map tasks, on this machine."});

QUERN_SETTING<std::string> kLazyOutputFormat(
    {.name = "mapreduce.output.lazyoutputformat.outputformat",
     .fallback = "TextOutputFormat",
     .old_names = "mapred.lazy.output.format",
     .help = "The format that `LazyOutputFormat` writes."});
QUERN_SETTING<bool> kOutputByKey(
    {.name = "quern.output.by.key",
     .fallback = "false",
     .help = "Write each record into the folder of the output that its key names."});
QUERN_SETTING<bool> kOutputKeepsKey(
    {.name = "quern.output.by.key.keep",
     .fallback = "false",
     .help = "With `quern.output.by.key`, write the key into text files too."});
QUERN_SETTING<bool> kCompressOutput({.name = "mapreduce.output.fileoutputformat.compress",
                                     .fallback = "false",
                                     .old_names = "mapred.output.compress",
                                     .help = "Whether the output is compressed."});
QUERN_SETTING<std::string> kOutputCodec(
    {.name = "mapreduce.output.fileoutputformat.compress.codec",
     .fallback = "DefaultCodec",
     .old_names = "mapred.output.compression.codec",
     .help = "A codec's Java class, or `deflate`, `gzip`, `bzip2`, `snappy`, `lz4` or `zstd`."});
QUERN_SETTING<std::string> kSequenceCompression(
    {.name = "mapreduce.output.fileoutputformat.compress.type",
     .fallback = "RECORD",
     .old_names = "mapred.output.compression.type",
     .help = "What a compressed sequence file compresses: `RECORD`, `BLOCK` or `NONE`."});
QUERN_SETTING<int> kSequenceBlockSize(
    {.name = "io.seqfile.compress.blocksize",
     .fallback = "1000000",
     .help = "The bytes of keys and values that fill a block of a sequence file."});
QUERN_SETTING<std::string> kZlibLevel(
    {.name = "zlib.compress.level",
     .help = "A level such as `BEST_COMPRESSION`, for gzip and deflate output that is smaller, and "
             "slower to write, than by default."});
QUERN_SETTING<int> kBzip2BlockSize(
    {.name = "bzip2.compress.blocksize",
     .fallback = "9",
     .help = "The size of bzip2's blocks, in units of 100 kB: 1 to 9."});
QUERN_SETTING<int> kZstdLevel({.name = "io.compression.codec.zstd.level",
                               .fallback = "3",
                               .help = "The level of zstd output, up to 22."});

QUERN_SETTING<std::string> kSelectionSeparator(
    {.name = "mapreduce.fieldsel.data.field.separator",
     .fallback = "\t",
     .old_names = "mapred.data.field.separator",
     .help = "Between the fields that `FieldSelectionMapReduce` picks."});
QUERN_SETTING<std::string> kMapSelection(
    {.name = "mapreduce.fieldsel.map.output.key.value.fields.spec",
     .fallback = "0-:",
     .old_names = "map.output.key.value.fields.spec",
     .help = "Its mapper's fields for key and value, counted from 0, as in `3,0-1:2-`."});
QUERN_SETTING<std::string> kReduceSelection(
    {.name = "mapreduce.fieldsel.reduce.output.key.value.fields.spec",
     .fallback = "0-:",
     .old_names = "reduce.output.key.value.fields.spec",
     .help = "The same for its reducer."});

}  // namespace quern::keys
