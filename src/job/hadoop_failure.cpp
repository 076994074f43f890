#include "job/hadoop_failure.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace quern {
namespace {

/// Whether `rest` reads as a line of Hadoop's log does after its level: with `logger: `,
/// `logger - `, `logger (thread): ` or `[thread] logger: `.
bool follows_a_level(std::string_view rest) {
  if (rest.find(": ") == std::string_view::npos && rest.find(" - ") == std::string_view::npos)
    return false;
  rest = trimmed(rest);
  const std::string_view logger = rest.substr(0, rest.find_first_of(" \t"));
  const std::string_view after = trimmed(rest.substr(logger.size()));
  return logger.starts_with('[') || logger.ends_with(':') || after.starts_with('-') ||
         after.starts_with('(');
}

/// Rewrites a log level such as `INFO` as `<INFO>`. Clients such as mrjob end a failure's report at
/// the first line that looks like Hadoop's logging, and a task's own logging often does.
std::string with_levels_disguised(std::string line) {
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(line.find_first_of(" \t", start), line.size());
    const bool is_capitals =
        end > start && line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", start) == end;
    if (is_capitals && follows_a_level(std::string_view(line).substr(end))) {
      line.insert(end, ">").insert(start, "<");
    }
    start = end + 1;
  }
  return line;
}

}  // namespace

std::string describe_failure_as_hadoop(const PlannedJob& job, const AttemptReport& report) {
  std::string text = formatted("Task Id : {}, Status : FAILED", report.id.name(job.plan.id));
  constexpr std::string_view kExited = " exited with code ";
  if (const std::size_t at = report.error.rfind(kExited); at != std::string::npos) {
    const std::string rest = report.error.substr(at + kExited.size());
    text += "\nError: subprocess failed with code " + rest.substr(0, rest.find_first_of(" \n"));
  }
  for (std::string& line : split(describe_failure(job, report), '\n')) {
    text.append("\n").append(with_levels_disguised(std::move(line)));
  }
  return text;
}

}  // namespace quern
