#pragma once

#include <limits>
#include <memory>
#include <string>

#include "format/split_stream.hpp"

namespace quern {

struct LineRules {
  static constexpr std::size_t kNoLimit = std::numeric_limits<std::size_t>::max();

  /// Empty for LF, CRLF and CR.
  std::string delimiter;
  /// Lines this long or longer, with their ends, are skipped.
  std::size_t skipped_length = kNoLimit;

  /// With the job's limit on length, and the usual line ends.
  static LineRules of(const Configuration& conf);
};

/// Whole lines with their ends, which only a file's last line can lack. Memory's padding follows.
struct LineBlock {
  std::string_view text;
  std::uint64_t offset = 0;
  /// The first line's key: its offset, or 0 where a byte order mark was dropped from before it.
  std::uint64_t first_key = 0;
};

class LineBlockSource : public Interface {
 public:
  /// Empty only at the end. Lasts until the next call.
  virtual LineBlock next() = 0;
  [[nodiscard]] virtual std::uint64_t bytes_read() const = 0;

  /// Whole lines that lead up to the first block, about a block's worth. Only after `next`.
  virtual std::string lines_before() { return {}; }
};

/// The lines of one split. A split owns a line if it holds the line end before that line, and the
/// split at 0 also owns the file's first line. The position of a line end is that of its last byte,
/// and the position of a custom delimiter is that of its first. Delimiters are those that a search
/// from the start of the file would find.
class SplitLines final : public LineBlockSource {
 public:
  SplitLines(std::unique_ptr<SplitStream> stream, LineRules rules);

  /// At least `count` of the file's first bytes, if the split starts there and the file has as
  /// many. Only before `next`.
  std::string_view head(std::size_t count);

  LineBlock next() override;
  [[nodiscard]] std::uint64_t bytes_read() const override { return stream_->bytes_read(); }
  std::string lines_before() override;

 private:
  void find_first_line();
  void skip_delimiter_begun_earlier();
  void skip_line(std::string* kept = nullptr);
  [[nodiscard]] std::string_view settled() const;
  [[nodiscard]] std::size_t after_first_end(std::string_view text, std::size_t from) const;
  [[nodiscard]] std::size_t after_last_end(std::string_view text) const;
  [[nodiscard]] std::size_t own_bytes() const;
  LineBlock take(std::size_t length);

  std::unique_ptr<SplitStream> stream_;
  LineRules rules_;
  InputBuffer input_;
  std::string skipped_line_;  // What the split holds of the line before its first.
  std::size_t mark_length_ = 0;
  bool started_ = false;
  bool finished_ = false;
};

}  // namespace quern
