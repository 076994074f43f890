#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"
#include "format/rows/csv_scanner.hpp"

namespace quern {

/// Cuts a block of CSV into rows and fields, in place.
class CsvRows {
 public:
  explicit CsvRows(CsvDialect dialect, std::size_t longest_row = SIZE_MAX)
      : dialect_(dialect), longest_row_(longest_row) {}

  /// `text` starts with a row, is under 2 GiB, and is followed by Memory's padding.
  void reset(std::string_view text);

  /// Moves to the next row, skipping those that have only delimiters and spaces. Returns false if
  /// there is none.
  bool next();

  /// Where the row starts in the text, and where its line end is.
  [[nodiscard]] std::size_t start() const { return start_of(0); }
  [[nodiscard]] std::size_t end() const { return end_of(width_ - 1); }
  [[nodiscard]] std::size_t width() const { return width_; }
  /// Whether it has a quoted field that is not closed, or that goes on after its closing quote. The
  /// values of such a row, and all later rows, mean nothing.
  [[nodiscard]] bool is_malformed() const { return malformed_at_ <= end(); }

  /// Such a row is not skipped even if it is empty.
  [[nodiscard]] bool is_too_long() const { return end() - start() > longest_row_; }

  /// A field as it is written.
  [[nodiscard]] std::string_view written(std::size_t field) const {
    return {text_ + start_of(field), end_of(field) - start_of(field)};
  }

  /// What a field holds. This lasts until the next call, and Memory's padding follows it.
  [[gnu::always_inline]] std::string_view value(std::size_t field) {
    std::string_view text = written(field);
    if (dialect_.is_padded && field != 0 && text.starts_with(' ')) text.remove_prefix(1);
    if (text.size() < 2 || text[0] != '"' || dialect_.quotes == CsvDialect::Quotes::kNone) {
      return text;
    }
    text = {text.data() + 1, text.size() - 2};
    const bool is_plain = dialect_.quotes == CsvDialect::Quotes::kDoubled &&
                          find_early_byte(text, '"') == std::string_view::npos;
    return is_plain ? text : unescaped(text);
  }

 private:
  /// A stop is twice the position after a delimiter or a line end, and one more for a line end.
  [[nodiscard]] std::size_t start_of(std::size_t field) const { return row_[field] >> 1; }
  [[nodiscard]] std::size_t end_of(std::size_t field) const { return start_of(field + 1) - 1; }

  [[nodiscard]] bool is_empty() const;
  std::string_view unescaped(std::string_view text);

  CsvDialect dialect_;
  std::size_t longest_row_;
  const char* text_ = nullptr;
  std::size_t malformed_at_ = 0;
  Memory stops_;
  const std::uint32_t* row_ = nullptr;  // The stop before the row.
  const std::uint32_t* last_stop_ = nullptr;
  std::size_t width_ = 0;
  Buffer unescaped_;
};

/// Counts LF, CRLF and CR in a text that comes in pieces.
class LineCounter {
 public:
  LineCounter& add(std::string_view text);
  /// The number of the line that the next byte is in, from 1.
  [[nodiscard]] std::uint64_t line() const { return line_; }

 private:
  std::uint64_t line_ = 1;
  char last_ = 0;
};

}  // namespace quern
