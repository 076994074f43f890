#include "split/task_count.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace quern::planning {
namespace {

using Changes = std::vector<Assignment>;

std::int64_t as_setting(Total value, std::int64_t most = INT64_MAX) {
  return static_cast<std::int64_t>(std::clamp<Total>(value, 1, static_cast<Total>(most)));
}

Total divided_up(Total bytes, Total parts) { return (bytes + parts - 1) / parts; }

/// Ways to reach a split size, simplest first. The last gives it whatever the block sizes are.
std::vector<Changes> ways_to_size(const Cutter& cutter, std::uint64_t size) {
  const Assignment floor{Knob::kMinSize, as_setting(size)};
  const Assignment ceiling =
      cutter.settings().api == JobApi::kMapred
          ? Assignment{Knob::kHint, as_setting(divided_up(cutter.total_bytes(), size), INT32_MAX)}
          : Assignment{Knob::kMaxSize, as_setting(size)};
  return {{ceiling}, {floor}, {ceiling, floor}};
}

Cutter with_size(const Cutter& cutter, std::uint64_t size) {
  return cutter.with(ways_to_size(cutter, size).back());
}

/// Searches the split sizes, of which a larger never gives more tasks.
class SizeSearch {
 public:
  explicit SizeSearch(const Cutter& cutter) : cutter_(cutter) {
    for (const LayoutFile& file : cutter.files()) {
      if (!cutter.can_cut(file)) continue;
      ++cut_files_;
      cut_bytes_ += file.length;
      if (file.length >= longest_) {
        longest_ = file.length;
        block_ = file.block_size;
      }
    }
  }

  [[nodiscard]] bool can_cut_any() const { return cut_files_ > 0; }
  [[nodiscard]] Total count_at(std::uint64_t size) const {
    return with_size(cutter_, size).count();
  }

  /// The smallest size that gives at most `count` tasks, or else one that leaves each file whole.
  [[nodiscard]] std::uint64_t smallest_for(Total count) const {
    std::uint64_t low = 1;
    for (std::uint64_t high = longest_; low < high;) {
      const std::uint64_t middle = low + (high - low) / 2;
      if (count_at(middle) <= count) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /// Of the sizes that give as many tasks as `size`, one that shares the bytes evenly and is
  /// round: whole blocks if possible, since such splits keep their locality.
  [[nodiscard]] std::uint64_t round_size_like(std::uint64_t size) const {
    const Total count = count_at(size);
    const Total cut_splits = count - (cutter_.files().size() - cut_files_);
    const Total even =
        cut_splits == cut_files_
            ? longest_
            : std::max<Total>(divided_up(cut_bytes_, cut_splits), smallest_for(count));
    for (const std::uint64_t unit : {block_, std::uint64_t{1} << 20, std::uint64_t{1} << 10}) {
      if (unit == 0 || unit > even * 2) continue;
      const std::uint64_t round = saturated(divided_up(even, unit) * unit);
      if (count_at(round) == count) return round;
    }
    return count_at(saturated(even)) == count ? saturated(even) : size;
  }

 private:
  const Cutter& cutter_;
  std::size_t cut_files_ = 0;
  Total cut_bytes_ = 0;
  std::uint64_t longest_ = 1;
  std::uint64_t block_ = 0;
};

std::string obstacle_to(const Cutter& cutter, const SizeSearch& search, std::uint64_t wanted) {
  const std::size_t files = cutter.files().size();
  if (files == 0) return "the input holds no files";
  if (wanted < files) {
    return formatted(
        "a split never spans files, and there are {}; -D quern.input.pack=true packs several into "
        "one",
        with_commas(files));
  }
  if (!search.can_cut_any()) return "no file can be cut, so each is one task";
  const std::uint64_t size = search.smallest_for(wanted);
  if (size == 1) {
    return formatted("a split holds at least {}",
                     counted(cutter.settings().format_min_size, "byte"));
  }
  return formatted("splits of {} give {}, and one byte less gives {}", counted(size, "byte"),
                   counted(saturated(search.count_at(size)), "task"),
                   with_commas(saturated(search.count_at(size - 1))));
}

}  // namespace

TaskCountChoice nearest_task_count(const Cutter& cutter, std::uint64_t wanted) {
  const SizeSearch search(cutter);
  const auto distance = [wanted](Total count) {
    return count > wanted ? count - wanted : wanted - count;
  };
  TaskCountChoice best{.count = saturated(cutter.count())};
  const auto consider = [&](const Changes& changes) {
    const Total count = cutter.with(changes).count();
    if (distance(count) < distance(best.count)) best = {changes, saturated(count)};
  };

  if (best.count != wanted && search.can_cut_any()) {
    if (cutter.settings().reads(Knob::kHint)) {
      consider({{Knob::kHint, as_setting(wanted, INT32_MAX)}});
    }
    const std::uint64_t at_most = search.smallest_for(wanted);
    for (const std::uint64_t size : {at_most, at_most - 1}) {
      if (size == 0 || distance(search.count_at(size)) >= distance(best.count)) continue;
      const std::vector<Changes> ways = ways_to_size(cutter, search.round_size_like(size));
      for (const Changes& changes : std::span(ways).first(ways.size() - 1)) consider(changes);
      if (cutter.settings().reads(Knob::kHint)) {
        consider({{Knob::kHint, as_setting(cutter.total_bytes() / size, INT32_MAX)}});
      }
      consider(ways.back());
    }
  }
  if (best.count != wanted) best.obstacle = obstacle_to(cutter, search, wanted);
  return best;
}

std::vector<Assignment> changes_for_size(const Cutter& cutter, std::uint64_t size) {
  const Cutter wanted = with_size(cutter, size);
  if (cut_alike(cutter, wanted)) return {};
  const std::vector<Changes> ways = ways_to_size(cutter, size);
  return *std::ranges::find_if(
      ways, [&](const Changes& changes) { return cut_alike(cutter.with(changes), wanted); });
}

std::vector<Assignment> changes_for_size_up_to(const Cutter& cutter, std::uint64_t size) {
  Changes ceiling = ways_to_size(cutter, size).front();
  const Cutter lowered = cutter.with(ceiling);
  const bool is_enough = std::ranges::all_of(cutter.files(), [&](const LayoutFile& file) {
    const Term term = lowered.size_for(file.block_size).decided_by;
    return term == Term::kGoal || term == Term::kMaxSize;
  });
  return is_enough && !cut_alike(cutter, lowered) ? ceiling : changes_for_size(cutter, size);
}

bool cut_alike(const Cutter& one, const Cutter& other) {
  return std::ranges::all_of(one.files(), [&](const LayoutFile& file) {
    const FileCut first = one.cut(file);
    const FileCut second = other.cut(file);
    return first.count == second.count && (first.count == 1 || first.size == second.size);
  });
}

}  // namespace quern::planning
