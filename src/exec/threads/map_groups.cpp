#include "exec/threads/map_groups.hpp"

#include <algorithm>
#include <numeric>

namespace quern {
namespace {

/// Opening a split costs about as much as reading this many bytes.
constexpr std::uint64_t kSplitCost = 16 << 10;
/// A group's table of English words costs as much as mapping 30 MB, which favours large groups. But
/// a failure runs a whole group again, and a phase waits for its last group.
constexpr std::uint64_t kLargestGroup = 1 << 30;

}  // namespace

std::vector<MapGroup> group_neighbours(std::span<const InputSplit> splits, std::size_t threads) {
  const auto cost_of = [&](std::uint32_t task) { return splits[task].length() + kSplitCost; };
  std::vector<std::uint32_t> tasks(splits.size());
  std::iota(tasks.begin(), tasks.end(), 0);
  std::ranges::sort(tasks, {}, [&](std::uint32_t task) { return splits[task].order; });
  std::uint64_t cost_left = total_length(splits) + splits.size() * kSplitCost;
  std::uint64_t groups_left = (cost_left / threads / kLargestGroup + 1) * threads;

  std::vector<MapGroup> groups;
  for (auto task = tasks.begin(); task != tasks.end(); --groups_left) {
    const std::uint64_t share = cost_left / groups_left;
    MapGroup& group = groups.emplace_back();
    std::uint64_t cost = 0;
    do {
      cost += cost_of(*task);
      group.push_back(*task++);
    } while (task != tasks.end() && cost + cost_of(*task) / 2 <= share);
    cost_left -= cost;
  }
  return groups;
}

}  // namespace quern
