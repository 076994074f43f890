#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "format/file_output_format.hpp"

/// The table of output formats. A format is one source file, which defines a function of this list.
namespace quern {

/// Lines as Hadoop's TextOutputFormat writes them: a null key or value is left out.
std::unique_ptr<OutputFormat> make_text_output(const OutputChoices& choices);

/// The same, except that no separator comes before an empty value.
std::unique_ptr<OutputFormat> make_lines_output(const OutputChoices& choices);

/// The bytes of each key and value, and nothing else.
std::unique_ptr<OutputFormat> make_raw_output(const OutputChoices& choices);

std::unique_ptr<OutputFormat> make_sequence_output(const OutputChoices& choices);
std::unique_ptr<OutputFormat> make_null_output(const OutputChoices& choices);

struct StockOutput {
  std::string_view name;  ///< What `-outputformat` takes.
  std::unique_ptr<OutputFormat> (*make)(const OutputChoices&);
  bool is_lazy = false;
  bool is_typed = false;  ///< See has_typed_output.
};

inline constexpr std::array kStockOutputs{
    StockOutput{"TextOutputFormat", make_text_output},
    StockOutput{"lines", make_lines_output},
    StockOutput{.name = "SequenceFileOutputFormat", .make = make_sequence_output, .is_typed = true},
    StockOutput{"TeraOutputFormat", make_raw_output},
    StockOutput{"NullOutputFormat", make_null_output},
    // Unless a subclass chooses their files, the Multiple formats are the plain ones, but lazy.
    StockOutput{.name = "MultipleTextOutputFormat", .make = make_text_output, .is_lazy = true},
    StockOutput{.name = "MultipleSequenceFileOutputFormat",
                .make = make_sequence_output,
                .is_lazy = true,
                .is_typed = true},
};

}  // namespace quern
