#pragma once

#include <cstdint>

#include "base/scan.hpp"

namespace quern {

struct CsvDialect {
  /// How a quote is written inside a quoted field. With kNone, no field is quoted.
  enum class Quotes { kDoubled, kBackslash, kNone };

  char delimiter = ',';
  Quotes quotes = Quotes::kDoubled;
  bool is_padded = false;  ///< A space after a delimiter is no part of the field.

  friend bool operator==(const CsvDialect&, const CsvDialect&) = default;
};

/// Finds the delimiters and line ends that lie outside quoted fields, 64 bytes at a time. As in
/// Python and Excel, a quote opens a field only at its start, and is otherwise plain text. CR and
/// LF each end a row, so an empty row lies within a CRLF.
class CsvScanner {
 public:
  /// Bit i stands for byte i.
  struct Marks {
    std::uint64_t delimiters;
    std::uint64_t line_ends;
    std::uint64_t malformed;  ///< Text that follows a closing quote.
  };

  /// Starts just after a line end, which either ended a row or lies in a quoted field.
  explicit CsvScanner(CsvDialect dialect, bool in_quotes = false)
      : dialect_(dialect),
        in_quotes_(in_quotes),
        at_row_start_(!in_quotes),
        at_field_start_(!in_quotes) {}

  /// Takes the next bytes, of which there are 1 to 64. All of a Window must be readable.
  [[gnu::always_inline]] Marks scan(const char* bytes, std::size_t count) {
    const Window window(bytes);
    const std::uint64_t given = Window::first(count);
    const std::uint64_t delimiters = window.find(dialect_.delimiter) & given;
    const std::uint64_t line_ends = window.find('\n', '\r') & given;
    std::uint64_t before_field = delimiters | line_ends;
    if (dialect_.is_padded) before_field |= window.find(' ') & after(delimiters, after_delimiter_);
    std::uint64_t quotes = unescaped_quotes(window, count);
    const std::uint64_t outside = ~quoted_bytes(quotes, before_field);
    const std::uint64_t closing = quotes & outside;
    const Marks marks{delimiters & outside, line_ends & outside,
                      after(closing, after_closing_) & ~(delimiters | line_ends | quotes) & given};

    const auto is_last = [&](std::uint64_t mask) { return (mask >> (count - 1) & 1) != 0; };
    in_quotes_ = !is_last(outside);
    at_row_start_ = is_last(marks.line_ends);
    at_field_start_ = is_last(before_field & outside);
    after_delimiter_ = is_last(marks.delimiters);
    after_closing_ = is_last(closing);
    return marks;
  }

  [[nodiscard]] bool in_quotes() const { return in_quotes_; }
  [[nodiscard]] bool at_row_start() const { return at_row_start_; }

  /// Equal scanners treat whatever follows alike.
  friend bool operator==(const CsvScanner&, const CsvScanner&) = default;

 private:
  /// The bytes that follow those of `mask`. `carry` stands for the last of the window before.
  static std::uint64_t after(std::uint64_t mask, bool carry) { return mask << 1 | (carry ? 1 : 0); }

  std::uint64_t unescaped_quotes(const Window& window, std::size_t count) {
    if (dialect_.quotes == CsvDialect::Quotes::kNone) return 0;
    const std::uint64_t quotes = window.find('"') & Window::first(count);
    if (dialect_.quotes == CsvDialect::Quotes::kDoubled) return quotes;
    std::uint64_t escapes = 0;
    for (std::uint64_t left = window.find('\\') & Window::first(count); left != 0;
         left &= left - 1) {
      escapes |= left & -left & ~after(escapes, after_escape_);
    }
    const std::uint64_t escaped = after(escapes, after_escape_);
    after_escape_ = (escapes >> (count - 1) & 1) != 0;
    return quotes & ~escaped;
  }

  /// The bytes from each opening quote up to its closing one. A doubled quote closes the field and
  /// opens it again. Quotes that are plain text are taken out of `quotes`.
  std::uint64_t quoted_bytes(std::uint64_t& quotes, std::uint64_t before_field) const {
    const std::uint64_t at_first = in_quotes_ ? ~std::uint64_t{0} : 0;
    while (quotes != 0) {
      std::uint64_t inside = quotes;
#pragma GCC unroll 6
      for (int shift = 1; shift < 64; shift *= 2) inside ^= inside << shift;
      inside ^= at_first;
      const std::uint64_t may_open =
          after(before_field | (quotes & ~inside), at_field_start_ || after_closing_);
      const std::uint64_t plain = quotes & inside & ~may_open;
      if (plain == 0) return inside;
      // Drop only the first plain quote and try again, since it inverted `inside` for the others.
      quotes ^= plain & -plain;
    }
    return at_first;
  }

  CsvDialect dialect_;
  // These describe the position after the last byte.
  bool in_quotes_;
  bool at_row_start_;
  bool at_field_start_;
  bool after_delimiter_ = false;
  bool after_closing_ = false;
  bool after_escape_ = false;
};

}  // namespace quern
