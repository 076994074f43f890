#include "kinds/streaming/command_words.hpp"

namespace quern {

std::vector<std::string> command_words(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char byte : command) {
    const bool is_quote = quote == 0 ? byte == '\'' || byte == '"' : byte == quote;
    if (is_quote) quote = quote == 0 ? byte : '\0';
    if (!is_quote && (quote != 0 || byte != ' ')) {
      words.back() += byte;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace quern
