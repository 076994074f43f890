#include "record/record.hpp"

#include <stdexcept>

#include "base/bytes.hpp"
#include "record/field.hpp"
#include "record/writable.hpp"

namespace quern {

void append_lines(RecordSpan records, RecordTypes types, const LineStyle& style, Buffer& to) {
  if (style.is_serialised) return append_sequence_records(records, types, to);
  if (!style.spells_bytes && is_binary(types.key)) types.key = FieldType::kText;
  if (!style.spells_bytes && is_binary(types.value)) types.value = FieldType::kText;
  const bool with_key = style.with_key;
  const bool with_value = style.with_value;
  const std::string_view separator =
      with_key && with_value ? std::string_view(style.separator) : std::string_view();
  const std::size_t ending = style.has_line_feed ? 1 : 0;
  if (!style.separates_empty_value || (with_key && types.key != FieldType::kText) ||
      (with_value && types.value != FieldType::kText)) {
    for (const Record& record : records) {
      if (with_key) append_field_text(types.key, record.key, to);
      if (style.separates_empty_value || !record.value.empty()) to.append(separator);
      if (with_value) append_field_text(types.value, record.value, to);
      to.push_back('\n');
    }
    return;
  }
  for (const Record& record : records) {
    char* const start =
        to.room(record.key.size() + separator.size() + record.value.size() + 1).data();
    // A merge's buffer of lines outgrows the L2 cache, so writing to it would stall.
    __builtin_prefetch(start + 1024, 1);
    __builtin_prefetch(start + 1024 + 64, 1);
    char* end = with_key ? put_bytes(record.key, start) : start;
    if (separator.size() == 1) {
      *end++ = separator[0];
    } else {
      end = put_bytes(separator, end);
    }
    if (with_value) end = put_bytes(record.value, end);
    *end = '\n';
    to.advance(static_cast<std::size_t>(end - start) + ending);
  }
}

Lines RecordSource::next_lines(const LineStyle& style) {
  constexpr std::size_t kEnoughBytes = 128 << 10;
  lines_.clear();
  std::uint64_t count = 0;
  while (lines_.size() < kEnoughBytes) {
    const RecordSpan records = next();
    if (records.empty()) break;
    append_lines(records, types(), style, lines_);
    count += records.size();
  }
  return {lines_.view(), count};
}

void RecordSink::write_lines(Lines /*lines*/) {
  throw std::logic_error("lines were written to a sink that has no line style");
}

}  // namespace quern
