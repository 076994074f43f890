#include "split/split_settings.hpp"

#include "base/error.hpp"
#include "config/keys/job.hpp"
#include "config/keys/split.hpp"

namespace quern::planning {
namespace {

template <class Settings>
auto& field_of(Settings& settings, Knob knob) {
  if (knob == Knob::kHint) return settings.hint;
  return knob == Knob::kMinSize ? settings.min_size : settings.max_size;
}

/// Hadoop takes no unit in a split size, so the error for `64m` gives the number to write.
std::int64_t parse_split_size(std::string_view key, std::string_view value) {
  try {
    return parse_setting<std::int64_t>(key, value);
  } catch (const Error& not_digits) {
    ByteSize meant;
    try {
      meant = parse_setting<ByteSize>(key, value);
    } catch (const Error&) {
      throw not_digits;
    }
    fail("{}. Hadoop takes no unit here: write {}", not_digits.what(), meant.bytes);
  }
}

}  // namespace

const DeclaredSetting& setting_of(Knob knob) {
  if (knob == Knob::kHint) return keys::kMapHint;
  return knob == Knob::kMinSize ? keys::kSplitMinSize : keys::kSplitMaxSize;
}

bool SplitSettings::reads(Knob knob) const {
  return knob != (api == JobApi::kMapred ? Knob::kMaxSize : Knob::kHint);
}

std::int64_t SplitSettings::value(Knob knob) const { return field_of(*this, knob); }

std::int64_t SplitSettings::default_value(Knob knob) const {
  return SplitSettings{.hint = default_hint}.value(knob);
}

SplitSettings SplitSettings::with(const std::vector<Assignment>& changes) const {
  SplitSettings changed = *this;
  for (const Assignment& change : changes) field_of(changed, change.knob) = change.value;
  return changed;
}

std::string_view SplitSettings::name(Knob knob) const {
  return release == HadoopRelease::k1 ? setting_of(knob).old_names : setting_of(knob).name;
}

std::string SplitSettings::as_options(const std::vector<Assignment>& changes) const {
  std::vector<std::string> options;
  options.reserve(changes.size());
  for (const Assignment& change : changes) {
    options.push_back(formatted("-D {}={}", name(change.knob), change.value));
  }
  return joined(options, " ");
}

SplitSettings read_split_settings(const Configuration& conf, SplitOptions options,
                                  int default_hint) {
  SplitSettings settings{
      .api = options.api,
      .release = options.release,
      .most_splits = static_cast<std::uint64_t>(keys::kSplitLimit.get_within(conf, 1)),
      .default_hint = default_hint,
      .hint = default_hint};
  for (const Knob knob : {Knob::kHint, Knob::kMinSize, Knob::kMaxSize}) {
    if (!settings.reads(knob) || !setting_of(knob).is_set(conf)) continue;
    const std::string value = conf.get(setting_of(knob).name);
    field_of(settings, knob) = knob == Knob::kHint
                                   ? parse_within(settings.name(knob), value, 0, INT32_MAX)
                                   : parse_split_size(settings.name(knob), value);
  }
  return settings;
}

SplitSettings read_job_split_settings(const Configuration& conf, SplitOptions options) {
  if (runs_on_yarn(conf)) return read_split_settings(conf, options, kClusterHint);
  SplitSettings settings = read_split_settings(conf, options, kLocalHint);
  // As in Hadoop, a hint in the site's files is meant for the cluster.
  if (!keys::kMapHint.is_set_by_job(conf)) settings.hint = kLocalHint;
  return settings;
}

bool runs_on_yarn(const Configuration& conf) {
  return trimmed(keys::kFramework.get(conf)) == "yarn";
}

}  // namespace quern::planning
