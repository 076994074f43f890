#include "format/rows/csv_sample.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "format/rows/csv_rows.hpp"

namespace quern {
namespace {

/// Enough for a long preamble, and more rows than that below it.
constexpr std::size_t kSampledCsvRows = 64;

/// A number, a date or a time, in any country's spelling.
bool is_numeric_cell(std::string_view cell) {
  const std::size_t digit = cell.find_first_not_of("+-.$");
  return digit != std::string_view::npos && cell[digit] >= '0' && cell[digit] <= '9' &&
         cell.find_first_not_of("0123456789+-.,:/%$ eETZ") == std::string_view::npos;
}

bool is_year_cell(std::string_view cell) {
  const int number = parse_number<int>(cell).value_or(0);
  return number >= 1800 && number <= 2200;
}

/// Whether a cell could be a column's name, and not a number or what stands for a missing one.
bool is_word_cell(std::string_view cell) {
  return !is_numeric_cell(cell) &&
         !is_one_of(lowercase(cell), {"", "-", "?", "na", "n/a", "nan", "null", "none", "\\n"});
}

CsvSample::Row sampled_row(CsvRows& rows) {
  CsvSample::Row row{.start = rows.start(),
                     .end = rows.end(),
                     .is_comment = rows.written(0).starts_with('#'),
                     .is_padded = rows.width() > 1 && !rows.written(1).empty(),
                     .is_malformed = rows.is_malformed()};
  for (std::size_t field = 0; field < rows.width(); ++field) {
    if (!row.cells.emplace_back(trimmed(rows.value(field))).empty()) ++row.filled;
    const std::string_view written = rows.written(field);
    if (field != 0 && !written.empty() && written[0] != ' ') row.is_padded = false;
  }
  return row;
}

}  // namespace

CsvSample::CsvSample(std::string_view text, bool is_whole, CsvDialect dialect, bool seeks_title)
    : dialect_(dialect) {
  read_rows(text, is_whole);
  if (rows_.empty()) return;
  if (seeks_title) header_ = first_row_below_title();
  fit_ = measure_fit();
  if (fit_ != Fit::kNone || !seeks_title) return;
  const auto first = std::ranges::find_if_not(
      rows_, [](const Row& row) { return row.is_comment && row.cells[0].starts_with("# "); });
  header_ = first == rows_.end() ? 0 : static_cast<std::size_t>(first - rows_.begin());
}

void CsvSample::read_rows(std::string_view text, bool is_whole) {
  CsvRows rows(dialect_);
  rows.reset(text);
  while (rows_.size() < kSampledCsvRows && rows.next() && (is_whole || rows.end() < text.size())) {
    Row row = sampled_row(rows);
    if (!rows_.empty()) {
      const std::size_t above = rows_.back().end;
      row.follows_gap = LineCounter().add(text.substr(above, row.start - above)).line() > 2;
    }
    if (rows_.emplace_back(std::move(row)).is_malformed) break;
  }
  // Gaps mean nothing in a file that has one below every row.
  if (rows_.size() > 2 && std::ranges::all_of(std::span(rows_).subspan(1), &Row::follows_gap)) {
    for (Row& row : rows_) row.follows_gap = false;
  }
}

/// Counts only the rows that cannot be titles. The earliest width wins a tie.
std::size_t CsvSample::commonest_width() const {
  std::vector<std::size_t> widths;
  for (const Row& row : rows_) {
    if (row.filled > 1 && !row.is_comment) widths.push_back(row.cells.size());
  }
  if (widths.empty()) return rows_.back().cells.size();
  return std::ranges::max(widths, {},
                          [&](std::size_t width) { return std::ranges::count(widths, width); });
}

std::size_t CsvSample::first_row_below_title() const {
  const std::size_t width = commonest_width();
  const auto header = std::ranges::find_if_not(rows_, [&](const Row& row) {
    // pandas gives its index no name, so this is a header: ",price".
    const bool names_one_of_two = row.cells.size() == 2 && row.cells[0].empty();
    return row.cells.size() < width || (row.filled < 2 && !names_one_of_two) ||
           (row.is_comment && row.cells.size() != width);
  });
  return header == rows_.end() ? 0 : static_cast<std::size_t>(header - rows_.begin());
}

CsvSample::Fit CsvSample::measure_fit() const {
  const std::size_t width = header().cells.size();
  const std::span<const Row> table = std::span(rows_).subspan(header_);
  const auto alike = static_cast<std::size_t>(std::ranges::count_if(
      table, [&](const Row& row) { return row.cells.size() == width && !row.is_malformed; }));
  const auto titles = static_cast<std::size_t>(
      std::ranges::count(std::span(rows_).first(header_), false, &Row::is_comment));
  // In a file of one column, a few values at its end may hold the delimiter.
  const bool may_be_chance = alike <= titles && !header().follows_gap && !has_name_above_numbers();
  if (width < 2 || 2 * alike <= table.size() || may_be_chance) return Fit::kNone;
  return alike == table.size() ? Fit::kAllRows : Fit::kMostRows;
}

bool CsvSample::splits_most_rows() const {
  const auto split =
      std::ranges::count_if(rows_, [](const Row& row) { return row.cells.size() > 1; });
  return 2 * static_cast<std::size_t>(split) >= rows_.size();
}

std::vector<std::string_view> CsvSample::values_in(std::size_t column) const {
  std::vector<std::string_view> values;
  for (const Row& row : std::span(rows_).subspan(header_ + 1)) {
    if (column < row.cells.size() && !row.cells[column].empty()) {
      values.emplace_back(row.cells[column]);
    }
  }
  return values;
}

bool CsvSample::has_values_in(std::size_t column) const { return !values_in(column).empty(); }

/// This is the surest sign of a header.
bool CsvSample::has_name_above_numbers() const {
  for (std::size_t column = 0; column < header().cells.size(); ++column) {
    if (!is_word_cell(header().cells[column])) continue;
    const std::vector<std::string_view> values = values_in(column);
    if (std::ranges::any_of(values, is_numeric_cell) && std::ranges::none_of(values, is_word_cell))
      return true;
  }
  return false;
}

/// A year counts as a value only above other years, since columns are often named after years.
bool CsvSample::header_holds_values() const {
  for (std::size_t column = 0; column < header().cells.size(); ++column) {
    const std::string& cell = header().cells[column];
    if (!is_numeric_cell(cell)) continue;
    const std::vector<std::string_view> values = values_in(column);
    if (!is_year_cell(cell) || (!values.empty() && std::ranges::all_of(values, is_year_cell)))
      return true;
  }
  return false;
}

/// Whether a later row has more names than the header. That happens when the names of groups of
/// columns, or the details of an export, stand above the true header.
bool CsvSample::has_fuller_header_below() const {
  const std::size_t named = header().filled + (header().cells[0].empty() ? 1 : 0);
  return std::ranges::any_of(std::span(rows_).subspan(header_ + 1), [&](const Row& row) {
    return row.cells.size() == header().cells.size() && row.filled > named &&
           std::ranges::none_of(row.cells, is_numeric_cell);
  });
}

std::optional<std::string_view> CsvSample::doubt() const {
  if (has_name_above_numbers()) return std::nullopt;
  if (header_holds_values()) return "seems to hold values, not the names of columns";
  constexpr std::string_view kMayBeTitle = "could be the header, or a title above it";
  const bool is_above_gap = header_ + 1 < rows_.size() && rows_[header_ + 1].follows_gap;
  if (has_fuller_header_below() || header().cells[0].starts_with("# ") ||
      (header().cells.size() == 1 && header_ == 0 && is_above_gap)) {
    return kMayBeTitle;
  }
  // A title looks like the header of one column whose values hold the delimiter, as prose does.
  const auto may_be_header = [&](const Row& row) {
    const bool is_one_word = row.cells.size() == 1 && row.cells[0].find(' ') == std::string::npos;
    return !row.is_comment && (row.filled > 1 || is_one_word || header().is_padded);
  };
  if (!header().follows_gap && std::ranges::any_of(std::span(rows_).first(header_), may_be_header))
    return "could be the header below a title, or a row below a narrower header";
  return std::nullopt;
}

}  // namespace quern
