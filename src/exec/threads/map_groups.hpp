#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "split/input_split.hpp"

namespace quern {

/// The numbers of map tasks that one thread runs in turn, and whose output is committed together.
using MapGroup = std::vector<std::uint32_t>;

/// Groups of neighbouring splits that can share an aggregator's table, equally many for each
/// thread. A table pays for every key each time that it is emptied, so one for each split would
/// cost far more. The groups depend on nothing that varies between runs, so sums of doubles repeat.
std::vector<MapGroup> group_neighbours(std::span<const InputSplit> splits, std::size_t threads);

}  // namespace quern
