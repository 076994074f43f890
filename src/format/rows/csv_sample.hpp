#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/rows/csv_scanner.hpp"

namespace quern {

/// The first rows of a CSV file as one dialect reads them, and what they say of its header.
class CsvSample {
 public:
  struct Row {
    std::size_t start = 0;
    std::size_t end = 0;
    std::vector<std::string> cells;  ///< Trimmed.
    std::size_t filled = 0;          ///< How many of them are not empty.
    bool follows_gap = false;        ///< An empty row is above it.
    bool is_comment = false;
    bool is_padded = false;
    bool is_malformed = false;
  };

  /// How well the rows from the header on make a table of several columns.
  enum class Fit { kNone, kMostRows, kAllRows };

  /// Unless `text` is all of the file, its last row is left out. Memory's padding must follow it.
  /// Without `seeks_title`, the header is the first row.
  CsvSample(std::string_view text, bool is_whole, CsvDialect dialect, bool seeks_title);

  [[nodiscard]] const CsvDialect& dialect() const { return dialect_; }
  [[nodiscard]] bool empty() const { return rows_.empty(); }
  [[nodiscard]] const Row& header() const { return rows_[header_]; }
  [[nodiscard]] Fit fit() const { return fit_; }
  [[nodiscard]] bool splits_most_rows() const;
  [[nodiscard]] bool has_values_in(std::size_t column) const;

  /// A reason to doubt that this row is the header, worded to follow "line N" in a message.
  [[nodiscard]] std::optional<std::string_view> doubt() const;

 private:
  void read_rows(std::string_view text, bool is_whole);
  [[nodiscard]] std::size_t commonest_width() const;
  [[nodiscard]] std::size_t first_row_below_title() const;
  [[nodiscard]] Fit measure_fit() const;
  [[nodiscard]] std::vector<std::string_view> values_in(std::size_t column) const;
  [[nodiscard]] bool has_name_above_numbers() const;
  [[nodiscard]] bool header_holds_values() const;
  [[nodiscard]] bool has_fuller_header_below() const;

  CsvDialect dialect_;
  std::vector<Row> rows_;
  std::size_t header_ = 0;
  Fit fit_ = Fit::kNone;
};

}  // namespace quern
