#include "kinds/stock/native_stage.hpp"

#include "base/error.hpp"
#include "config/checks.hpp"

namespace quern {

void RecordBatcher::flush() {
  std::array<Record, kBatchRecords> records;
  const char* next = bytes_.data();
  for (std::size_t index = 0; index < count_; ++index) {
    const auto [key, value] = sizes_[index];
    records[index] = {{next, key}, {next + key, value}};
    next += key + value;
  }
  to_.write({records.data(), std::exchange(count_, 0)});
  bytes_.clear();
}

std::int64_t parse_long(std::string_view value, std::string_view key) {
  const bool has_plus = value.starts_with('+') && !value.starts_with("+-");
  if (const auto number = parse_number<std::int64_t>(value.substr(has_plus ? 1 : 0))) {
    return *number;
  }
  fail("the value {} of the key {} is not a whole number of up to 64 bits", in_quotes(value),
       in_quotes(key));
}

void report_overflow(const Configuration& conf, std::string_view key, int bits) {
  fail_check(conf,
             formatted("the sum for the key {} overflows a {}-bit integer; add {}", in_quotes(key),
                       bits, bits < 64 ? "longs instead" : "in a larger unit, or in a script"));
}

}  // namespace quern
