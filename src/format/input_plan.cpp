#include "format/input_plan.hpp"

#include "base/error.hpp"
#include "config/keys/format.hpp"
#include "config/keys/job.hpp"
#include "format/combined_plan.hpp"
#include "format/spread.hpp"

namespace quern {
namespace {

using planning::kWorthATask;

struct Input {
  std::vector<FileStatus> files;
  std::uint64_t bytes = 0;
};

bool runs_here(const Configuration& conf) { return keys::kFramework.get(conf) == "local"; }

JobSplits combine(Input& input, const SplitRules& rules, const Configuration& conf,
                  const InputContext& context) {
  // There may be very many files, so they are lent and not copied.
  planning::LocatedFiles located =
      planning::locate_files(std::move(input.files), context.file_systems());
  JobSplits plan = planning::plan_combined(located, rules.splittable, conf);
  const auto cores = static_cast<std::uint64_t>(context.threads());
  if (runs_here(conf) && rules.splittable && plan.splits.size() < cores &&
      input.bytes >= cores * kWorthATask) {
    plan.setting_for_all_cores = planning::SplitSettings().as_options(
        planning::nearest_combined_count(located, conf, cores).changes);
  }
  input.files = std::move(located.files);
  return plan;
}

void drop_empty_ranges(JobSplits& plan, const FileFormat& format) {
  for (InputSplit& split : plan.splits) {
    std::erase_if(split.ranges, [&](const FileRange& range) { return !format.has_records(range); });
  }
  const std::size_t dropped =
      std::erase_if(plan.splits, [](const InputSplit& split) { return split.ranges.empty(); });
  if (dropped == 0) return;
  plan.reason =
      formatted("{}: of {}, the others hold no records", counted(plan.splits.size(), "map task"),
                counted(plan.splits.size() + dropped, "split"));
  plan.setting_for_all_cores.clear();
}

void suggest_packing(JobSplits& plan, const Input& input, int threads) {
  const auto small = static_cast<std::uint64_t>(std::ranges::count_if(
      input.files, [](const FileStatus& file) { return file.length < kWorthATask; }));
  if (small < std::max<std::uint64_t>(100, 8 * static_cast<std::uint64_t>(threads))) return;
  plan.advice.push_back(formatted(
      "{} under {} get a map task each; -D {}=true gives each task many, which is faster unless "
      "the mapper must know its file",
      counted(small, "file"), human_bytes(kWorthATask), keys::kPackInput.name));
}

void suggest_spreading(JobSplits& plan, const Input& input, int threads) {
  constexpr std::uint64_t kWorthMentioning = 8 << 20;
  for (const FileStatus& file : input.files) {
    if (file.length < kWorthMentioning) continue;
    if (!is_worth_spreading(whole_file(file), input.bytes, threads)) continue;
    plan.advice.push_back(
        formatted("{} cannot be split, so one mapper gets all of it; -D {}=true shares it among {}",
                  in_quotes(file.path.name()), keys::kSpreadInput.name,
                  counted(static_cast<std::uint64_t>(threads), "core")));
    return;
  }
}

}  // namespace

JobSplits plan_input(FileFormat& format, Grouping grouping, InputSpec& spec, Configuration& conf,
                     const InputContext& context) {
  FileSystems& file_systems = context.file_systems();
  Input input{list_input_files(conf, file_systems)};
  for (const FileStatus& file : input.files) input.bytes += file.length;
  SplitRules rules = format.prepare(input.files, conf, spec);
  rules.api = spec.api;

  JobSplits plan;
  if (keys::kPackInput.get(conf) || grouping == Grouping::kCombined) {
    plan = combine(input, rules, conf, context);
  } else {
    plan = plan_job_splits(input.files, rules, conf, file_systems);
    suggest_packing(plan, input, context.threads());
  }
  drop_empty_ranges(plan, format);

  const bool can_spread = format.can_spread() && runs_here(conf);
  if (!keys::kSpreadInput.find(conf).value_or(can_spread && format.spreads_by_default())) {
    if (can_spread) suggest_spreading(plan, input, context.threads());
  } else if (can_spread) {
    const std::size_t whole = plan.splits.size();
    spread_splits(plan, input.bytes, context);
    if (plan.splits.size() != whole) spec.decoder_memory = context.budget().read_ahead();
  } else {
    plan.advice.push_back(formatted("{} does nothing here: it is for lines of text, on one machine",
                                    keys::kSpreadInput.name));
  }
  return plan;
}

}  // namespace quern
