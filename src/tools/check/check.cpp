#include "tools/check/check.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "tools/check/rounding.hpp"
#include "tools/check/trial.hpp"

namespace quern {
namespace {

constexpr std::size_t kExampleLines = 3;
constexpr std::size_t kLongestExample = 200;

/// A way to run the job, and how an example names it.
struct Variant {
  std::string name;
  Variation variation;
};

using SortedLines = std::vector<std::string>;

SortedLines lines_only_in(const SortedLines& these, const SortedLines& others) {
  SortedLines only;
  std::ranges::set_difference(these, others, std::back_inserter(only));
  return only;
}

std::string_view key_of_line(std::string_view line) { return line.substr(0, line.find('\t')); }

/// The lines that only one side has: those of `key`, or else its first.
std::string example_of(const std::string& name, const SortedLines& only, std::string_view key) {
  SortedLines shown;
  std::ranges::copy_if(only, std::back_inserter(shown),
                       [&](const auto& line) { return key_of_line(line) == key; });
  if (shown.empty() && !only.empty()) shown.push_back(only.front());
  std::string text = formatted("  {}:{}\n", name, shown.empty() ? " no such line" : "");
  for (const std::string& line : std::span(shown).first(std::min(shown.size(), kExampleLines))) {
    text += formatted("    {}{}\n", printable(line.substr(0, kLongestExample), "\t"),
                      line.size() > kLongestExample ? "..." : "");
  }
  return text;
}

struct Difference {
  std::string example;  ///< Empty if the results are the same.
  bool is_rounding = false;
};

Difference difference(const std::string& usual_name, const TrialResult& usual,
                      const std::string& name, const TrialResult& other) {
  if (!other.failure.empty())
    return {formatted("  {}, {}\n", name, printable(other.failure, "\n\t"))};
  if (usual.lines == other.lines) return {};
  const SortedLines lost = lines_only_in(usual.lines, other.lines);
  const SortedLines gained = lines_only_in(other.lines, usual.lines);
  const std::string_view key = key_of_line(lost.empty() ? gained.front() : lost.front());
  const std::string example = example_of(usual_name, lost, key) + example_of(name, gained, key);
  if (differ_only_by_rounding(lost, gained, usual.lines.size())) return {example, true};
  return {formatted("{}  In all, {} of {} lost and {} gained.\n", example, with_commas(lost.size()),
                    counted(usual.lines.size(), "line"), with_commas(gained.size()))};
}

class JobCheck {
 public:
  explicit JobCheck(Trials& trials)
      : trials_(trials), usual_variation_{.reducers = trials.reducers()} {}

  bool run() {
    note(formatted("Checking on {}", trials_.sample().describe()));
    usual_ = trials_.run(usual_variation_);
    if (!usual_.failure.empty()) fail("the job fails as it is: {}", usual_.failure);
    if (usual_.lines.empty())
      warn("the job writes nothing for this input, so the check shows little");
    // If it differs from itself, any other difference would mean nothing.
    if (!judge("Running it again", "The first time", {{"The second time", usual_variation_}},
               "Look for random numbers, the time, or the order of a hash table.")) {
      return false;
    }
    check_combiner();
    check_order();
    check_splits();
    check_reducers();
    return is_sound_;
  }

 private:
  static void print_verdict(std::string_view question, std::string_view verdict) {
    print(formatted("{:<28} {}\n", formatted("{}:", question), verdict));
  }

  bool judge(std::string_view question, const std::string& usual_name,
             const std::vector<Variant>& variants, std::string_view advice) {
    std::string rounding;
    for (const auto& [name, variation] : variants) {
      const Difference found = difference(usual_name, usual_, name, trials_.run(variation));
      if (found.is_rounding) rounding = found.example;
      if (found.is_rounding || found.example.empty()) continue;
      print_verdict(question, "THE RESULT DEPENDS ON IT");
      print(formatted("{}  {}\n", found.example, advice));
      return is_sound_ = false;
    }
    print_verdict(question, rounding.empty() ? "same result" : "same result, but for rounding");
    if (!rounding.empty() && !std::exchange(has_shown_rounding_, true)) print(rounding);
    return true;
  }

