#include "job/unread_settings.hpp"

#include <algorithm>
#include <array>

#include "base/edit_distance.hpp"
#include "base/log.hpp"
#include "config/checks.hpp"
#include "config/keys/all.hpp"
#include "job/unsupported_settings.hpp"

namespace quern {
namespace {

using namespace std::string_view_literals;

constexpr std::array kHadoopPrefixes{"mapreduce."sv,  "mapred."sv,         "stream."sv,
                                     "map.output."sv, "reduce.output."sv,  "io.sort."sv,
                                     "num.key."sv,    "textinputformat."sv};
/// Any name may follow these.
constexpr std::array kOpenPrefixes{"mapreduce.map.env."sv, "mapreduce.reduce.env."sv};
/// Every name that Hadoop has, with a space on each side.
constexpr std::string_view kHadoopsNames =
    " "
#include "job/hadoop_settings.inc"
    ""sv;

bool starts_with_any(std::string_view key, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return key.starts_with(prefix); });
}

/// The names that decide something when a job sets them.
std::vector<std::string> deciding_names() {
  std::vector<std::string> names = unsupported_setting_names();
  for (const DeclaredSetting* setting : DeclaredSetting::all()) {
    if (setting->scope == SettingScope::kTask) continue;
    names.emplace_back(setting->name);
    for (std::string& old : split(setting->old_names, ' ')) names.push_back(std::move(old));
  }
  return names;
}

/// Whether `key` is `name` with one word left out, as `stream.num.reduce.output.fields` is in
/// Hadoop's own guide.
bool lacks_one_word(std::string_view key, std::string_view name) {
  constexpr std::ptrdiff_t kFewestDots = 4;
  if (std::ranges::count(name, '.') < kFewestDots) return false;
  for (std::size_t dot = 0; (dot = name.find('.', dot + 1)) != std::string_view::npos;) {
    if (std::string(name).erase(dot, name.find('.', dot + 1) - dot) == key) return true;
  }
  return false;
}

std::string_view without_generation(std::string_view name) {
  for (const auto prefix : {"mapreduce.job."sv, "mapreduce."sv, "mapred.job."sv, "mapred."sv}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

/// Whether `key` mixes an old name with a new prefix, as `mapreduce.job.reduce.tasks` does, or the
/// reverse.
bool has_other_generations_prefix(std::string_view key, std::string_view name) {
  return without_generation(key) == without_generation(name);
}

/// How far `key` is from `name`, if it is close enough to be a slip. Only the smallest slips count
/// outside Hadoop's prefixes, since users' own keys are there.
std::optional<std::size_t> slip_size(const std::string& key, const std::string& name) {
  constexpr std::size_t kLargestSlip = 3;
  constexpr std::size_t kLongName = 30;
  constexpr std::size_t kDistinctiveName = 20;
  const bool has_prefix = starts_with_any(key, kHadoopPrefixes);
  if (has_prefix && (lacks_one_word(key, name) || has_other_generations_prefix(key, name))) {
    return kLargestSlip;
  }
  if (key.size() > name.size() + kLargestSlip || name.size() > key.size() + kLargestSlip) return {};
  const std::size_t distance = edit_distance(lowercase(key), lowercase(name));
  const bool is_slip = has_prefix ? distance <= (name.size() >= kLongName ? kLargestSlip : 2)
                                  : (distance <= 1 && name.size() >= kDistinctiveName) ||
                                        (distance <= 2 && std::ranges::is_permutation(key, name));
  return is_slip ? std::optional(distance) : std::nullopt;
}

/// Whether one of Hadoop's names is less than `distance` away from `key`.
bool has_name_nearer_than(std::size_t distance, const std::string& key) {
  return std::ranges::any_of(split(kHadoopsNames, ' '), [&](const std::string& name) {
    return name.size() < key.size() + distance && key.size() < name.size() + distance &&
           DeclaredSetting::find(name) == nullptr &&
           std::ranges::count(unsupported_setting_names(), name) == 0 &&
           edit_distance(key, name) < distance;
  });
}

/// The one of `names` that `key` misspells. None if `key` is itself a name of Hadoop's, or is
/// nearer to one that Quern would not have read either.
std::optional<std::string> misspelt_name(const std::string& key,
                                         std::span<const std::string> names) {
  std::optional<std::string> meant;
  std::size_t smallest = SIZE_MAX;
  for (const std::string& name : names) {
    const std::size_t size = slip_size(key, name).value_or(SIZE_MAX);
    if (size >= smallest) continue;
    smallest = size;
    meant = name;
  }
  if (!meant || kHadoopsNames.find(formatted(" {} ", key)) != std::string_view::npos) return {};
  return has_name_nearer_than(smallest, key) ? std::nullopt : meant;
}

}  // namespace

void check_unread_settings(const Configuration& conf) {
  std::vector<std::string> names;
  std::vector<std::string> without_effect;
  for (const auto& [key, entry] : conf.entries()) {
    if (entry.from_site || DeclaredSetting::find(key) != nullptr ||
        starts_with_any(key, kOpenPrefixes) ||
        std::ranges::count(unsupported_setting_names(), key) != 0) {
      continue;
    }
    if (names.empty()) names = deciding_names();
    const bool is_querns = key.starts_with("quern.");
    if (const auto meant = is_querns ? nearest(key, names) : misspelt_name(key, names)) {
      fail_check(conf, formatted("nothing reads the setting {}; did you mean {}?", in_quotes(key),
                                 *meant));
    } else if (is_querns) {
      fail_check(conf, formatted("nothing reads the setting {}; 'quern settings' lists Quern's",
                                 in_quotes(key)));
    } else if (starts_with_any(key, kHadoopPrefixes)) {
      const bool sizes_the_sort = key.ends_with("io.sort.mb");
      without_effect.push_back(printable(key) +
                               (sizes_the_sort ? formatted(" (see {})", keys::kMemory.name) : ""));
    }
  }
  // On a cluster, Hadoop reads many that Quern does not know.
  if (!without_effect.empty() && keys::kFramework.get(conf) == "local") {
    warn(formatted("nothing in this job reads {}", joined(without_effect, ", ")));
  }
}

}  // namespace quern
