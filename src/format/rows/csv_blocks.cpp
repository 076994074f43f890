#include "format/rows/csv_blocks.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "format/rows/csv_rows.hpp"
#include "format/search.hpp"

namespace quern {
namespace {

/// Calls `use` with the stream's own bytes, a block at a time.
void for_each_own_block(SplitStream& stream, auto use) {
  InputBuffer input = stream.buffered();
  while (!input.at_end() && input.offset() < stream.end()) {
    use(input.view().substr(0, stream.end() - input.offset()));
    input.skip(input.size());
  }
}

/// A parse of part of a file, on one assumption about whether it starts inside quotes.
struct CsvReading {
  void advance(std::string_view text, std::size_t longest_row) {
    for (std::size_t at = 0; at < text.size(); at += Window::kSize) {
      const std::size_t count = std::min(Window::kSize, text.size() - at);
      const CsvScanner::Marks marks = scanner.scan(text.data() + at, count);
      row_bytes = marks.line_ends == 0
                      ? row_bytes + count
                      : count - static_cast<std::size_t>(std::bit_width(marks.line_ends));
      breaks_rules = breaks_rules || marks.malformed != 0 || row_bytes > longest_row;
    }
  }

  CsvScanner scanner;
  std::size_t row_bytes = 0;
  bool breaks_rules = false;
};

/// The scanner at the end of a stream's own bytes, if those decide its state.
std::optional<CsvScanner> settled_scanner(SplitStream& stream, CsvDialect dialect,
                                          std::size_t longest_row) {
  std::vector<CsvReading> readings;
  for_each_own_block(stream, [&](std::string_view text) {
    if (readings.empty()) {
      const std::size_t line_end = find_line_end(text, 0);
      if (line_end == kNotFound) return;
      text.remove_prefix(line_end + 1);
      readings.push_back({CsvScanner(dialect)});
      if (dialect.quotes != CsvDialect::Quotes::kNone) {
        readings.push_back({CsvScanner(dialect, true)});
      }
    }
    for (CsvReading& reading : readings) reading.advance(text, longest_row);
    if (readings.size() == 1) return;
    if (readings[1].breaks_rules || readings[0].scanner == readings[1].scanner) {
      readings.pop_back();
    } else if (readings[0].breaks_rules) {
      readings.erase(readings.begin());
    }
  });
  return readings.size() == 1 ? std::optional(readings[0].scanner) : std::nullopt;
}

}  // namespace

std::unique_ptr<SplitStream> CsvFiles::open(const FileRange& range) const {
  return options_.encoding.decoded(context_.open(range), Path(range.path));
}

std::unique_ptr<SplitStream> CsvFiles::open_start(const FileRange& range) const {
  return open(
      {range.path, 0, std::min<std::uint64_t>(range.start + range.length, kCsvSampleBytes)});
}

CsvHeader CsvFiles::header_of(const FileRange& range) const {
  const auto stream = open_start(range);
  InputBuffer input = stream->buffered();
  return read_csv_header(input, options_);
}

void CsvFiles::fail_at(const FileRange& range, std::uint64_t position,
                       std::string_view problem) const {
  // Further into a file, counting its lines would keep the user waiting for minutes.
  constexpr std::uint64_t kMostRecounted = std::uint64_t{16} << 30;
  const auto stream = open(range);
  if (range.start > kMostRecounted) {
    fail("{}, in the line at byte {}, {}", stream->subject(), position, problem);
  }
  LineCounter lines;
  const auto count = [&](std::string_view text) { lines.add(text); };
  if (stream->start() != 0) for_each_own_block(*open({range.path, 0, range.start}), count);
  // The position may lie past the range's own bytes, in its last row.
  for (InputBuffer input = stream->buffered(); input.offset() < position && !input.at_end();) {
    count(input.take(std::min<std::uint64_t>(input.size(), position - input.offset())));
  }
  fail("{} line {} {}", stream->subject(), lines.line(), problem);
}

CsvBlocks::CsvBlocks(const CsvFiles& files, FileRange range)
    : files_(files),
      range_(std::move(range)),
      stream_(files.open(range_)),
      input_(stream_->buffered()) {
  if (stream_->start() == 0) {
    header_ = read_csv_header(input_, files.options());
    input_.skip(header_.rows_start);
  } else {
    start_in_middle();
    skip_row_begun_earlier();
  }
  scanner_ = CsvScanner(header_.dialect);
}

/// Reads the header, and puts the scanner in its state at the range's start.
void CsvBlocks::start_in_middle() {
  const auto head = files_.open_start(range_);
  InputBuffer head_input = head->buffered();
  header_ = read_csv_header(head_input, files_.options());
  // A title may have unbalanced quotes, so no parse may start before the first row.
  const std::uint64_t past_header =
      codec_of_file(range_.path) == nullptr ? header_.rows_start : head->bytes_read();
  // Most files are settled by the first of these steps, and one with no quotes by the third.
  const std::size_t longest_row = files_.options().longest_row;
  for (std::uint64_t reach = longest_row / 250 + 1; past_header + reach < range_.start;
       reach *= 16) {
    const auto before = files_.open({range_.path, range_.start - reach, reach});
    if (const auto scanner = settled_scanner(*before, header_.dialect, longest_row)) {
      scanner_ = *scanner;
      return;
    }
  }
  scan_from_file_start();
}

void CsvBlocks::scan_from_file_start() {
  CsvReading reading{CsvScanner(header_.dialect)};
  std::size_t header_left = header_.rows_start;
  for_each_own_block(*files_.open({range_.path, 0, range_.start}), [&](std::string_view text) {
    const std::size_t skipped = std::min(header_left, text.size());
    header_left -= skipped;
    reading.advance(text.substr(skipped), files_.options().longest_row);
  });
  input_.take(header_left);
  scanner_ = reading.scanner;
}

void CsvBlocks::skip_row_begun_earlier() {
  if (scanner_.at_row_start()) return;
  while (!input_.at_end() && own_bytes() != 0) {
    const std::size_t count = std::min(Window::kSize, input_.size());
    if (const std::uint64_t ends = scanner_.scan(input_.view().data(), count).line_ends) {
      input_.skip(static_cast<std::size_t>(std::countr_zero(ends)) + 1);
      return;
    }
    input_.skip(count);
  }
}

LineBlock CsvBlocks::next() {
  while (!is_finished_ && own_bytes() != 0) {
    if (const std::size_t length = scan_for_whole_rows()) return take(length);
    if (input_.holds_rest()) {
      is_finished_ = true;
      return take(input_.size());
    }
    if (input_.size() > files_.options().longest_row) {
      files_.fail_at(range_, input_.offset(), files_.options().too_long());
    }
    input_.read_more();
  }
  return {};
}

/// The length of the whole rows among the unread bytes, up to the one with the range's last byte.
std::size_t CsvBlocks::scan_for_whole_rows() {
  const std::string_view text = input_.view();
  const std::uint64_t last_own = own_bytes() - 1;
  CsvScanner scanner = scanner_;
  std::size_t length = 0;
  for (std::size_t at = scanned_; at < text.size(); at += Window::kSize) {
    const std::uint64_t ends =
        scanner.scan(text.data() + at, std::min(Window::kSize, text.size() - at)).line_ends;
    if (ends != 0) length = at + static_cast<std::size_t>(std::bit_width(ends));
    if (length > last_own) {
      is_finished_ = true;
      const std::uint64_t late = ends & ~Window::first(last_own - std::min(last_own, at));
      return at + static_cast<std::size_t>(std::countr_zero(late)) + 1;
    }
  }
  scanner_ = scanner;
  scanned_ = text.size() - length;
  return length;
}

/// How many of the unread bytes, and of those still to come, lie in the range.
std::uint64_t CsvBlocks::own_bytes() const {
  return std::max(stream_->end(), input_.offset()) - input_.offset();
}

LineBlock CsvBlocks::take(std::size_t length) {
  const std::uint64_t offset = input_.offset();
  return {input_.take(length), offset};
}

}  // namespace quern
