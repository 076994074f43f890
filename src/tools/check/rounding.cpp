#include "tools/check/rounding.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <tuple>
#include <vector>

#include "base/text.hpp"

namespace quern {
namespace {

/// A sum of a million doubles is off by about a thousandth of this share.
constexpr double kErrorOfDoubles = 1e-10;
/// The residue of terms that should cancel to zero is below this.
constexpr double kLargestResidue = 1e-9;
/// awk and printf's %g print this many digits, so a combiner's totals are each rounded to them.
constexpr int kUsualDigits = 6;
constexpr double kUnitsLostByCombiners = 3;
/// A number with few digits changes its last one only if its exact value lies halfway between two
/// roundings, so at most one line in this many may.
constexpr std::size_t kLinesForEachTie = 5;
constexpr double kLargestTieUnit = 0.01;

struct PrintedNumber {
  std::string_view text;
  double value = 0;
  double unit = 1;  ///< Of its last digit.
  int digits = 0;   ///< Significant ones.

  [[nodiscard]] bool is_integer() const { return text.find_first_of(".eE") == std::string::npos; }

  /// Cancellation leaves only a few bits, which tells a residue from a result that is just small.
  [[nodiscard]] bool is_residue() const {
    return std::abs(value) < kLargestResidue &&
           std::abs(value - static_cast<double>(static_cast<float>(value))) <= unit;
  }
};

PrintedNumber printed_number(std::string_view text, double value) {
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  std::string_view exponent = text.substr(std::min(mantissa.size() + 1, text.size()));
  if (exponent.starts_with('+')) exponent.remove_prefix(1);
  const std::size_t point = std::min(mantissa.find('.'), mantissa.size() - 1);
  const std::string_view significant =
      mantissa.substr(std::min(mantissa.find_first_of("123456789"), mantissa.size()));
  return {text, value,
          std::pow(10.0, parse_number<double>(exponent).value_or(0) -
                             static_cast<double>(mantissa.size() - 1 - point)),
          static_cast<int>(std::ssize(significant) - std::ranges::count(significant, '.'))};
}

/// A line, as its numbers and the text around them.
struct NumberedLine {
  std::vector<std::string_view> texts;
  std::vector<PrintedNumber> numbers;
  std::vector<double> values;

  explicit NumberedLine(std::string_view line) {
    const auto is_in_word = [](char byte) {
      return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '.' || byte == '_';
    };
    const char* const end = line.data() + line.size();
    const char* text = line.data();
    for (const char* at = text; at != end;) {
      double value = 0;
      const auto [stop, error] = std::from_chars(at, end, value);
      // A part of an address, a version or a name is no number.
      if (error == std::errc() && std::isfinite(value) && (stop == end || !is_in_word(*stop))) {
        texts.emplace_back(text, at);
        numbers.push_back(printed_number({at, stop}, value));
        values.push_back(value);
        at = text = stop;
      } else {
        at = is_in_word(*at) ? std::find_if_not(at, end, is_in_word) : at + 1;
      }
    }
    texts.emplace_back(text, end);
  }
};

/// In an order that brings a line to the same place as its counterpart.
std::vector<NumberedLine> in_numeric_order(std::span<const std::string> lines) {
  std::vector<NumberedLine> numbered(lines.begin(), lines.end());
  std::ranges::sort(numbered, {},
                    [](const auto& line) { return std::tie(line.texts, line.values); });
  return numbered;
}

/// How two numbers differ, from the least to the most.
enum class Gap { kRounding, kPerhapsATie, kReal };

Gap gap_between(const PrintedNumber& one, const PrintedNumber& other) {
  if (one.text == other.text) return Gap::kRounding;
  if (one.is_integer() && other.is_integer()) return Gap::kReal;
  const double gap = std::abs(one.value - other.value);
  if (gap <= kErrorOfDoubles * std::abs(one.value) || (one.is_residue() && other.is_residue())) {
    return Gap::kRounding;
  }
  const double unit = std::min(one.unit, other.unit);
  const double units = std::round(gap / unit);
  const int digits = std::max(one.digits, other.digits);
  if (digits >= kUsualDigits && units <= (digits == kUsualDigits ? kUnitsLostByCombiners : 1)) {
    return Gap::kRounding;
  }
  return units <= 1 && unit < 2 * kLargestTieUnit ? Gap::kPerhapsATie : Gap::kReal;
}

Gap gap_between(const NumberedLine& one, const NumberedLine& other) {
  if (one.texts != other.texts) return Gap::kReal;
  Gap widest = Gap::kRounding;
  for (std::size_t at = 0; at < one.numbers.size(); ++at) {
    widest = std::max(widest, gap_between(one.numbers[at], other.numbers[at]));
  }
  return widest;
}

}  // namespace

bool differ_only_by_rounding(std::span<const std::string> these,
                             std::span<const std::string> others, std::size_t all_lines) {
  if (these.size() != others.size()) return false;
  const std::vector<NumberedLine> left = in_numeric_order(these);
  const std::vector<NumberedLine> right = in_numeric_order(others);
  std::size_t ties = 0;
  for (std::size_t at = 0; at < left.size(); ++at) {
    const Gap gap = gap_between(left[at], right[at]);
    if (gap == Gap::kReal) return false;
    if (gap == Gap::kPerhapsATie) ++ties;
  }
  return ties * kLinesForEachTie <= all_lines;
}

}  // namespace quern
