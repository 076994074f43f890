#include "format/line_reader.hpp"

#include "base/bytes.hpp"
#include "format/search.hpp"

namespace quern {
namespace {

/// How many LFs `text` holds, unless it holds a CR.
std::optional<std::uint64_t> count_plain_lines(std::string_view text) {
  using Lane = unsigned char __attribute__((vector_size(16)));
  constexpr std::size_t kStep = 4 * sizeof(Lane);
  constexpr std::size_t kStepsBeforeOverflow = 63;
  std::uint64_t lines = 0;
  while (text.size() >= kStep) {
    const std::size_t length = std::min(text.size() / kStep, kStepsBeforeOverflow) * kStep;
    Lane feeds{};
    Lane returns{};
#pragma GCC unroll 4
    for (std::size_t offset = 0; offset < length; offset += sizeof(Lane)) {
      Lane lane;
      std::memcpy(&lane, text.data() + offset, sizeof lane);
      feeds -= reinterpret_cast<Lane>(lane == '\n');
      returns |= reinterpret_cast<Lane>(lane == '\r');
    }
    unsigned any_return = 0;
    for (std::size_t index = 0; index < sizeof(Lane); ++index) {
      lines += feeds[index];
      any_return |= returns[index];
    }
    if (any_return != 0) return std::nullopt;
    text.remove_prefix(length);
  }
  if (text.find('\r') != kNotFound) return std::nullopt;
  return lines + static_cast<std::uint64_t>(std::ranges::count(text, '\n'));
}

}  // namespace

LineReader::LineReader(std::unique_ptr<LineBlockSource> blocks, LineRules rules,
                       std::optional<char> key_separator)
    : blocks_(std::move(blocks)), rules_(std::move(rules)), key_separator_(key_separator) {}

RecordSpan LineReader::next() {
  while (line_start_ < block_.text.size() || load_block()) {
    if (const RecordSpan records = cut_batch(); !records.empty()) return records;
  }
  return {};
}

Lines LineReader::next_lines(const LineStyle& style) {
  const bool may_pass_through = !style.with_key && style.with_value && !key_separator_ &&
                                rules_.delimiter.empty() &&
                                rules_.skipped_length == LineRules::kNoLimit;
  while (load_block()) {
    if (may_pass_through && block_.text.ends_with('\n')) {
      if (const auto count = count_plain_lines(block_.text)) return {block_.text, *count};
    }
    text_.clear();
    std::uint64_t count = 0;
    while (line_start_ < block_.text.size()) {
      const RecordSpan records = cut_batch();
      append_lines(records, types(), style, text_);
      count += records.size();
    }
    if (count != 0) return {text_.view(), count};
  }
  return {};
}

bool LineReader::load_block() {
  block_ = blocks_->next();
  line_start_ = searched_ = 0;
  return !block_.text.empty();
}

RecordSpan LineReader::cut_batch() {
  const std::span records(records_.data(),
                          rules_.delimiter.empty() ? cut_at_line_ends() : cut_at_delimiters());
  give_keys(records);
  return records;
}

std::span<const std::size_t> LineReader::find_line_ends() {
  // Taking several at a time, found or not, spares a branch that short lines make unpredictable.
  constexpr int kUsualEnds = 4;
  constexpr std::uint64_t kLastByte = std::uint64_t{1} << (Window::kSize - 1);
  const char* const text = block_.text.data();
  const std::size_t size = block_.text.size();
  std::size_t window = searched_;
  std::size_t count = 0;
  for (; window < size && count < kBatchRecords; window += Window::kSize) {
    std::uint64_t ends = Window(text + window).find('\n', '\r') & Window::first(size - window);
    while (ends != 0) {
#pragma GCC unroll 4
      for (int taken = 0; taken < kUsualEnds; ++taken) {
        line_ends_[count] = window + static_cast<std::size_t>(std::countr_zero(ends | kLastByte));
        count += ends != 0 ? 1 : 0;
        ends &= ends - 1;
      }
    }
  }
  searched_ = window;
  return {line_ends_.data(), count};
}

std::size_t LineReader::cut_at_line_ends() {
  const char* const text = block_.text.data();
  const std::size_t size = block_.text.size();
  const std::size_t skipped_length = rules_.skipped_length;
  std::size_t start = line_start_;
  std::size_t count = 0;
  for (const std::size_t end : find_line_ends()) {
    if (end < start) continue;  // The LF of a CRLF.
    std::size_t after = end + 1;
    if (text[end] == '\r' && after < size && text[after] == '\n') [[unlikely]] {
      ++after;
    }
    records_[count].value = {text + start, end - start};
    count += after - start < skipped_length ? 1 : 0;
    start = after;
  }
  if (searched_ >= size && start < size) {
    if (size - start < skipped_length) records_[count++].value = {text + start, size - start};
    start = size;
  }
  line_start_ = start;
  return count;
}

std::size_t LineReader::cut_at_delimiters() {
  const std::string_view text = block_.text;
  std::size_t count = 0;
  while (line_start_ < text.size() && count < kBatchRecords) {
    const std::size_t end = std::min(find_bytes(text, rules_.delimiter, line_start_), text.size());
    const std::size_t after = std::min(end + rules_.delimiter.size(), text.size());
    if (after - line_start_ < rules_.skipped_length) {
      records_[count++].value = text.substr(line_start_, end - line_start_);
    }
    line_start_ = after;
  }
  return count;
}

void LineReader::give_keys(std::span<Record> records) {
  if (key_separator_) {
    for (Record& record : records) {
      const std::string_view line = record.value;
      const std::size_t cut = std::min(line.find(*key_separator_), line.size());
      record = {line.substr(0, cut), line.substr(std::min(cut + 1, line.size()))};
    }
    return;
  }
  const LineBlock block = block_;
  char* key = keys_.data();
  for (Record& record : records) {
    const auto within = static_cast<std::uint64_t>(record.value.data() - block.text.data());
    store_ordered(static_cast<std::int64_t>(block.offset + within), key);
    record.key = {key, sizeof(std::int64_t)};
    key += sizeof(std::int64_t);
  }
  if (!records.empty() && records[0].value.data() == block.text.data()) {
    store_ordered(static_cast<std::int64_t>(block.first_key), keys_.data());
  }
}

}  // namespace quern
