#pragma once

#include <quern/configuration.hpp>

#include "shuffle/rules.hpp"
#include "shuffle/sort/key_ranges.hpp"

namespace quern {

inline constexpr int kMostReducers = 1'000'000;

/// The reducer count, and the stock partitioner and comparator that the settings name. Refuses a
/// class that has no native version.
ShuffleRules stock_shuffle_rules(const Configuration& conf, RecordTypes types);

/// The stock comparator that the settings name; null for the order of the keys' bytes.
std::unique_ptr<SortOrder> stock_order(const Configuration& conf, FieldType key_type);

/// The parts of a key that the stock comparator and partitioner look at; none for the whole key.
std::vector<KeyRange> comparator_ranges(const Configuration& conf);
std::vector<KeyRange> partitioner_ranges(const Configuration& conf);

}  // namespace quern
