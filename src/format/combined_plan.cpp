#include "format/combined_plan.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "codec/codec.hpp"
#include "config/keys/format.hpp"
#include "config/keys/job.hpp"
#include "config/keys/split.hpp"
#include "format/combined_splits.hpp"

namespace quern::planning {
namespace {

std::uint64_t bytes_of(const LocatedFiles& input) {
  Total bytes = 0;
  for (const FileStatus& file : input.files) bytes += file.length;
  if (bytes > INT64_MAX - 1) fail("the input is too large to be combined");
  return static_cast<std::uint64_t>(bytes);
}

std::uint64_t size_setting(const Setting<std::int64_t>& setting, const Configuration& conf) {
  return setting.is_set(conf) ? static_cast<std::uint64_t>(setting.get_within(conf, 0)) : 0;
}

CombineRules combine_rules(const Configuration& conf) {
  const CombineRules rules{size_setting(keys::kSplitMaxSize, conf),
                           size_setting(keys::kLeastPerNode, conf),
                           size_setting(keys::kLeastPerRack, conf)};
  const auto check = [](std::uint64_t less, const SettingInfo& lesser, std::uint64_t more,
                        const SettingInfo& greater) {
    if (more != 0 && less > more) fail("{} cannot be larger than {}", lesser.name, greater.name);
  };
  check(rules.least_per_node, keys::kLeastPerNode, rules.full, keys::kSplitMaxSize);
  check(rules.least_per_rack, keys::kLeastPerRack, rules.full, keys::kSplitMaxSize);
  check(rules.least_per_node, keys::kLeastPerNode, rules.least_per_rack, keys::kLeastPerRack);
  return rules;
}

/// Unless the job sets a size, a packed split holds one block, or less if cores would be idle.
CombineRules pack_rules(const LocatedFiles& input, const Configuration& conf) {
  CombineRules rules = combine_rules(conf);
  if (rules.full == 0 && !input.files.empty()) {
    const int wanted = keys::kMapHint.is_set_by_job(conf) ? keys::kMapHint.get_within(conf, 0)
                       : runs_on_yarn(conf)               ? 1
                                                          : keys::threads_of(conf);
    const std::uint64_t share =
        bytes_of(input) / static_cast<std::uint64_t>(std::max(wanted, 1)) + 1;
    rules.full = std::max(kWorthATask, std::min(share, input.files[0].block_size));
  }
  if (rules.least_per_node == 0) rules.least_per_node = rules.full / 2;
  if (rules.least_per_rack == 0) rules.least_per_rack = rules.full / 2;
  return rules;
}

}  // namespace

JobSplits plan_combined(const LocatedFiles& input, bool splittable, const Configuration& conf) {
  const CombineRules rules =
      keys::kPackInput.get(conf) ? pack_rules(input, conf) : combine_rules(conf);
  const std::uint64_t bytes = bytes_of(input);
  const auto limit = static_cast<std::uint64_t>(keys::kSplitLimit.get_within(conf, 1));
  if (rules.full != 0 && bytes / rules.full > limit) {
    fail("the input makes over {} map tasks; raise {} or {}", with_commas(limit),
         keys::kSplitMaxSize.name, keys::kSplitLimit.name);
  }
  SplitCombiner combiner(rules);
  for (std::size_t index = 0; index < input.files.size(); ++index) {
    const FileStatus& file = input.files[index];
    const Codec* codec = codec_of_file(file.path.path());
    combiner.add(file, input.blocks[index], splittable && (codec == nullptr || codec->splittable));
  }
  JobSplits plan{.splits = combiner.finish()};
  plan.reason =
      formatted("{}: {} in {}, combined {}", counted(plan.splits.size(), "map task"),
                human_bytes(bytes), counted(input.files.size(), "file"),
                rules.full == 0 ? formatted("with no limit ({})", keys::kSplitMaxSize.name)
                                : formatted("until a task has {}", human_bytes(rules.full)));
  return plan;
}

TaskCountChoice nearest_combined_count(const LocatedFiles& input, Configuration conf,
                                       std::uint64_t wanted) {
  TaskCountChoice best{.count = plan_combined(input, true, conf).splits.size()};
  const auto distance = [&](std::uint64_t count) {
    return std::max(count, wanted) - std::min(count, wanted);
  };
  // A binary search of the maximum size. A split can reach twice that size, so a quarter of the
  // mean gives enough tasks if any size does.
  const CombineRules rules = combine_rules(conf);
  std::uint64_t least = std::max(
      {bytes_of(input) / wanted / 4, rules.least_per_node, rules.least_per_rack, std::uint64_t{1}});
  for (std::uint64_t most = bytes_of(input) + 1; least <= most && best.count != wanted;) {
    const std::uint64_t size = least + (most - least) / 2;
    keys::kSplitMaxSize.set(conf, size);
    const std::uint64_t count = plan_combined(input, true, conf).splits.size();
    if (distance(count) < distance(best.count)) {
      best = {{{Knob::kMaxSize, static_cast<std::int64_t>(size)}}, count};
    }
    if (count > wanted) {
      least = size + 1;
    } else {
      most = size - 1;
    }
  }
  if (best.count != wanted) {
    best.obstacle =
        "a search of the sizes found none, as a task takes whole blocks and compressed files";
  }
  return best;
}

}  // namespace quern::planning
