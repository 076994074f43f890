#include "format/line_blocks.hpp"

#include "base/error.hpp"
#include "config/keys/format.hpp"
#include "format/search.hpp"
#include "record/record.hpp"

namespace quern {
namespace {

/// The last position up to `from` that no occurrence of `delimiter` straddles, so that a search
/// from there finds what a search from the file's start would. kNotFound if more text is needed.
std::size_t undisputed_position(std::string_view text, std::size_t from,
                                std::string_view delimiter) {
  const std::size_t reach = delimiter.size() - 1;
  while (from >= reach) {
    const std::size_t found = find_bytes(text.substr(from - reach, 2 * reach), delimiter);
    if (found == kNotFound) return from;
    from -= reach - found;
  }
  return kNotFound;
}

}  // namespace

LineRules LineRules::of(const Configuration& conf) {
  if (!keys::kLongestLine.is_set(conf)) return {};
  return {.skipped_length = static_cast<std::size_t>(keys::kLongestLine.get_within(conf, 0))};
}

SplitLines::SplitLines(std::unique_ptr<SplitStream> stream, LineRules rules)
    : stream_(std::move(stream)), rules_(std::move(rules)), input_(stream_->buffered()) {}

std::string_view SplitLines::head(std::size_t count) {
  if (stream_->start() != 0) return {};
  input_.fill(count);
  return input_.view();
}

std::string SplitLines::lines_before() {
  if (skipped_line_.size() >= InputBuffer::kBlock) return {};
  std::string text = stream_->bytes_before(InputBuffer::kBlock);
  if (text.size() == InputBuffer::kBlock) {
    text.erase(0, text.find_first_of("\r\n"));
  } else if (text.starts_with(kUtf8ByteOrderMark)) {
    text.erase(0, kUtf8ByteOrderMark.size());
  }
  return text + skipped_line_;
}

LineBlock SplitLines::next() {
  if (!std::exchange(started_, true)) find_first_line();
  while (!finished_) {
    const std::string_view text = settled();
    if (const std::size_t length = after_first_end(text, own_bytes()); length != kNotFound) {
      finished_ = true;
      return take(length);
    }
    if (const std::size_t length = after_last_end(text); length != kNotFound) return take(length);
    if (input_.holds_rest()) {
      finished_ = true;
      return take(text.size());
    }
    if (text.size() >= rules_.skipped_length) {
      skip_line();
    } else if (text.size() >= kLongestRecord) {
      fail("{} has a line of over {} at byte {}; to skip such lines, set {}", stream_->subject(),
           human_bytes(kLongestRecord), input_.offset(), keys::kLongestLine.name);
    } else {
      input_.read_more();
    }
  }
  return {};
}

void SplitLines::find_first_line() {
  if (stream_->start() != 0) {
    if (can_run_into(rules_.delimiter, rules_.delimiter)) skip_delimiter_begun_earlier();
    skip_line(&skipped_line_);
    return;
  }
  input_.fill(kUtf8ByteOrderMark.size());
  if (input_.view().starts_with(kUtf8ByteOrderMark)) {
    input_.skip(kUtf8ByteOrderMark.size());
    mark_length_ = kUtf8ByteOrderMark.size();
  }
}

void SplitLines::skip_delimiter_begun_earlier() {
  const std::string_view delimiter = rules_.delimiter;
  input_.fill(delimiter.size() - 1);
  for (std::size_t wanted = 4 * delimiter.size(); wanted <= kLongestRecord; wanted *= 8) {
    std::string text = stream_->bytes_before(wanted);
    const std::size_t start = text.size();
    text += input_.view().substr(0, delimiter.size() - 1);
    std::size_t position = undisputed_position(text, start, delimiter);
    if (position == kNotFound && start == wanted) continue;
    if (position == kNotFound) position = 0;
    for (std::size_t found = 0; (found = find_bytes(text, delimiter, position)) != kNotFound;) {
      position = found + delimiter.size();
    }
    input_.skip(std::max(position, start) - start);
    return;
  }
  fail("{} has too long a run of record delimiters before byte {} to be split there",
       stream_->subject(), input_.offset());
}

/// Drops a line of any length without holding it. About a block of it at most goes into `kept`.
void SplitLines::skip_line(std::string* kept) {
  const auto skip = [&](std::size_t count) {
    if (kept != nullptr && kept->size() < InputBuffer::kBlock)
      *kept += input_.view().substr(0, count);
    input_.skip(count);
  };
  const std::size_t end_length = std::max<std::size_t>(rules_.delimiter.size(), 1);
  for (;;) {
    const std::string_view text = settled();
    if (const std::size_t length = after_first_end(text, 0); length != kNotFound) {
      finished_ = length - end_length >= own_bytes();
      skip(length);
      return;
    }
    skip(text.size() - std::min(text.size(), end_length - 1));
    if (input_.holds_rest() || own_bytes() == 0) {
      finished_ = true;
      return;
    }
    input_.read_more();
  }
}

/// The buffered text, without a final CR that may turn out to be half of a CRLF.
std::string_view SplitLines::settled() const {
  std::string_view text = input_.view();
  if (rules_.delimiter.empty() && text.ends_with('\r') && !input_.holds_rest()) {
    text.remove_suffix(1);
  }
  return text;
}

/// Just past the first line end that lies at or after `from`.
std::size_t SplitLines::after_first_end(std::string_view text, std::size_t from) const {
  if (from >= text.size()) return kNotFound;
  const std::string_view delimiter = rules_.delimiter;
  if (delimiter.empty()) {
    const std::size_t found = find_line_end(text, from);
    if (found == kNotFound) return kNotFound;
    return found + (text.substr(found, 2) == "\r\n" ? 2 : 1);
  }
  for (std::size_t position = 0;;) {
    const std::size_t found = find_bytes(text, delimiter, position);
    if (found == kNotFound) return kNotFound;
    position = found + delimiter.size();
    if (found >= from) return position;
  }
}

std::size_t SplitLines::after_last_end(std::string_view text) const {
  const std::string_view delimiter = rules_.delimiter;
  if (delimiter.empty()) {
    const std::size_t feed = find_last_byte(text, '\n');
    const std::size_t tail = feed == kNotFound ? 0 : feed + 1;
    text.remove_prefix(tail);
    const std::size_t carriage_return = find_last_byte(text, '\r');
    if (carriage_return != kNotFound) return tail + carriage_return + 1;
    return feed == kNotFound ? kNotFound : tail;
  }
  std::size_t position = 0;
  for (std::size_t found = 0; (found = find_bytes(text, delimiter, position)) != kNotFound;) {
    position = found + delimiter.size();
  }
  return position == 0 ? kNotFound : position;
}

/// How many of the unread bytes lie in the split.
std::size_t SplitLines::own_bytes() const {
  return std::max(stream_->end(), input_.offset()) - input_.offset();
}

LineBlock SplitLines::take(std::size_t length) {
  const LineBlock block{input_.view().substr(0, length), input_.offset(),
                        input_.offset() == mark_length_ ? 0 : input_.offset()};
  input_.skip(length);
  return block;
}

}  // namespace quern
