#include "fs/webhdfs/delegation_token.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <utility>
#include <vector>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/vlong.hpp"
#include "fs/webhdfs/name_service.hpp"

namespace quern {
namespace {

struct Token {
  std::string_view identifier;
  std::string_view password;
  std::string_view kind;
  std::string_view service;
};

/// Reads the parts of Hadoop's `Credentials`, in their Writable form or as protocol buffers.
class TokenFileReader {
 public:
  TokenFileReader(std::string_view bytes, const std::string& file) : rest_(bytes), file_(file) {}

  std::vector<Token> tokens() {
    const std::string_view start = take(5);
    if (start == std::string_view("HDTS\0", 5)) return writable_tokens();
    if (start != "HDTS\1") refuse();
    // These are the numbers of the fields in Hadoop's Security.proto.
    std::vector<Token> found;
    for (const std::string_view entry : fields_of(take(varint()), 1)) {
      for (const std::string_view token : fields_of(entry, 2)) {
        found.push_back(
            {field_of(token, 1), field_of(token, 2), field_of(token, 3), field_of(token, 4)});
      }
    }
    return found;
  }

 private:
  std::vector<Token> writable_tokens() {
    std::vector<Token> found;
    for (std::size_t left = vint(); left > 0; --left) {
      take(vint());  // Its alias.
      found.push_back({take(vint()), take(vint()), take(vint()), take(vint())});
    }
    return found;
  }

  /// Every field of these messages has the wire type of a length and its bytes.
  [[nodiscard]] std::vector<std::string_view> fields_of(std::string_view message,
                                                        std::size_t number) const {
    std::vector<std::string_view> values;
    for (TokenFileReader reader(message, file_); !reader.rest_.empty();) {
      const std::size_t tag = reader.varint();
      if (tag % 8 != 2) refuse();
      const std::string_view value = reader.take(reader.varint());
      if (tag / 8 == number) values.push_back(value);
    }
    return values;
  }

  [[nodiscard]] std::string_view field_of(std::string_view message, std::size_t number) const {
    const std::vector<std::string_view> values = fields_of(message, number);
    if (values.empty()) refuse();
    return values.back();
  }

  std::size_t vint() {
    const std::int64_t number = take_vlong(rest_).value_or(-1);
    if (number < 0) refuse();
    return static_cast<std::size_t>(number);
  }

  std::size_t varint() {
    std::size_t number = 0;
    for (int shift = 0; shift < 35; shift += 7) {
      const std::size_t byte = static_cast<unsigned char>(take(1)[0]);
      number |= (byte & 0x7f) << shift;
      if (byte < 0x80) return number;
    }
    refuse();
  }

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) refuse();
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  [[noreturn]] void refuse() const {
    fail("HADOOP_TOKEN_FILE_LOCATION names {}, which is not a file such as `hdfs fetchdt` writes",
         in_quotes(file_));
  }

  std::string_view rest_;
  const std::string& file_;
};

std::string in_writable_form(const Token& token) {
  std::string bytes;
  for (const std::string_view field :
       {token.identifier, token.password, token.kind, token.service}) {
    if (field.size() >= 0x80) {
      const int width = (static_cast<int>(std::bit_width(field.size())) + 7) / 8;
      bytes += static_cast<char>(kLeastPlain - width);
      for (int byte = width - 1; byte > 0; --byte)
        bytes += static_cast<char>(field.size() >> (8 * byte));
    }
    bytes += static_cast<char>(field.size());
    bytes += field;
  }
  return bytes;
}

std::string base64_for_url(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string text;
  unsigned bits = 0;
  int held = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (held += 8; held >= 6; held -= 6) text += kDigits[bits >> (held - 6) & 63];
  }
  if (held > 0) text += kDigits[bits << (6 - held) & 63];
  return text;
}

bool token_serves(std::string_view service, const std::string& host) {
  if (service.starts_with("ha-") && service.ends_with("hdfs:" + host)) return true;
  // Tokens usually name their server by address.
  const std::string server = host_of(service);
  return server == host || std::ranges::count(addresses_of(host, AF_UNSPEC), server) != 0;
}

}  // namespace

std::optional<std::string> find_delegation_token(const std::string& files,
                                                 const std::string& host) {
  std::optional<std::string> found;
  for (const std::string& piece : split(files, ',')) {
    const std::string file(trimmed(piece));
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(file, unknown)) continue;
    const std::string content = read_file(file);
    for (const Token& token : TokenFileReader(content, file).tokens()) {
      const bool is_for_hdfs =
          token.kind == "HDFS_DELEGATION_TOKEN" || token.kind.ends_with("HDFS delegation");
      if (is_for_hdfs && token_serves(token.service, host)) {
        found = base64_for_url(in_writable_form(token));
      }
    }
  }
  return found;
}

}  // namespace quern
