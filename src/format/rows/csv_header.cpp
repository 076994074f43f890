#include "format/rows/csv_header.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "codec/content.hpp"
#include "config/keys/rows.hpp"
#include "format/rows/csv_rows.hpp"
#include "format/rows/csv_sample.hpp"
#include "format/search.hpp"

namespace quern {
namespace {

constexpr std::string_view kLikelyCsvDelimiters = ",;\t|";

void require_csv_text(std::string_view head, std::string_view subject) {
  const ContentKind* kind = recognise_content(head);
  if (kind == nullptr) return;
  if (kind->what.find("UTF-") != kNotFound) {
    fail("{} line 1 starts with {}; name the file's encoding, as in -D {}=utf-16", subject,
         kind->what, keys::kRowsEncoding.name);
  }
  fail("{} starts with {}, but the job reads it as CSV; {}", subject, kind->what, kind->way_out);
}

/// Just past the end of the line that starts at `at`.
std::size_t after_csv_line(std::string_view text, std::size_t at) {
  const std::size_t end = find_line_end(text, at);
  return end == kNotFound ? text.size() : end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
}

/// The delimiter that a line such as `sep=;` names. Excel may have quoted or padded the line.
std::optional<char> delimiter_in_hint(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || lowercase(line.substr(0, 4)) != "sep=") return std::nullopt;
  const char delimiter = line[4];
  const bool is_hint = static_cast<unsigned char>(delimiter) < 0x80 &&
                       std::string_view("\"\\\r\n").find(delimiter) == kNotFound &&
                       line.find_first_not_of(",;\t\"\r\n", 5) == kNotFound;
  return is_hint ? std::optional(delimiter) : std::nullopt;
}

/// Finds the header in a file's first bytes.
class CsvHeaderFinder {
 public:
  CsvHeaderFinder(std::string_view text, bool is_whole, std::string_view subject,
                  const CsvOptions& options)
      : text_(text), is_whole_(is_whole), subject_(subject), options_(options) {
    if (text.starts_with(kUtf8ByteOrderMark)) start_ = kUtf8ByteOrderMark.size();
    const std::size_t second_line = after_csv_line(text, start_);
    const std::optional<char> hint = delimiter_in_hint(text.substr(start_, second_line - start_));
    const std::optional<char> named = options.delimiter ? options.delimiter : hint;
    delimiters_ = named ? std::string{*named} : kLikelyCsvDelimiters;
    const std::size_t header_line = options.header_line.value_or(0);
    if (hint && header_line < 2) start_ = second_line;
    for (std::size_t line = 1; line < header_line; ++line) start_ = after_csv_line(text, start_);
  }

  /// Returns nothing if more of the file must be read first.
  [[nodiscard]] std::optional<CsvHeader> find() const {
    const CsvSample sample = best_sample();
    if (!sample.empty()) return header_of(sample);
    if (!is_whole_) return std::nullopt;
    if (options_.header_line > 1 && !text_.empty()) {
      fail("{} has nothing from line {} on, where {} puts its header", subject_,
           *options_.header_line, keys::kRowsHeader.name);
    }
    return CsvHeader{.rows_start = text_.size()};
  }

  [[noreturn]] void fail_at(std::size_t position, std::string_view problem) const {
    fail("{} line {} {}", subject_, line_at(position), problem);
  }

 private:
  [[nodiscard]] std::uint64_t line_at(std::size_t position) const {
    return LineCounter().add(text_.substr(0, start_ + position)).line();
  }

  [[nodiscard]] CsvSample sample_with(char delimiter) const {
    const std::string_view text = text_.substr(start_);
    CsvDialect dialect{delimiter, options_.quotes};
    if (delimiter != '\t' && delimiter != ' ' &&
        text.find(std::string{delimiter, ' '}) != kNotFound) {
      CsvSample padded(text, is_whole_, {delimiter, options_.quotes, true}, !options_.header_line);
      if (!padded.empty() && padded.header().is_padded) return padded;
    }
    return {text, is_whole_, dialect, !options_.header_line};
  }

