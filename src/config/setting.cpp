#include "config/setting.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "config/keys/all.hpp"

namespace quern {
namespace {

/// Every setting under each of its names. Declarations add themselves as they are constructed.
std::unordered_map<std::string_view, const DeclaredSetting*>& settings_by_name() {
  static std::unordered_map<std::string_view, const DeclaredSetting*> settings(512);
  return settings;
}

[[noreturn]] void refuse_value(std::string_view key, std::string_view value,
                               std::string_view expected) {
  fail("{} is {}, which is not {}", printable(key), in_quotes(value), expected);
}

std::optional<std::int64_t> parse_java_integer(std::string_view text) {
  std::string digits(text);
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  if (lowercase(text.substr(sign, 2)) == "0x") {
    return parse_number<std::int64_t>(digits.erase(sign, 2), 16);
  }
  if (text.starts_with('+') && !text.starts_with("+-")) digits.erase(0, 1);
  return parse_number<std::int64_t>(digits);
}

}  // namespace

DeclaredSetting::DeclaredSetting(const SettingInfo& info, std::string_view type) noexcept
    : SettingInfo(info), type_(type) {
  settings_by_name().emplace(name, this);
  for (std::string_view rest = old_names; !rest.empty();) {
    const std::string_view old_name = rest.substr(0, rest.find(' '));
    settings_by_name().emplace(old_name, this);
    rest.remove_prefix(std::min(old_name.size() + 1, rest.size()));
  }
}

bool DeclaredSetting::is_set_by_job(const Configuration& conf) const {
  const auto found = conf.entries().find(name);
  return found != conf.entries().end() && !found->second.from_site;
}

std::vector<const DeclaredSetting*> DeclaredSetting::all() {
  std::vector<const DeclaredSetting*> settings;
  for (const auto& [key, setting] : settings_by_name()) {
    if (key == setting->name) settings.push_back(setting);
  }
  std::ranges::sort(settings, {}, &DeclaredSetting::name);
  return settings;
}

const DeclaredSetting* DeclaredSetting::find(std::string_view name) {
  const auto found = settings_by_name().find(name);
  return found == settings_by_name().end() ? nullptr : found->second;
}

std::int64_t parse_within(std::string_view key, std::string_view value, std::int64_t least,
                          std::int64_t most) {
  const auto number = parse_java_integer(trimmed(value));
  if (!number) refuse_value(key, value, "a whole number in digits");
  if (*number < least) refuse_value(key, value, formatted("at least {}", least));
  if (*number > most) refuse_value(key, value, formatted("at most {}", most));
  return *number;
}

template <>
std::string parse_setting(std::string_view /*key*/, std::string_view value) {
  return std::string(value);
}

template <>
bool parse_setting(std::string_view key, std::string_view value) {
  const std::string word = lowercase(trimmed(value));
  if (word != "true" && word != "false") refuse_value(key, value, "true or false");
  return word == "true";
}

template <>
int parse_setting(std::string_view key, std::string_view value) {
  return static_cast<int>(parse_within(key, value, INT32_MIN, INT32_MAX));
}

template <>
std::int64_t parse_setting(std::string_view key, std::string_view value) {
  return parse_within(key, value, INT64_MIN, INT64_MAX);
}

template <>
double parse_setting(std::string_view key, std::string_view value) {
  std::string_view digits = trimmed(value);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  const auto number = parse_number<double>(digits);
  if (!number) refuse_value(key, value, "a number");
  return *number;
}

template <>
ByteSize parse_setting(std::string_view key, std::string_view value) {
  const std::string text = lowercase(trimmed(value));
  const std::size_t unit_at = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string_view unit = trimmed(std::string_view(text).substr(unit_at));
  const auto number = parse_number<double>(std::string_view(text).substr(0, unit_at));
  double scale = 1;
  for (const std::string letter : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == letter || unit == letter + "b" || unit == letter + "ib";
    if (number && matches && *number * scale < 0x1p63) {
      return {static_cast<std::uint64_t>(*number * scale)};
    }
    scale *= 1024;
  }
  refuse_value(key, value, "a size such as 500k, 256m or 2g");
}

template <>
StringList parse_setting(std::string_view /*key*/, std::string_view value) {
  StringList entries;
  for (const std::string& entry : split(value, ',')) {
    if (!trimmed(entry).empty()) entries.emplace_back(trimmed(entry));
  }
  return entries;
}

}  // namespace quern
