#include "base/text.hpp"

#include <algorithm>
#include <array>

#include "base/edit_distance.hpp"
#include "base/utf8.hpp"

namespace quern {
namespace {

bool is_control(char32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char byte) { return static_cast<unsigned char>(byte) <= ' '; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  if (text.empty()) return pieces;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.emplace_back(text);
  return pieces;
}

std::string joined(std::span<const std::string> pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) text += separator;
    text += piece;
  }
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string printable(std::string_view text, std::string_view keep) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~'; };
  std::string shown(text.begin(), std::ranges::find_if_not(text, is_plain));
  text.remove_prefix(shown.size());
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    const std::string_view bytes = text.substr(0, point.length);
    if (point.valid && (!is_control(point.code) || keep.find(bytes) != std::string_view::npos)) {
      shown += bytes;
    } else {
      for (const char byte : bytes) shown += formatted("\\x{:02x}", unsigned{std::uint8_t(byte)});
    }
    text.remove_prefix(point.length);
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 300;
  return formatted("'{}{}'", printable(text.substr(0, kLongest)),
                   text.size() > kLongest ? "..." : "");
}

std::string shell_quoted(std::string_view word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(word);
  }
  return formatted("'{}'", joined(split(word, '\''), "'\\''"));
}

std::string uri_unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto code = text[at] == '%' && at + 2 < text.size()
                          ? parse_number<unsigned char>(text.substr(at + 1, 2), 16)
                          : std::nullopt;
    plain += code ? static_cast<char>(*code) : text[at];
    if (code) at += 2;
  }
  return plain;
}

std::string human_bytes(std::uint64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  while (unit + 1 < kUnits.size() && bytes >> (10 * (unit + 1)) != 0) ++unit;
  const std::uint64_t scale = std::uint64_t{1} << (10 * unit);
  if (bytes % scale == 0) return formatted("{} {}", bytes / scale, kUnits[unit]);
  return formatted("{:.1f} {}", static_cast<double>(bytes) / static_cast<double>(scale),
                   kUnits[unit]);
}

std::string human_duration(double seconds) {
  if (seconds < 1) return formatted("{:.0f} ms", seconds * 1000);
  if (seconds < 60) return formatted("{:.1f} s", seconds);
  const auto whole = static_cast<std::uint64_t>(seconds);
  if (whole < 3600) return formatted("{} min {} s", whole / 60, whole % 60);
  return formatted("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return formatted("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t kLongestWord = 200;
  if (word.size() > kLongestWord) return std::nullopt;
  const std::string lower = lowercase(word);
  std::optional<std::string> best;
  std::size_t best_distance = std::clamp<std::size_t>(word.size() / 4, 2, 5) + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(lower, lowercase(candidate));
    if (distance < best_distance) {
      best_distance = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace quern
