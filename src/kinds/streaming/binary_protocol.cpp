#include "kinds/streaming/binary_protocol.hpp"

#include <array>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "record/typed_bytes.hpp"
#include "record/writable.hpp"

namespace quern {
namespace {

constexpr std::size_t kRawLengthBytes = 4;

/// Bytes go as they are, and any other field as its Writable serialises it.
void append_raw_value(FieldType type, std::string_view field, Buffer& to) {
  if (is_binary(type)) return append_writable(type, field, to);
  append_int32(0, to);
  const std::size_t start = to.size();
  append_writable(type, field, to);
  store_big_endian(static_cast<std::uint32_t>(to.size() - start),
                   to.data() + start - kRawLengthBytes);
}

/// The size of the value that `bytes` start with, its length included; 0 if it is not whole yet.
std::size_t raw_value_length(std::string_view bytes) {
  if (bytes.size() < kRawLengthBytes) return 0;
  const std::size_t length = load_big_endian<std::uint32_t>(bytes.data());
  if (length > kLongestRecord) {
    fail("a length is {}, and the limit is {}", length, kLongestRecord);
  }
  return kRawLengthBytes + length <= bytes.size() ? kRawLengthBytes + length : 0;
}

class BinaryInput final : public CommandInput {
 public:
  explicit BinaryInput(BinaryProtocol protocol)
      : append_(protocol == BinaryProtocol::kTypedBytes ? append_typed_value : append_raw_value) {}

  std::string_view next(RecordSource& source) override {
    constexpr std::size_t kEnoughBytes = 128 << 10;
    const RecordTypes types = source.types();
    bytes_.clear();
    for (RecordSpan records; bytes_.size() < kEnoughBytes && !(records = source.next()).empty();) {
      for (const Record& record : records) {
        append_(types.key, record.key, bytes_);
        append_(types.value, record.value, bytes_);
      }
    }
    return bytes_.view();
  }

 private:
  void (*append_)(FieldType, std::string_view, Buffer&);
  Buffer bytes_;
};

class BinaryOutput final : public CommandOutput {
 public:
  explicit BinaryOutput(BinaryProtocol protocol)
      : is_typed_(protocol == BinaryProtocol::kTypedBytes) {}

  [[nodiscard]] RecordTypes types() const override {
    const FieldType type = is_typed_ ? FieldType::kTypedBytes : FieldType::kBytes;
    return {type, type};
  }

  std::size_t take(std::string_view bytes, bool at_end, RecordSink& to) override {
    const std::size_t prefix = is_typed_ ? 0 : kRawLengthBytes;
    std::string_view rest = bytes;
    std::size_t count = 0;
    for (;;) {
      const std::size_t key = length_of(rest);
      const std::size_t value = key == 0 ? 0 : length_of(rest.substr(key));
      if (value == 0) break;
      if (key + value > kLongestRecord) refuse("it is over " + human_bytes(kLongestRecord));
      records_[count++] = {rest.substr(prefix, key - prefix),
                           rest.substr(key + prefix, value - prefix)};
      rest.remove_prefix(key + value);
      offset_ += key + value;
      if (count == kBatchRecords) to.write({records_.data(), std::exchange(count, 0)});
    }
    to.write({records_.data(), count});
    if (at_end && !rest.empty()) refuse("the output ends inside it");
    return bytes.size() - rest.size();
  }

 private:
  [[nodiscard]] std::size_t length_of(std::string_view bytes) const {
    try {
      return is_typed_ ? typed_value_length(bytes) : raw_value_length(bytes);
    } catch (const Error& error) {
      refuse(formatted("{}; other messages belong on standard error", error.what()));
    }
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    fail("the record at byte {} of a command's output is not valid {}: {}", offset_,
         is_typed_ ? "typedbytes" : "rawbytes", cause);
  }

  bool is_typed_;
  std::uint64_t offset_ = 0;
  std::array<Record, kBatchRecords> records_;
};

}  // namespace

std::unique_ptr<CommandInput> make_binary_input(BinaryProtocol protocol) {
  return std::make_unique<BinaryInput>(protocol);
}

std::unique_ptr<CommandOutput> make_binary_output(BinaryProtocol protocol) {
  return std::make_unique<BinaryOutput>(protocol);
}

}  // namespace quern
