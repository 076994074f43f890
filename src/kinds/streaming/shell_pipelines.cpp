#include "kinds/streaming/shell_pipelines.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <span>
#include <string>

#include "base/text.hpp"
#include "kinds/streaming/invocation.hpp"
#include "kinds/streaming/shell_tokens.hpp"

namespace quern {
namespace {

/// The least statuses that mean failure.
constexpr int kAnyStatus = 1;
constexpr int kAboveNo = 2;         ///< The command says "no" with 1.
constexpr int kAboveXargsNo = 124;  ///< xargs turns such a 1 into 123.
constexpr int kOnlySignals = 129;

constexpr int kDeepestNesting = 100;

bool ends_compound(std::string_view token) {
  return is_one_of(token, {"fi", "done", "esac", "}", ")"});
}

bool ends_list(std::string_view token) {
  return ends_compound(token) || is_one_of(token, {"", "then", "elif", "else", "do", ";;"});
}

std::string_view span_of(std::span<const std::string_view> tokens) {
  return {tokens.front().begin(), tokens.back().end()};
}

std::string_view base_name(std::string_view word) { return word.substr(word.rfind('/') + 1); }

/// As in `zgrep`, `/bin/egrep` and `"$GREP"`, but not `grep.py`.
bool is_grep(std::string_view word) {
  return lowercase(word.substr(0, word.find_last_not_of("\"}") + 1)).ends_with("grep");
}

/// Whether the program's exit code is that of a command among its arguments.
bool runs_its_argument(std::string_view program) {
  return is_wrapper(std::string(program)) ||
         is_one_of(program, {"parallel", "unbuffer", "sudo", "busybox", "git", "eval"});
}

/// `2>/dev/null` on a command that only looks at files means that some files may be missing. On any
/// other command it only hides messages, and a crash still loses records.
bool expects_missing_files(std::string_view text) {
  const std::string_view program = base_name(text.substr(0, text.find(' ')));
  return (is_grep(program) || is_one_of(program, {"cat", "du", "find", "head", "ls", "readlink",
                                                  "stat", "tail", "wc"})) &&
         (text.find("2>/dev/null") != std::string_view::npos ||
          text.find("2> /dev/null") != std::string_view::npos);
}

/// Each method reads one rule of the shell's grammar, and returns the least status that means
/// failure for what it has read.
class PipelineFinder {
 public:
  struct UnknownSyntax {};

  explicit PipelineFinder(std::span<const std::string_view> tokens) : tokens_(tokens) {}

  std::vector<PipedCommand> find() {
    read_list(false);
    if (!peek().empty()) throw UnknownSyntax();
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::string_view peek() const { return at_ < tokens_.size() ? tokens_[at_] : ""; }
  [[nodiscard]] bool is_at_word() const { return !peek().empty() && !is_shell_operator(peek()); }
  [[nodiscard]] std::span<const std::string_view> since(std::size_t start) const {
    return tokens_.subspan(start, at_ - start);
  }

  std::string_view take() {
    if (at_ == tokens_.size()) throw UnknownSyntax();
    return tokens_[at_++];
  }
  bool take_any(std::initializer_list<std::string_view> tokens) {
    return is_one_of(peek(), tokens) && !take().empty();
  }
  void skip_all(std::initializer_list<std::string_view> tokens) {
    while (is_one_of(peek(), tokens)) ++at_;
  }
  void skip_past(std::string_view token) {
    while (take() != token) {
    }
  }

  int read_list(bool is_condition) {
    int least = kAnyStatus;
    for (;;) {
      skip_all({"\n", ";", "&", "&&", "||"});
      if (ends_list(peek())) return least;
      least = std::max(least, read_pipeline(is_condition));
    }
  }

  int read_pipeline(bool is_condition) {
    skip_all({"time", "-p"});
    const bool is_negated = take_any({"!"});
    for (;; skip_all({"\n"})) {
      const std::size_t start = at_;
      const int least = read_command(is_condition || is_negated);
      const std::string_view text = span_of(since(start));
      if (!take_any({"|", "|&"})) return is_negated ? kAboveNo : least;
      if (is_condition || is_negated) continue;
      found_.push_back({text, expects_missing_files(text) ? kOnlySignals : least});
    }
  }

  int read_command(bool is_condition) {
    if (++depth_ > kDeepestNesting) throw UnknownSyntax();
    const bool is_compound = is_one_of(peek(), {"if", "while", "until", "for", "case", "{", "("});
    const int least = is_compound ? read_compound(is_condition) : read_simple_command();
    while (is_compound && is_at_word() && !ends_list(peek())) ++at_;  // Its redirections.
    --depth_;
    return least;
  }

  int read_compound(bool is_condition) {
    std::string_view keyword = take();
    if (keyword == "for") skip_past("do");
    if (keyword == "case") skip_past("in");
    int least = kAnyStatus;
    for (; !ends_compound(keyword); keyword = take()) {
      if (is_one_of(keyword, {"case", ";;"})) {
        skip_all({"\n"});
        if (peek() != "esac") skip_past(")");
      }
      if (is_one_of(keyword, {"if", "elif", "while", "until"})) {
        read_list(true);
      } else {
        least = std::max(least, read_list(is_condition));
      }
    }
    return least;
  }

  int read_simple_command() {
    if (!is_at_word() || ends_list(peek()) || is_one_of(peek(), {"select", "coproc", "alias"})) {
      throw UnknownSyntax();
    }
    const bool has_keyword = take_any({"function"});
    const std::size_t start = at_;
    const std::string_view first = take();
    const bool has_brackets = first.ends_with("()") && !first.ends_with("=()");
    if (take_any({"()"}) || has_brackets || has_keyword) {
      skip_all({"\n"});
      const int least = read_command(false);
      functions_[first.substr(0, first.find('('))] = least;
      return kAnyStatus;
    }
    if (first == "[[") skip_past("]]");
    while (is_at_word()) ++at_;
    return least_failure_of(since(start));
  }

  [[nodiscard]] int least_failure_of(std::span<const std::string_view> words) const {
    if (words.front().starts_with("((")) return kAboveNo;
    const auto name = std::ranges::find_if(
        words, [](std::string_view word) { return word.find('=') == std::string_view::npos; });
    if (name == words.end()) return kAnyStatus;
    if (const auto function = functions_.find(*name); function != functions_.end()) {
      return function->second;
    }
    const std::string_view program = base_name(*name);
    if (is_grep(*name) || (runs_its_argument(program) && std::ranges::any_of(words, is_grep))) {
      return program == "xargs" ? kAboveXargsNo : kAboveNo;
    }
    return is_one_of(program, {"[", "[[", "test", "read", "expr", "let", "diff", "cmp", "look",
                               "rg", "ag", "ack", "which", "command", "type", "printenv"})
               ? kAboveNo
               : kAnyStatus;
  }

  std::span<const std::string_view> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
  std::map<std::string_view, int> functions_;
  std::vector<PipedCommand> found_;
};

}  // namespace

std::vector<PipedCommand> piped_commands(std::string_view script) {
  const auto tokens = shell_tokens(script);
  if (!tokens) return {};
  try {
    return PipelineFinder(*tokens).find();
  } catch (const PipelineFinder::UnknownSyntax&) {
    return {};
  }
}

}  // namespace quern