  template <class Field, class Value>
  [[nodiscard]] Variation usual_but(Field Variation::*field, Value value) const {
    Variation variation = usual_variation_;
    variation.*field = value;
    return variation;
  }

  void check_combiner() {
    constexpr std::string_view kQuestion = "How often the combiner runs";
    if (!trials_.has_combiner()) return print_verdict(kQuestion, "does not apply: no combiner");
    const Variation without = usual_but(&Variation::combining, Variation::Combining::kNever);
    if (judge(kQuestion, "Run once",
              {{"Not run", without},
               {"Run twice", usual_but(&Variation::combining, Variation::Combining::kTwice)},
               {"Run on parts of a key's values",
                usual_but(&Variation::combining, Variation::Combining::kInBatches)}},
              "A combiner may run any number of times, so it must write what it can read, and "
              "lose nothing\n  that the reducer needs: sums and counts, not means.")) {
      return;
    }
    // The remaining checks run without this combiner. They would change its batches, and then be
    // blamed for its fault.
    if (TrialResult result = trials_.run(without); result.failure.empty()) {
      usual_variation_ = without;
      usual_ = std::move(result);
    }
  }

  void check_order() {
    constexpr std::string_view kQuestion = "The order of values";
    if (usual_variation_.reducers == 0)
      return print_verdict(kQuestion, "does not apply: no reducer");
    judge(kQuestion, "In input order",
          {{"Reversed", usual_but(&Variation::values, Variation::Values::kReversed)},
           {"Shuffled", usual_but(&Variation::values, Variation::Values::kShuffled)}},
          "A cluster gives one key's values in any order. Sort them in the reducer, or use a "
          "secondary sort.");
  }

  void check_splits() {
    constexpr std::string_view kQuestion = "Split boundaries";
    const InputSample& sample = trials_.sample();
    std::vector<Variant> variants;
    for (const std::uint64_t pieces : {2U, 7U}) {
      const std::size_t count = sample.count_splits(pieces);
      if (count == sample.count_splits(1)) continue;
      variants.push_back(
          {"In " + counted(count, "split"), usual_but(&Variation::pieces_per_split, pieces)});
    }
    if (variants.empty())
      return print_verdict(kQuestion, "does not apply: this input is cut no further");
    judge(kQuestion, "In " + counted(sample.count_splits(1), "split"), variants,
          "A mapper sees only a part of a file: it cannot count on a header, or on earlier lines.\n"
          "  To keep files whole, set mapreduce.input.fileinputformat.split.minsize above their "
          "size.");
  }

  void check_reducers() {
    constexpr std::string_view kQuestion = "The number of reducers";
    if (usual_variation_.reducers == 0)
      return print_verdict(kQuestion, "does not apply: no reducer");
    std::vector<Variant> variants;
    for (const std::uint32_t count : {1U, 2U, 7U}) {
      if (count == usual_variation_.reducers) continue;
      variants.push_back(
          {"With " + counted(count, "reducer"), usual_but(&Variation::reducers, count)});
    }
    judge(kQuestion, "With " + counted(usual_variation_.reducers, "reducer"), variants,
          "Each reducer sees only some keys, perhaps none. Partition by what the reducer groups "
          "by,\n  or keep -numReduceTasks 1.");
  }

  Trials& trials_;
  Variation usual_variation_;
  TrialResult usual_;
  bool is_sound_ = true;
  bool has_shown_rounding_ = false;
};

}  // namespace

bool check_job(JobPlan plan, std::uint64_t sample_bytes) {
  Trials trials(std::move(plan), sample_bytes);
  return JobCheck(trials).run();
}

}  // namespace quern
