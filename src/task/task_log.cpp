#include "task/task_log.hpp"

#include <algorithm>

#include "base/system.hpp"
#include "base/text.hpp"

namespace quern {
namespace {

constexpr std::size_t kLogHead = 32 << 10;
constexpr std::size_t kLogTail = 32 << 10;

std::string_view last_bytes(std::string_view text, std::size_t count) {
  return text.substr(text.size() - std::min(text.size(), count));
}

/// At most the last `count` bytes, starting at a whole word. The rest of a word that was cut could
/// be a piece of a secret, which a job's record would not recognise and mask.
std::string_view last_words(std::string_view text, std::size_t count) {
  constexpr std::size_t kLongestWord = 2000;
  if (text.size() <= count) return text;
  text = last_bytes(text, count + 1);
  const std::size_t space = text.substr(0, kLongestWord).find_first_of(" \t\r\n");
  return text.substr(space == std::string_view::npos ? 1 : space + 1);
}

/// Tasks inherit the keys to S3, and what they print is quoted in messages and in `_skipped`.
std::string without_s3_keys(std::string text) {
  constexpr std::size_t kShortestKey = 12;  // A shorter one, as on a test server, may be any word.
  for (const char* name : {"AWS_SESSION_TOKEN", "AWS_SECRET_ACCESS_KEY", "AWS_ACCESS_KEY_ID"}) {
    const std::string key = text.empty() ? "" : environment_value(name).value_or("");
    if (key.size() < kShortestKey) continue;
    const std::string stand_in = formatted("${{env.{}}}", name);
    for (std::size_t at = 0; (at = text.find(key, at)) != std::string::npos;
         at += stand_in.size()) {
      text.replace(at, key.size(), stand_in);
    }
  }
  return text;
}

}  // namespace

void TaskLog::append(std::string_view text) {
  if (echo != nullptr) echo(text);
  total_ += text.size();
  const std::size_t for_head = std::min(text.size(), kLogHead - head_.size());
  head_ += text.substr(0, for_head);
  tail_ += last_bytes(text.substr(for_head), kLogTail + 1);
  if (tail_.size() > 2 * kLogTail) tail_.erase(0, tail_.size() - kLogTail - 1);
}

std::string TaskLog::text() const {
  const std::string_view tail = last_words(tail_, kLogTail);
  const std::uint64_t missing = total_ - head_.size() - tail.size();
  const std::string gap = missing == 0 ? "" : formatted("\n[{} left out]\n", human_bytes(missing));
  return without_s3_keys(formatted("{}{}{}", head_, gap, tail));
}

std::string_view end_of_log(std::string_view log) {
  constexpr int kLines = 20;
  constexpr std::size_t kBytes = 4000;
  log = last_words(log.substr(0, log.find_last_not_of(" \t\r\n") + 1), kBytes);
  std::size_t start = log.size();
  for (int line = 0; line < kLines; ++line) {
    start = start == 0 ? std::string_view::npos : log.rfind('\n', start - 1);
    if (start == std::string_view::npos) return log;
  }
  return log.substr(start + 1);
}

}  // namespace quern