  /// Scores a delimiter by its sample. The best gives the most rows one width, and then has the
  /// earliest header. If none gives a table, the best is the one for the ragged-row error to name.
  static auto rank(const CsvSample& sample) {
    using Rank = std::tuple<bool, CsvSample::Fit, std::size_t, bool>;
    if (sample.empty()) return Rank();
    if (sample.fit() != CsvSample::Fit::kNone) {
      return Rank(true, sample.fit(), ~sample.header().start, true);
    }
    return Rank(true, sample.fit(), sample.header().cells.size(), sample.splits_most_rows());
  }

  [[nodiscard]] CsvSample best_sample() const {
    std::vector<CsvSample> samples;
    for (const char delimiter : delimiters_) {
      if (samples.empty() || text_.find(delimiter) != kNotFound) {
        samples.push_back(sample_with(delimiter));
      }
    }
    std::ranges::stable_sort(samples, std::greater(), rank);
    const CsvSample& best = samples[0];
    if (samples.size() > 1 && best.fit() != CsvSample::Fit::kNone &&
        rank(best) == rank(samples[1])) {
      fail_at(
          best.header().start,
          formatted("and the rows below it could be divided by {} or by {}; say which with {}",
                    shown_delimiter(best.dialect().delimiter),
                    shown_delimiter(samples[1].dialect().delimiter), keys::kRowsDelimiter.name));
    }
    return std::move(samples[0]);
  }

  [[nodiscard]] CsvHeader header_of(const CsvSample& sample) const {
    const CsvSample::Row& row = sample.header();
    if (row.is_malformed) fail_at(row.start, options_.bad_quotes());
    if (find_bad_utf8(text_.substr(start_ + row.start, row.end - row.start)) != kNotFound) {
      fail_at(row.start, options_.bad_encoding());
    }
    const std::uint64_t line = line_at(row.start);
    if (const auto doubt = options_.header_line ? std::nullopt : sample.doubt()) {
      fail_at(row.start,
              formatted("{0}; name the header's line, as in -D {1}={2}, or set {1}=0 if there is "
                        "no header",
                        *doubt, keys::kRowsHeader.name, line));
    }
    const bool has_header = options_.header_line != 0;
    std::vector<std::string> names = has_header ? row.cells : std::vector<std::string>();
    while (!names.empty() && names.back().empty() && !sample.has_values_in(names.size() - 1)) {
      names.pop_back();
    }
    if (names.empty()) names.resize(row.cells.size());
    make_distinct(names);
    return {sample.dialect(), std::move(names), row.cells.size(), line,
            start_ + (has_header ? row.end : 0)};
  }

  /// A column with no name gets its number, and a name that is taken gets that as a suffix.
  static void make_distinct(std::vector<std::string>& names) {
    std::set<std::string> all(names.begin(), names.end());
    std::set<std::string> earlier{""};
    for (std::size_t place = 0; place < names.size(); ++place) {
      std::string& name = names[place];
      if (earlier.insert(name).second) continue;
      while (!all.insert(name).second)
        name += formatted("{}{}", name.empty() ? "" : "_", place + 1);
    }
  }

  std::string_view text_;
  bool is_whole_;
  std::string_view subject_;
  const CsvOptions& options_;
  std::size_t start_ = 0;  // Past the byte order mark, and the lines that are known to be no rows.
  std::string delimiters_;
};

/// Whether a file's start has enough lines to tell a title from a header.
bool has_enough_csv_lines(std::string_view text) {
  constexpr int kEnoughLines = 16;
  std::size_t at = 0;
  for (int line = 0; line < kEnoughLines; ++line) at = after_csv_line(text, at);
  return at < text.size();
}

}  // namespace

CsvHeader read_csv_header(InputBuffer& input, const CsvOptions& options) {
  // The sample's size depends only on the file, so every task finds the same header.
  for (std::size_t size = kCsvSampleBytes;; size *= 2) {
    const bool is_whole = !input.fill(size + 1);
    const std::string_view text = input.view().substr(0, size);
    require_csv_text(text, input.subject());
    const bool is_last = is_whole || size > options.longest_row;
    if (!is_last && !has_enough_csv_lines(text)) continue;
    const CsvHeaderFinder finder(text, is_whole, input.subject(), options);
    if (std::optional<CsvHeader> header = finder.find()) return std::move(*header);
    if (is_last) finder.fail_at(0, options.too_long());
  }
}

}  // namespace quern
