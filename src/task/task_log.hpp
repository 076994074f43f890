#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace quern {

/// What an attempt printed: all of it, or else its start and its end.
class TaskLog {
 public:
  void append(std::string_view text);
  void clear() {
    head_.clear();
    tail_.clear();
    total_ = 0;
  }
  [[nodiscard]] std::string text() const;

  /// If set, also gets everything as it comes.
  void (*echo)(std::string_view) = nullptr;

 private:
  std::string head_;
  std::string tail_;
  std::uint64_t total_ = 0;
};

/// The last few lines of a log, for a failure's message. Empty if it holds only white space.
std::string_view end_of_log(std::string_view log);

}  // namespace quern
