#pragma once

#include <bit>
#include <cstring>
#include <string_view>

#include "base/scan.hpp"

namespace quern {

inline constexpr std::size_t kNotFound = std::string_view::npos;

inline constexpr std::string_view kUtf8ByteOrderMark = "\xEF\xBB\xBF";

/// string_view::find, but linear whatever the text. `wanted` is not empty.
inline std::size_t find_bytes(std::string_view text, std::string_view wanted,
                              std::size_t from = 0) {
  if (from >= text.size()) return kNotFound;
  const void* found =
      ::memmem(text.data() + from, text.size() - from, wanted.data(), wanted.size());
  return found == nullptr ? kNotFound
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

/// string_view::rfind, but vectorised.
inline std::size_t find_last_byte(std::string_view text, char wanted) {
  if (text.empty()) return kNotFound;
  const void* found = ::memrchr(text.data(), wanted, text.size());
  return found == nullptr ? kNotFound
                          : static_cast<std::size_t>(static_cast<const char*>(found) - text.data());
}

/// Whether `second` can start inside `first` and end after it.
inline bool can_run_into(std::string_view first, std::string_view second) {
  for (std::size_t shared = 1; shared < first.size() && shared < second.size(); ++shared) {
    if (first.ends_with(second.substr(0, shared))) return true;
  }
  return false;
}

/// The first LF or CR at or after `from`, in a text that Memory's padding follows.
inline std::size_t find_line_end(std::string_view text, std::size_t from) {
  for (; from < text.size(); from += Window::kSize) {
    const std::uint64_t ends =
        Window(text.data() + from).find('\n', '\r') & Window::first(text.size() - from);
    if (ends != 0) return from + static_cast<std::size_t>(std::countr_zero(ends));
  }
  return kNotFound;
}

}  // namespace quern
