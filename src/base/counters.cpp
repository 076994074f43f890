#include <algorithm>
#include <array>
#include <quern/counters.hpp>

#include "base/error.hpp"
#include "base/peak_memory.hpp"
#include "base/utf8.hpp"

namespace quern {
namespace {

constexpr std::size_t kMostCounters = 10'000;
/// Hadoop has some sixty, but a job can add its own to these groups.
constexpr std::size_t kMostBuiltIn = 1000;
constexpr std::array<std::string_view, 7> kBuiltInGroups{"Map-Reduce Framework",
                                                         "Job Counters ",
                                                         "File Input Format Counters ",
                                                         "File Output Format Counters ",
                                                         "File System Counters",
                                                         "Shuffle Errors",
                                                         "Quern"};
/// Hadoop cuts names at 64 characters, and groups at 128.
constexpr std::size_t kLongestName = 500;
/// Comparing this many names is quicker than hashing one, so small jobs need no index.
constexpr std::size_t kUnindexed = 24;

std::size_t hash_of(std::string_view group, std::string_view name) {
  const std::hash<std::string_view> hash;
  return 31 * hash(group) + hash(name);
}

/// Cuts a long name, and ends it with a hash so that names with a common prefix stay distinct.
std::string shortened(std::string_view name) {
  if (name.size() <= kLongestName) return std::string(name);
  const std::string end = formatted("...{:016x}", std::hash<std::string_view>()(name));
  return std::string(utf8_prefix(name, kLongestName - end.size())) + end;
}

}  // namespace

bool Counters::Counter::is_built_in() const {
  return std::ranges::find(kBuiltInGroups, group) != kBuiltInGroups.end();
}

std::size_t Counters::place_of(std::string_view group, std::string_view name) const {
  if (std::max(group.size(), name.size()) > kLongestName) {
    return place_of(shortened(group), shortened(name));
  }
  const auto matches = [&](const Counter& each) {
    return each.name == name && each.group == group;
  };
  std::size_t place = 0;
  for (const Counter& counter : counters_) {
    if (matches(counter)) return place;
    if (++place == kUnindexed) break;
  }
  if (places_by_hash_.empty()) return size();
  for (auto [next, last] = places_by_hash_.equal_range(hash_of(group, name)); next != last;
       ++next) {
    if (matches(counters_[next->second])) return next->second;
  }
  return size();
}

std::int64_t& Counters::at(std::string_view group, std::string_view name) {
  const std::size_t place = place_of(group, name);
  if (place < size()) return counters_[place].value;
  Counter counter{shortened(group), shortened(name)};
  const bool is_built_in = counter.is_built_in();
  const std::size_t of_its_kind = is_built_in ? built_in_ : size() - built_in_;
  if (of_its_kind == (is_built_in ? kMostBuiltIn : kMostCounters)) {
    fail("counter {} in group {} is past the limit of {} counters{}; write such data as records",
         in_quotes(name), in_quotes(group), with_commas(of_its_kind),
         is_built_in ? " in Hadoop's groups" : "");
  }
  Counter& added = counters_.emplace_back(std::move(counter));
  if (is_built_in) ++built_in_;
  if (place >= kUnindexed) places_by_hash_.emplace(hash_of(added.group, added.name), place);
  return added.value;
}

Counters Counters::lost() {
  Counters counters;
  counters.are_lost_ = true;
  return counters;
}

std::int64_t Counters::value(std::string_view group, std::string_view name) const {
  if (are_lost_)
    fail("the job's output is whole, but YARN lost its counters; is a history server up?");
  const std::size_t place = place_of(group, name);
  return place < size() ? counters_[place].value : 0;
}

Counters& Counters::operator+=(const Counters& other) {
  are_lost_ |= other.are_lost_;
  for (const Counter& counter : other) {
    std::int64_t& total = at(counter.group, counter.name);
    if (is_peak_counter(counter)) {
      total = std::max(total, counter.value);
    } else {
      __builtin_add_overflow(total, counter.value, &total);  // Wraps, as a Java long does.
    }
  }
  return *this;
}

}  // namespace quern
