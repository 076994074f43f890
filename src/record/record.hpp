#pragma once

#include <algorithm>
#include <cstdint>
#include <quern/detail/record.hpp>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "base/byte_stream.hpp"

namespace quern {

using detail::FieldType;
using detail::Record;
using detail::RecordSpan;
using detail::RecordTypes;

/// No key and value together may be longer.
inline constexpr std::size_t kLongestRecord = std::size_t{1} << 30;

/// Enough records to spread the cost of a virtual call, and few enough to stay in the L1 cache.
inline constexpr std::size_t kBatchRecords = 256;

/// Calls `use` with the records in batches of at most kBatchRecords.
void for_each_batch(RecordSpan records, auto use) {
  for (std::size_t done = 0; done < records.size(); done += kBatchRecords) {
    use(records.subspan(done, std::min(kBatchRecords, records.size() - done)));
  }
}

/// How records become lines: the key, the separator and the value as text, then a line feed.
struct LineStyle {
  bool with_key = true;
  bool with_value = true;
  std::string separator = "\t";  ///< Written only between two fields.
  /// Whether bytes and typed bytes are spelled out, as in text output. Commands get them raw.
  bool spells_bytes = false;
  bool has_line_feed = true;
  bool separates_empty_value = true;  ///< If not, a line with an empty value is its key alone.
  /// If so, each "line" is a record as a sequence file holds it, and the rest does not apply.
  bool is_serialised = false;

  friend bool operator==(const LineStyle&, const LineStyle&) = default;
};

inline bool is_binary(FieldType type) {
  return type == FieldType::kBytes || type == FieldType::kTypedBytes;
}

/// Records already turned into lines.
struct Lines {
  std::string_view text;
  std::uint64_t records = 0;
};

void append_lines(RecordSpan records, RecordTypes types, const LineStyle& style, Buffer& to);

/// Records in batches. A batch, and the bytes that it views, last until the next call. A caller
/// uses `next` or `next_lines` with one style, never a mixture.
class RecordSource : public Interface {
 public:
  [[nodiscard]] virtual RecordTypes types() const = 0;

  /// Empty only at the end.
  virtual RecordSpan next() = 0;

  /// The next records as lines, some hundred kilobytes at a time; none only at the end. Sources
  /// that already hold such lines, or can make them in parallel, override this.
  virtual Lines next_lines(const LineStyle& style);

 private:
  Buffer lines_;
};

/// Takes records in batches, and is done with their bytes when the call returns.
class RecordSink : public Interface {
 public:
  virtual void write(RecordSpan records) = 0;

  /// The style of the lines that this sink makes of its records, if that is all that it does with
  /// them. Whoever has such lines already may then hand them to `write_lines` instead.
  [[nodiscard]] virtual const LineStyle* line_style() const { return nullptr; }
  virtual void write_lines(Lines lines);

  /// From a stage that sorts for itself: what follows starts again in the order.
  virtual void end_run() {}
};

}  // namespace quern
