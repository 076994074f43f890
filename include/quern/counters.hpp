#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace quern {

/// Named totals in named groups, kept in order of first use. Hadoop's own counters go by the names
/// that its client prints, such as ("Map-Reduce Framework", "Map input records").
class Counters {
 public:
  struct Counter {
    std::string group;
    std::string name;
    std::int64_t value = 0;

    /// Whether it is in one of the groups that Hadoop and Quern fill.
    [[nodiscard]] bool is_built_in() const;
  };

  /// Starts at zero. The reference lasts as long as this object. Throws past 10,000 counters of
  /// the job's own. A name or group of over 500 bytes is kept as its start and a hash of the whole.
  std::int64_t& at(std::string_view group, std::string_view name);

  /// Stands for the counters of a job that succeeded on a cluster, which then could not give them.
  static Counters lost();

  /// Zero for a counter that was never used. Throws if the counters were lost.
  [[nodiscard]] std::int64_t value(std::string_view group, std::string_view name) const;

  Counters& operator+=(const Counters& other);

  [[nodiscard]] auto begin() const { return counters_.begin(); }
  [[nodiscard]] auto end() const { return counters_.end(); }
  [[nodiscard]] std::size_t size() const { return counters_.size(); }

 private:
  /// The counter's index, or size() if it was never used.
  [[nodiscard]] std::size_t place_of(std::string_view group, std::string_view name) const;

  std::deque<Counter> counters_;
  std::unordered_multimap<std::size_t, std::size_t> places_by_hash_;  ///< Of all but the first few.
  std::size_t built_in_ = 0;
  bool are_lost_ = false;
};

}  // namespace quern
