#include "codec/signatures.hpp"

#include <bit>
#include <cstdint>

#include "base/text.hpp"
#include "codec/bzip2_piece.hpp"
#include "codec/content.hpp"

namespace quern {
namespace {

using namespace std::string_view_literals;

bool has_at(std::string_view head, std::size_t offset, std::string_view bytes) {
  return head.size() >= offset && head.substr(offset).starts_with(bytes);
}

bool has_one_of_at(std::string_view head, std::size_t offset, std::string_view bytes) {
  return head.size() > offset && bytes.find(head[offset]) != std::string_view::npos;
}

/// zstd and lz4 share these, and their parallel tools, such as pzstd, start files with one.
bool is_skippable_frame(std::string_view head) {
  return has_at(head, 1, "\x2a\x4d\x18") && (head[0] & 0xf0) == 0x50;
}

/// What a text holds if it is read as UTF-16.
struct Utf16Census {
  std::size_t units = 0;
  std::size_t latin1_units = 0;
  bool has_line_end = false;

  Utf16Census(std::string_view text, bool is_big_endian) : units(text.size() / 2) {
    for (; text.size() >= 2; text.remove_prefix(2)) {
      const char low = text[is_big_endian ? 1 : 0];
      if (text[is_big_endian ? 0 : 1] != '\0' || low == '\0') continue;
      ++latin1_units;
      has_line_end = has_line_end || low == '\n' || low == '\r';
    }
  }
};

}  // namespace

bool looks_binary(std::string_view head) {
  // Text uses 1 to 3 as Hive's separators, 9 to 13 as white space, and 27 to 31 as ESC and ASCII's
  // own separators. Any one other control character may be a separator too.
  constexpr std::uint32_t kUsedByText = 0b1111'1000'0000'0000'0011'1110'0000'1110;
  std::uint32_t controls = 0;
  for (const char byte : head.substr(0, kLongestMagic)) {
    if (static_cast<unsigned char>(byte) < ' ') controls |= std::uint32_t{1} << byte;
  }
  return std::popcount(controls & ~kUsedByText) >= 2;
}

bool is_zlib(std::string_view head) {
  // The second byte gives the level. The default level's 0x9c cannot follow an x in UTF-8, but the
  // other three can be text.
  return has_at(head, 1, "\x9c") || (has_one_of_at(head, 1, "\x01\x5e\xda") && looks_binary(head));
}

bool is_bzip2(std::string_view head) {
  return starts_bzip2_stream(head) &&
         (has_at(head, 4, "1AY&SY") || has_at(head, 4, "\x17rE8P\x90"));
}

bool is_zstd(std::string_view head) {
  return head.starts_with("\x28\xb5\x2f\xfd") || is_skippable_frame(head);
}

bool is_lz4_frame(std::string_view head) {
  // The second is the legacy form, which `lz4 -l` writes.
  return head.starts_with("\x04\x22\x4d\x18") || head.starts_with("\x02\x21\x4c\x18") ||
         is_skippable_frame(head);
}

bool is_zip(std::string_view head) {
  // An archive with no members has only its end record.
  return has_at(head, 2, "\x03\x04") || has_at(head, 2, "\x05\x06");
}

bool is_tar(std::string_view head) {
  // Every kind of tar header has this checksum, whereas the oldest lack the word "ustar".
  constexpr std::size_t kHeaderSize = 512;
  constexpr std::size_t kChecksumOffset = 148;
  constexpr std::size_t kChecksumSize = 8;
  if (head.size() < kHeaderSize) return false;
  const std::string_view field = head.substr(kChecksumOffset, kChecksumSize);
  const auto checksum = parse_number<unsigned>(trimmed(field), 8);
  if (!checksum || head.substr(0, kHeaderSize).find('\0') == std::string_view::npos) return false;
  unsigned sum = kChecksumSize * ' ';
  for (const char byte : head.substr(0, kHeaderSize)) sum += static_cast<unsigned char>(byte);
  for (const char byte : field) sum -= static_cast<unsigned char>(byte);
  return sum == *checksum;
}

bool is_sequence_file(std::string_view head) {
  // Versions 1 to 3 are older than Hadoop's first release, and are Hive's separators in text.
  return has_one_of_at(head, 3, "\x04\x05\x06");
}

bool is_avro(std::string_view head) {
  return looks_binary(head) ||
         head.substr(0, kLongestMagic).find("avro.") != std::string_view::npos;
}

bool is_pdf(std::string_view head) {
  return has_one_of_at(head, 5, "12") && has_at(head, 6, ".") && has_one_of_at(head, 8, "\r\n");
}

bool is_utf32(std::string_view head) {
  return head.starts_with("\xff\xfe\0\0"sv) || head.starts_with("\0\0\xfe\xff"sv);
}

bool is_marked_utf16(std::string_view head) {
  if (!head.starts_with("\xff\xfe") && !head.starts_with("\xfe\xff")) return false;
  // Lines of raw bytes can start like the mark, but their ends are single bytes.
  const Utf16Census census(head, head[0] == '\xfe');
  return census.has_line_end || census.latin1_units >= census.units / 2 ||
         head.find('\n') == std::string_view::npos;
}

bool is_unmarked_utf16(std::string_view head) {
  if (head.size() < 2 || (head[0] == '\0') == (head[1] == '\0')) return false;
  const Utf16Census census(head, head[0] == '\0');
  return census.has_line_end && 10 * census.latin1_units >= 9 * census.units;
}

}  // namespace quern
