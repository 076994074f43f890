#include "kinds/stock/key_field_partitioner.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "record/field.hpp"

namespace quern {
namespace {

/// Java's String.hashCode, which goes over UTF-16 units.
std::uint32_t java_string_hash(std::string_view text) {
  std::uint32_t hash = 0;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    text.remove_prefix(point.length);
    if (point.code < 0x10000) {
      hash = 31 * hash + point.code;
    } else {
      hash = 31 * hash + 0xd7c0 + (point.code >> 10);
      hash = 31 * hash + 0xdc00 + (point.code & 0x3ff);
    }
  }
  return hash;
}

/// How many bytes Java replaces with one U+FFFD, where `text` starts with no valid character: as
/// many as could still have become one, or all three of a surrogate.
std::size_t malformed_length(std::string_view text) {
  const auto byte = [&](std::size_t index) {
    return index < text.size() ? static_cast<unsigned char>(text[index]) : 0U;
  };
  const unsigned lead = byte(0);
  if (lead < 0xe0 || lead > 0xf4) return 1;
  const unsigned least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  if (byte(1) < least || byte(1) > (lead == 0xf4 ? 0x8fU : 0xbfU)) return 1;
  return (byte(2) & 0xc0) == 0x80 ? 3 : 2;
}

class KeyFieldPartitioner final : public Partitioner {
 public:
  KeyFieldPartitioner(FieldType key_type, std::vector<KeyRange> ranges, std::string separator)
      : key_type_(key_type), ranges_(std::move(ranges)), separator_(std::move(separator)) {}

  void assign(RecordSpan records, std::uint32_t count, std::uint32_t* partitions) const override {
    Buffer space;
    for (const Record& record : records) {
      const std::string_view key = as_java_string(record.key, space);
      const std::uint32_t hash = ranges_.empty() ? java_string_hash(key) : hash_of_ranges(key);
      *partitions++ = partition_of_hash(static_cast<std::int32_t>(hash), count);
    }
  }

 private:
  /// Hadoop hashes the key's toString, in which bytes that are not UTF-8 have become U+FFFD.
  std::string_view as_java_string(std::string_view key, Buffer& space) const {
    space.clear();
    if (key_type_ != FieldType::kText) {
      append_field_text(key_type_, key, space);
      return space.view();
    }
    if (std::ranges::all_of(key, [](char byte) { return (byte & 0x80) == 0; })) return key;
    while (!key.empty()) {
      const CodePoint point = first_code_point(key);
      space.append(point.valid ? key.substr(0, point.length) : "\xef\xbf\xbd");
      key.remove_prefix(point.valid ? point.length : malformed_length(key));
    }
    return space.view();
  }

  [[nodiscard]] std::uint32_t hash_of_ranges(std::string_view key) const {
    std::uint32_t hash = 0;
    for (const KeyRange& range : ranges_) {
      const std::string_view bytes = range.in(key, separator_).value_or("");
      for (const char byte : bytes) {
        hash = 31 * hash + static_cast<std::uint32_t>(static_cast<signed char>(byte));
      }
    }
    return hash;
  }

  FieldType key_type_;
  std::vector<KeyRange> ranges_;
  std::string separator_;
};

}  // namespace

std::unique_ptr<Partitioner> make_key_field_partitioner(FieldType key_type,
                                                        std::vector<KeyRange> ranges,
                                                        std::string separator) {
  return std::make_unique<KeyFieldPartitioner>(key_type, std::move(ranges), std::move(separator));
}

}  // namespace quern
