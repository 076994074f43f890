#include "kinds/streaming/shell_syntax.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "base/process.hpp"
#include "base/system.hpp"
#include "config/checks.hpp"
#include "config/keys/job.hpp"
#include "kinds/streaming/command_words.hpp"

namespace quern {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kNowhere = std::string_view::npos;

/// A run of a shell's operator characters that stands outside quotes.
struct Operator {
  std::string_view symbol;
  std::string_view before;  ///< All of the command on each side of it.
  std::string_view after;

  [[nodiscard]] bool is_redirection() const { return symbol.find_first_of("<>") != kNowhere; }
  [[nodiscard]] bool has_space_before() const { return before.ends_with(' '); }
  [[nodiscard]] bool has_space_after() const { return after.starts_with(' '); }
};

std::vector<Operator> unquoted_operators(std::string_view command) {
  constexpr std::string_view kSymbols = "|&;<>";
  std::vector<Operator> operators;
  for (std::size_t at = 0; (at = command.find_first_of("|&;<>'\"", at)) != kNowhere;) {
    const bool is_quote = kSymbols.find(command[at]) == kNowhere;
    const std::size_t end = std::min(
        is_quote ? command.find(command[at], at + 1) : command.find_first_not_of(kSymbols, at),
        command.size());
    if (!is_quote) {
      operators.push_back(
          {command.substr(at, end - at), command.substr(0, at), command.substr(end)});
    }
    at = is_quote ? end + 1 : end;
  }
  return operators;
}

bool looks_like_path(std::string_view word) {
  const auto is_letter = [](unsigned char byte) { return std::isalpha(byte) != 0; };
  return std::ranges::any_of(word, is_letter) && !word.starts_with('-') &&
         std::ranges::all_of(word, [&](char byte) {
           return is_letter(static_cast<unsigned char>(byte)) ||
                  "0123456789_-+./~${}"sv.find(byte) != kNowhere;
         });
}

/// A cluster's programs are unknown, so this goes by the name and by this machine.
bool looks_like_program(const std::string& word, const Configuration& conf) {
  if (word.size() < 2 || !looks_like_path(word)) return false;
  const std::string name = word.substr(word.rfind('/') + 1);
  if (const std::size_t dot = name.rfind('.'); dot != kNowhere) {
    if (is_one_of(name.substr(dot), {".py", ".sh", ".pl", ".rb", ".awk", ".R"})) return true;
  } else {
    const auto is_shipped_as_name = [&](const std::string& entry) {
      return entry.substr(entry.find_last_of("/#") + 1) == name;
    };
    if (word.starts_with("./") || ::access(word.c_str(), X_OK) == 0 ||
        std::ranges::any_of(split(keys::kOptionFiles.get(conf), ','), is_shipped_as_name)) {
      return true;
    }
  }
  return find_on_path(name, environment_value("PATH").value_or("/usr/bin:/bin")).has_value();
}

bool is_meant_for_a_shell(const Operator& found, const Configuration& conf) {
  const std::vector<std::string> words = command_words(found.after);
  if (words.empty()) return false;
  if (!found.is_redirection()) {
    // Without any space it is part of a pattern, as in `grep -E cat|sort`.
    return (found.has_space_before() || found.has_space_after()) &&
           looks_like_program(words[0], conf);
  }
  if (!found.has_space_before() && !found.before.ends_with(" 1") && !found.before.ends_with(" 2")) {
    return false;
  }
  if (found.symbol == ">&" && (words[0] == "1" || words[0] == "2")) return true;
  // Without a space, only a dot or a slash tells a file from a pattern, as in `grep >chr1`.
  return found.symbol != "<>" && looks_like_path(words[0]) &&
         (found.has_space_after() || words[0].find_first_of("./", 1) != kNowhere);
}

std::string how_to_get_a_shell(std::string_view command, StageRole role) {
  // A command has no escapes, so only a kind of quote that it does not hold can go around it.
  const bool has_single = command.find('\'') != kNowhere;
  if (has_single && command.find('"') != kNowhere) {
    return "Put the command in a script, and ship that with -files.";
  }
  const std::string wrapped = formatted("sh -c {0}{1}{0}", has_single ? '"' : '\'', command);
  const bool is_plain = wrapped.find_first_of("\"$`\\!") == kNowhere;
  return formatted("Write: -{} {}", name_of(role),
                   printable(is_plain ? '"' + wrapped + '"' : shell_quoted(wrapped)));
}

}  // namespace

void check_shell_syntax(std::string_view command, StageRole role, const Configuration& conf) {
  for (const Operator& found : unquoted_operators(command)) {
    if (!is_meant_for_a_shell(found, conf)) continue;
    return fail_check(
        conf, formatted("No shell runs the {} {}, so {} would be passed to it as text. If that is "
                        "meant, put quotes around it.\n  {}",
                        name_of(role), in_quotes(command), in_quotes(found.symbol),
                        how_to_get_a_shell(command, role)));
  }
}

std::string shell_syntax_advice(std::string_view command, StageRole role) {
  for (const Operator& found : unquoted_operators(command)) {
    if (found.symbol == ";" || found.symbol == "&") continue;
    return formatted("\n  No shell runs the command, so {} was passed to it as text. {}",
                     in_quotes(found.symbol), how_to_get_a_shell(command, role));
  }
  return "";
}

}  // namespace quern
