#include "tools/replay/failure_search.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "task/task_log.hpp"

namespace quern {
namespace {

/// The error's first line. In later ones a Java task says how far it had read, which varies.
std::string cause_of(const AttemptReport& report) {
  return report.error.substr(0, report.error.find('\n'));
}

/// The cause and the last line of the log, without the numbers, which often count the lines read so
/// far.
std::string manner_of_failure(const AttemptReport& report) {
  const std::string_view log = end_of_log(report.standard_error);
  std::string last_line(log.substr(log.rfind('\n') + 1));
  std::erase_if(last_line, [](char byte) { return byte >= '0' && byte <= '9'; });
  return cause_of(report) + last_line;
}

/// The least number above `low`, and at most `high`, for which `holds` is true. It must be for
/// `high`.
template <class Predicate>
std::uint64_t first_that(std::uint64_t low, std::uint64_t high, const Predicate& holds) {
  while (high - low > 1) {
    const std::uint64_t middle = low + (high - low) / 2;
    (holds(low, middle) ? high : low) = middle;
  }
  return high;
}

}  // namespace

FailureSearch::Finding FailureSearch::find(std::uint64_t count) const {
  // First try each half by itself. That reads the input about once in all, and finds the culprit if
  // one line or key fails alone.
  const std::uint64_t guess =
      first_that(0, count, [&](auto from, auto to) { return fails(from, to); });
  if (AttemptReport alone = attempt_({guess - 1, guess}); is_alike(alone)) {
    return {{guess - 1, guess}, std::move(alone)};
  }
  const std::uint64_t end = first_that(0, count, [&](auto, auto to) { return fails(0, to); });
  const std::uint64_t length =
      first_that(0, end, [&](auto, auto last) { return fails(end - last, end); });
  return {{end - length, end}, attempt_({end - length, end})};
}

std::optional<std::uint64_t> FailureSearch::failing_count() const {
  constexpr std::uint64_t kGrowth = 16;
  constexpr std::uint64_t kMostCount = std::uint64_t{1} << 40;
  for (std::uint64_t count = kGrowth; count <= kMostCount; count *= kGrowth) {
    if (is_alike(attempt_({0, count}))) return count;
  }
  return std::nullopt;
}

bool FailureSearch::fails(std::uint64_t first, std::uint64_t end) const {
  return cause_of(attempt_({first, end})) == cause_of(whole_);
}

bool FailureSearch::is_alike(const AttemptReport& report) const {
  return manner_of_failure(report) == manner_of_failure(whole_);
}

void note_failure_alone(std::string_view what, const AttemptReport& alone) {
  const std::string_view log = end_of_log(alone.standard_error);
  note(formatted("{}{}With this {} alone, {}:", log, log.empty() ? "" : "\n", what, alone.error));
}

}  // namespace quern
