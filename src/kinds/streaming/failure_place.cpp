#include "kinds/streaming/failure_place.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "record/field.hpp"
#include "record/span_source.hpp"

namespace quern {
namespace {

/// Twice what C, Python, Perl, Ruby and Java read at once.
constexpr std::uint64_t kUsualReadAhead = 16 << 10;

/// Finds the record in which a command's input reaches a given number of bytes.
class PlaceFinder {
 public:
  PlaceFinder(CommandInput& encoder, RecordTypes types, std::uint64_t bytes)
      : encoder_(encoder), types_(types), bytes_left_(bytes) {}

  /// Returns whether the batch holds records beyond the place.
  bool pass(RecordSpan batch) {
    const std::uint64_t size = encoded_size(batch);
    const bool is_before_place = size < bytes_left_;
    if (is_before_place) bytes_left_ -= size;
    for (const Record& record : batch) {
      if (bytes_left_ == 0) return true;
      if (!is_before_place) bytes_left_ -= std::min(bytes_left_, encoded_size({&record, 1}));
      starts_key_ = records_++ == 0 || record.key != key_;
      if (starts_key_) key_before_.assign(record.key).swap(key_);
    }
    return false;
  }

  [[nodiscard]] std::string describe(bool is_at_end) const {
    if (records_ == 0) return is_at_end ? "Its input is empty." : "It had read none of its input.";
    return formatted(
        "It had read {}up to record {}, {} the key {}{}. It may have read past the fault.",
        is_at_end ? "all of its input, " : "", with_commas(records_),
        starts_key_ ? "the first with" : "which has", in_quotes(text_of(key_)),
        starts_key_ && records_ > 1 ? "; the key before is " + in_quotes(text_of(key_before_))
                                    : "");
  }

 private:
  std::uint64_t encoded_size(RecordSpan records) {
    SpanSource source(records, types_);
    std::uint64_t size = 0;
    for (std::string_view bytes; !(bytes = encoder_.next(source)).empty();) size += bytes.size();
    return size;
  }

  [[nodiscard]] std::string text_of(const std::string& key) const {
    Buffer space;
    return std::string(as_text(types_.key, key, space));
  }

  CommandInput& encoder_;
  RecordTypes types_;
  std::uint64_t bytes_left_;
  std::uint64_t records_ = 0;
  std::string key_;
  std::string key_before_;
  bool starts_key_ = false;
};

}  // namespace

void slow_down_at_earlier_failure(Pump& pump, const AttemptSpec& spec) {
  if (spec.id.number == 0 || spec.plan.spec.key_window) return;
  const std::uint64_t end = std::max(spec.bytes_read_before_failure, kUsualReadAhead);
  pump.feed_line_by_line(end - kUsualReadAhead, end);
}

void find_place_of_failure(RecordSource& input, CommandInput& encoder, AttemptReport& report) {
  PlaceFinder finder(encoder, input.types(), report.command_bytes_read);
  RecordSpan batch = input.next();
  while (!batch.empty() && !finder.pass(batch)) batch = input.next();
  report.command_place = finder.describe(batch.empty());
}

}  // namespace quern
