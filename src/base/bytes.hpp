#pragma once

#include <cstdint>
#include <cstring>
#include <quern/detail/ordered_bytes.hpp>
#include <string_view>

namespace quern {

using detail::load_big_endian;
using detail::load_ordered;
using detail::store_big_endian;
using detail::store_ordered;

/// From an address that need not be aligned.
template <class T>
T load_as(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline constexpr std::size_t kLongestVarint = 5;

/// Seven bits a byte, least significant first. Returns the end of what it wrote.
inline char* put_varint(std::uint32_t value, char* to) {
  while (value >= 0x80) {
    *to++ = static_cast<char>(value | 0x80);
    value >>= 7;
  }
  *to++ = static_cast<char>(value);
  return to;
}

/// Reads what put_varint wrote, unchecked, and moves `from` past it.
inline std::uint32_t take_varint(const char*& from) {
  std::uint32_t byte = static_cast<unsigned char>(*from++);
  std::uint32_t value = byte & 0x7f;
  for (int shift = 7; byte >= 0x80; shift += 7) {
    byte = static_cast<unsigned char>(*from++);
    value |= (byte & 0x7f) << shift;
  }
  return value;
}

/// memcpy for the short fields of records, where the call would cost more than the copy.
/// Returns the end of what it wrote.
[[gnu::always_inline]] inline char* put_bytes(std::string_view bytes, char* to) {
  const char* from = bytes.data();
  const std::size_t size = bytes.size();
  if (size > 32) {
    std::memcpy(to, from, size);
  } else if (size >= 16) {
    std::memcpy(to, from, 16);
    std::memcpy(to + size - 16, from + size - 16, 16);
  } else if (size >= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
  return to + size;
}

/// put_bytes where 16 bytes may be read and written past both ends. Short fields of mixed lengths
/// then cost no mispredicted branch.
[[gnu::always_inline]] inline char* put_padded_bytes(std::string_view bytes, char* to) {
  if (bytes.size() > 16) return put_bytes(bytes, to);
  std::memcpy(to, bytes.data(), 16);
  return to + bytes.size();
}

}  // namespace quern
