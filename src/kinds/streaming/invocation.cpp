#include "kinds/streaming/invocation.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace quern {
namespace {

/// How a program reads the options before its first operand. Each member but the first two lists
/// letters.
struct OptionSyntax {
  std::string_view families;    ///< Separated by spaces, as are the next.
  std::string_view long_flags;  ///< The long options that are known to take no value.
  std::string_view valued;      ///< The value is the rest of the word, or else the next word.
  std::string_view joined;      ///< The value, if any, is the rest of the word.
  std::string_view code;        ///< The code to run is given in the command.
  std::string_view unsettling;  ///< After these, the operand may name no file in this folder.
  /// Whether the program finds its operand's file by rules that Quern does not know.
  bool is_opaque = false;
  std::size_t own_operands = 0;  ///< Of a wrapper: how many come before the program.
};

constexpr OptionSyntax kWrappers[]{
    {.families = "env", .valued = "uCS", .unsettling = "iuCS"},
    {.families = "timeout",
     .long_flags = "--foreground --preserve-status --verbose",
     .valued = "ks",
     .own_operands = 1},
    {.families = "taskset", .long_flags = "--cpu-list", .own_operands = 1},
    {.families = "nice ionice", .valued = "cn"},
    {.families = "stdbuf", .valued = "ioe"},
    {.families = "time", .long_flags = "--verbose", .valued = "fo"},
    {.families = "nohup setsid"},
    {.families = "exec", .valued = "a", .unsettling = "c"},
    {.families = "xargs", .valued = "adEILnPs", .is_opaque = true},
};

constexpr OptionSyntax kShells{.families = "sh bash dash ksh zsh",
                               .long_flags = "--norc --noprofile --posix",
                               .valued = "oO",
                               .code = "c",
                               .unsettling = "si"};

constexpr OptionSyntax kInterpreters[]{
    kShells,
    {.families = "python pypy", .valued = "WXQ", .code = "cm"},
    {.families = "perl", .valued = "I", .joined = "CDFMVdimx", .code = "eE", .unsettling = "Sx"},
    {.families = "ruby", .valued = "CEIr", .joined = "FKWix", .code = "e", .unsettling = "CSx"},
    {.families = "Rscript",
     .long_flags = "--vanilla --slave --no-echo --no-save --no-restore --verbose",
     .code = "e"},
    {.families = "php", .valued = "cdz", .code = "rRBE"},
    {.families = "lua luajit", .valued = "l", .code = "e"},
    {.families = "node nodejs", .valued = "r", .code = "ep", .is_opaque = true},
    {.families = "julia", .code = "eE", .is_opaque = true},
    {.families = "java tclsh", .is_opaque = true},
};

bool lists(std::string_view list, const std::string& word) {
  return std::ranges::count(split(list, ' '), word) != 0;
}

const OptionSyntax* syntax_of(const std::string& program, std::span<const OptionSyntax> among) {
  const std::string family = program_family(program);
  const auto found =
      std::ranges::find_if(among, [&](const auto& each) { return lists(each.families, family); });
  return found == among.end() ? nullptr : &*found;
}

class InvocationReader {
 public:
  explicit InvocationReader(std::span<const std::string> words) : words_(words) {}

  Invocation read() {
    for (skip_assignments(); at_ < words_.size(); skip_assignments()) {
      const OptionSyntax* wrapper = syntax_of(words_[at_], kWrappers);
      if (wrapper == nullptr) break;
      skip_options(*wrapper);
      at_ += wrapper->own_operands;
    }
    result_.program = std::min(at_, words_.size());
    if (at_ >= words_.size()) return result_;
    if (words_[at_] == "-") result_.is_certain = false;  // To env, it is an option.
    if (const OptionSyntax* interpreter = syntax_of(words_[at_], kInterpreters)) {
      result_.kind = Invocation::Operand::kScript;
      skip_options(*interpreter);
      result_.operand = at_;
      if (at_ >= words_.size() || words_[at_].starts_with('-'))
        result_.kind = Invocation::Operand::kNone;
    }
    return result_;
  }

 private:
  void skip_assignments() {
    for (; at_ < words_.size() && words_[at_].find('=') < words_[at_].find('/'); ++at_) {
      if (words_[at_].starts_with("PATH=")) result_.sets_path = true;
    }
  }

  /// Goes from a program to its first operand.
  void skip_options(const OptionSyntax& syntax) {
    if (syntax.is_opaque) result_.is_certain = false;
    const bool takes_plus = is_shell(words_[at_]);
    for (++at_; at_ < words_.size(); ++at_) {
      const std::string& word = words_[at_];
      if (word.size() < 2 || (word[0] != '-' && (word[0] != '+' || !takes_plus))) return;
      if (word == "--") return static_cast<void>(++at_);
      if (!word.starts_with("--")) {
        read_letters(word, syntax);
        // Only a shell takes further options between the one that announces code and the code.
        if (!takes_plus && result_.kind > Invocation::Operand::kScript)
          return static_cast<void>(++at_);
      } else if (!lists(syntax.long_flags, word) && !is_harmless_with_value(word)) {
        result_.is_certain = false;
      }
    }
  }

  /// Whether a long option holds its own value, as `--signal=KILL` does, and is not one by which
  /// env changes the folder, the environment or the command.
  static bool is_harmless_with_value(const std::string& option) {
    const std::size_t equals = option.find('=');
    return equals != std::string::npos &&
           !is_one_of(option.substr(0, equals), {"--chdir", "--split-string", "--unset"});
  }

  void read_letters(std::string_view word, const OptionSyntax& syntax) {
    for (std::size_t place = 1; place < word.size(); ++place) {
      const auto is_among = [&](std::string_view letters) {
        return letters.find(word[place]) != std::string_view::npos;
      };
      const bool is_last = place + 1 == word.size();
      if (is_among(syntax.unsettling)) result_.is_certain = false;
      if (is_among(syntax.code)) {
        result_.kind =
            word[place] == 'm' ? Invocation::Operand::kModule : Invocation::Operand::kCode;
        if (syntax.families == kShells.families) continue;
        if (!is_last) at_ = words_.size();  // The code is joined to its option.
        return;
      }
      if (is_among(syntax.valued) && is_last) ++at_;
      if (is_among(syntax.valued) || is_among(syntax.joined)) return;
    }
  }

  std::span<const std::string> words_;
  std::size_t at_ = 0;
  Invocation result_;
};

}  // namespace

Invocation read_invocation(std::span<const std::string> words) {
  return InvocationReader(words).read();
}

std::string program_family(const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  return name.substr(0, name.find_last_not_of("0123456789.") + 1);
}

bool is_shell(const std::string& path) { return lists(kShells.families, program_family(path)); }

bool is_wrapper(const std::string& path) { return syntax_of(path, kWrappers) != nullptr; }

}  // namespace quern
