#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "task/stage.hpp"

/// What the native versions of Hadoop's mappers and reducers share.
namespace quern {

/// Copies single records, and writes them in batches.
class RecordBatcher {
 public:
  explicit RecordBatcher(RecordSink& to) : to_(to) {}

  void add(std::string_view key, std::string_view value) {
    bytes_.append(key);
    bytes_.append(value);
    sizes_[count_++] = {key.size(), value.size()};
    if (count_ == kBatchRecords || bytes_.size() >= kEnoughBytes) flush();
  }

  void flush();

 private:
  static constexpr std::size_t kEnoughBytes = 64 << 10;

  RecordSink& to_;
  Buffer bytes_;
  std::array<std::pair<std::size_t, std::size_t>, kBatchRecords> sizes_;
  std::size_t count_ = 0;
};

/// A group is neighbouring records whose keys are equal, or compare equal in `order`. For each,
/// calls `group.start(key)` with its first key, then `group.add(key, value)` for each record, then
/// `group.finish(key)`. Returns the number of groups.
template <class Group>
std::uint64_t reduce_groups(RecordSource& input, Group& group, const SortOrder* order = nullptr) {
  std::string key;
  Buffer sort_key;
  Buffer next_sort_key;
  // Called once for each change of key. It keeps the sort key for the next call to compare with.
  const auto is_tied = [&](const Record& record) {
    std::size_t end = 0;
    next_sort_key.clear();
    order->append_sort_keys({&record, 1}, next_sort_key, &end);
    std::swap(sort_key, next_sort_key);
    return sort_key.view() == next_sort_key.view();
  };
  std::uint64_t groups = 0;
  for (RecordSpan records; !(records = input.next()).empty();) {
    for (const Record& record : records) {
      const bool is_same = (groups > 0 && record.key == key) || (order && is_tied(record));
      if (groups == 0 || !is_same) {
        if (groups++ > 0) group.finish(key);
        key = record.key;
        group.start(key);
      }
      group.add(key, record.value);
    }
  }
  if (groups > 0) group.finish(key);
  return groups;
}

/// As Java's Long.parseLong. The error names the value and its key.
std::int64_t parse_long(std::string_view value, std::string_view key);

/// Holds the exact sum of as many longs as a job can have.
__extension__ using ExactSum = __int128;

template <class Number>
bool fits_in(ExactSum sum) {
  return sum == static_cast<Number>(sum);
}

/// Fails the check that the sum of a key's values fits in so many bits.
void report_overflow(const Configuration& conf, std::string_view key, int bits);

}  // namespace quern
