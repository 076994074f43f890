#include "split/advice.hpp"

#include <optional>

#include "base/error.hpp"
#include "split/summary.hpp"
#include "split/task_count.hpp"

namespace quern::planning {
namespace {

/// A setting that the API never reads need not be a number, and may well be written `64m`.
std::optional<std::uint64_t> number_meant(const std::string& value) {
  try {
    const std::uint64_t number = parse_setting<ByteSize>("", value).bytes;
    return number > 0 ? std::optional(number) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool had_effect(const Cutter& cutter, Knob knob) {
  const SplitSettings& settings = cutter.settings();
  if (!settings.reads(knob)) return false;
  // No advice is needed if the plan has the task count that was asked for, or the value is the
  // default.
  const std::int64_t value = settings.value(knob);
  if (knob == Knob::kHint
          ? value <= 1 || cutter.count() == static_cast<Total>(value)
          : value == settings.default_value(knob) || (knob == Knob::kMinSize && value == 1)) {
    return true;
  }
  const std::int64_t without = knob == Knob::kHint ? 1 : settings.default_value(knob);
  return !cut_alike(cutter, cutter.with({{knob, without}}));
}

std::string why_no_effect(const Cutter& cutter, const FileCensus& census, Knob knob) {
  const SplitSettings& settings = cutter.settings();
  if (!settings.reads(knob)) {
    return knob == Knob::kMaxSize ? "Streaming plans as Hadoop's old API, which never reads it"
                                  : "C++ jobs plan as Hadoop's new API, which never reads it";
  }
  if (!settings.format_splits) return "this input format never cuts a file";
  if (census.by_block_size.empty()) {
    return census.whole.count > 0
               ? "files compressed so cannot be cut; bzip2 files and plain ones can"
               : "there is nothing to cut";
  }
  if (census.cut.count == 0) return "each file fits in one split, and a split never spans files";
  const SplitSize size = cutter.size_for(census.cut.largest->block_size);
  const std::string winner = cutter.describe(size.decided_by);
  if (knob == Knob::kMinSize) {
    return formatted("{} already makes splits of {}", winner, human_bytes(size.bytes));
  }
  if (size.decided_by != Term::kBlockSize) return formatted("{} overrides it", winner);
  return formatted("it can only make splits smaller than a block, which is {}",
                   human_bytes(size.bytes));
}

std::string what_would(const Cutter& cutter, Knob knob, std::uint64_t meant) {
  if (knob == Knob::kMinSize) {
    const bool wants_packing =
        cutter.files().size() > 1 && meant > cutter.total_bytes() / cutter.count();
    return wants_packing ? " -D quern.input.pack=true packs several files into one." : "";
  }
  const std::vector<Assignment> changes = knob == Knob::kHint
                                              ? nearest_task_count(cutter, meant).changes
                                              : changes_for_size_up_to(cutter, meant);
  if (changes.empty()) return "";
  const std::string tasks = counted(saturated(cutter.with(changes).count()), "task");
  return formatted(" {} would give {}{}.", cutter.settings().as_options(changes), tasks,
                   knob == Knob::kHint ? "" : ", with splits of up to " + human_bytes(meant));
}

}  // namespace

std::vector<std::string> advice_on(const Cutter& cutter, const Configuration& conf) {
  std::vector<std::string> advice;
  for (const Knob knob : {Knob::kHint, Knob::kMinSize, Knob::kMaxSize}) {
    const DeclaredSetting& setting = setting_of(knob);
    if (!setting.is_set_by_job(conf) || cutter.files().empty() || had_effect(cutter, knob))
      continue;
    const std::string value = conf.get(setting.name);
    const auto meant = number_meant(value);
    advice.push_back(formatted("{}={} had no effect: {}.{}", cutter.settings().name(knob),
                               printable(value), why_no_effect(cutter, FileCensus(cutter), knob),
                               meant ? what_would(cutter, knob, *meant) : ""));
  }
  return advice;
}

}  // namespace quern::planning
