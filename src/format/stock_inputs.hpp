#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "format/file_format.hpp"
#include "format/input_plan.hpp"

/// The table of input formats. A format is one source file, which defines a function of this list.
namespace quern {

/// Offsets and lines.
std::unique_ptr<FileFormat> make_text_format(const Configuration& conf, InputContext& context);

/// Lines cut in two at a separator.
std::unique_ptr<FileFormat> make_key_value_format(const Configuration& conf, InputContext& context);

/// Offsets, and records of one length as bytes. A record belongs to the split that it starts in.
std::unique_ptr<FileFormat> make_fixed_length_format(const Configuration& conf,
                                                     InputContext& context);

/// Fields of the classes that the files name, which must be the same in all of them.
std::unique_ptr<FileFormat> make_sequence_format(const Configuration& conf, InputContext& context);

/// Fields as the text that their classes print.
std::unique_ptr<FileFormat> make_sequence_as_text_format(const Configuration& conf,
                                                         InputContext& context);

/// Fields as their serialised bytes, whatever their classes.
std::unique_ptr<FileFormat> make_sequence_as_binary_format(const Configuration& conf,
                                                           InputContext& context);

/// Hadoop's StreamXmlRecordReader: each stretch from a begin mark to the next end mark, marks
/// included, is a key with an empty value, and belongs to the split that it starts in.
std::unique_ptr<FileFormat> make_xml_format(const Configuration& conf, InputContext& context);

/// The rows of CSV files, each of which has a header of its own.
std::unique_ptr<FileFormat> make_csv_format(const Configuration& conf, InputContext& context);

/// The rows of Parquet files. A range owns the row groups whose middles lie in it.
std::unique_ptr<FileFormat> make_parquet_format(const Configuration& conf, InputContext& context);

struct StockInput {
  std::string_view name;  ///< What `-inputformat` takes.
  std::unique_ptr<FileFormat> (*make)(const Configuration&, InputContext&);
  Grouping grouping = Grouping::kByFile;
  bool hides_key = false;  ///< See InputFormat::hides_key.
};

inline constexpr std::array kStockInputs{
    StockInput{.name = "TextInputFormat", .make = make_text_format, .hides_key = true},
    StockInput{"KeyValueTextInputFormat", make_key_value_format},
    StockInput{"CombineTextInputFormat", make_text_format, Grouping::kCombined},
    StockInput{"FixedLengthInputFormat", make_fixed_length_format},
    StockInput{"SequenceFileInputFormat", make_sequence_format},
    StockInput{"SequenceFileAsTextInputFormat", make_sequence_as_text_format},
    StockInput{"SequenceFileAsBinaryInputFormat", make_sequence_as_binary_format},
    StockInput{"CombineSequenceFileInputFormat", make_sequence_format, Grouping::kCombined},
    StockInput{"StreamInputFormat", make_key_value_format},
    StockInput{.name = "csv", .make = make_csv_format, .hides_key = true},
    StockInput{.name = "parquet", .make = make_parquet_format, .hides_key = true},
};

}  // namespace quern
