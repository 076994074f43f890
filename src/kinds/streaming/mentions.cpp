#include "kinds/streaming/mentions.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "kinds/streaming/command_words.hpp"
#include "kinds/streaming/invocation.hpp"
#include "kinds/streaming/shell_tokens.hpp"

namespace quern {
namespace {

/// How deep shells may be nested before their code counts as mere words.
constexpr int kDeepestShell = 8;

/// Takes a shell's word out of its quotes. Backslashes stay, so such a word names no file.
std::string without_quotes(std::string_view token) {
  std::string word;
  char quote = 0;
  for (const char byte : token) {
    if (quote == 0 ? byte == '\'' || byte == '"' : byte == quote) {
      quote = quote == 0 ? byte : '\0';
    } else {
      word += byte;
    }
  }
  return word;
}

bool is_process_substitution(std::string_view token) {
  return token.starts_with("<(") || token.starts_with(">(");
}

/// Whether a token is like the 2 of `2>`. It is a view of a string, so a byte follows it.
bool is_redirected_descriptor(std::string_view token) {
  const char next = *(token.data() + token.size());
  return (next == '<' || next == '>') && token.find_first_not_of("0123456789") == std::string::npos;
}

/// A command of a shell's code.
struct SimpleCommand {
  std::vector<std::string> words;
  std::vector<std::string> redirected;  ///< The files after `<` and `>`.
  std::string_view next_operator;
};

std::vector<SimpleCommand> simple_commands(std::span<const std::string_view> tokens) {
  std::vector<SimpleCommand> commands(1);
  bool awaits_file = false;
  for (const std::string_view token : tokens) {
    SimpleCommand& command = commands.back();
    if (is_shell_operator(token)) {
      command.next_operator = token;
      commands.emplace_back();
    } else if (const std::size_t length = token.find_first_not_of("<>&|");
               length != 0 && !is_process_substitution(token)) {
      awaits_file = length == std::string_view::npos;
      if (!awaits_file) command.redirected.push_back(without_quotes(token.substr(length)));
    } else if (!is_redirected_descriptor(token)) {
      (std::exchange(awaits_file, false) ? command.redirected : command.words)
          .push_back(without_quotes(token));
    }
  }
  return commands;
}

class MentionLister {
 public:
  /// `is_sure` says that nothing can have changed the folder or skipped the command.
  void add_command(std::span<const std::string> words, bool is_sure, int depth) {
    Invocation call = read_invocation(words);
    const std::size_t first = mentions_.size();
    for (const std::string& word : words) mentions_.push_back({word});
    if (call.program < words.size()) {
      const std::string& program = words[call.program];
      // In a shell, a plain name may be built in, or come from the shell's start-up files.
      const bool is_file = depth == 0 || program.find('/') != std::string::npos;
      mark(first + call.program, WordRole::kProgram,
           is_sure && call.is_certain && !call.sets_path && is_file, depth);
    }
    is_sure = is_sure && call.is_certain;
    if (call.kind == Invocation::Operand::kNone) {
      call = after_unknown_wrapper(words, call.program);
      is_sure = false;
    }
    add_operand(words, call, first, is_sure, depth);
  }

  std::vector<Mention> take() { return std::move(mentions_); }

 private:
  /// Looks for an interpreter among the arguments, as in `conda run -n work python3 map.py`.
  static Invocation after_unknown_wrapper(std::span<const std::string> words, std::size_t program) {
    for (std::size_t at = program + 1; at < words.size(); ++at) {
      if (words[at].find('=') != std::string::npos) continue;
      Invocation call = read_invocation(words.subspan(at));
      if (call.kind == Invocation::Operand::kNone) continue;
      call.program += at;
      call.operand += at;
      // In `map.py sh prices.csv`, the word that looks like a shell is a mere argument.
      if (call.kind == Invocation::Operand::kScript && is_shell(words[call.program]) &&
          !words[call.operand].ends_with("sh")) {
        continue;
      }
      return call;
    }
    return {};
  }

  void mark(std::size_t place, WordRole role, bool is_needed, int depth) {
    Mention& mention = mentions_[place];
    const bool is_expanded =
        depth > 0 && mention.word.find_first_of("$`\\*?[{(~") != std::string::npos;
    mention.role = role;
    mention.is_needed = is_needed && !is_expanded;
  }

  void add_operand(std::span<const std::string> words, const Invocation& call, std::size_t first,
                   bool is_sure, int depth) {
    using Operand = Invocation::Operand;
    const bool has_shell = call.kind != Operand::kNone && is_shell(words[call.program]);
    const bool has_code = has_shell && call.kind == Operand::kCode && depth < kDeepestShell;
    if (call.kind == Operand::kScript) {
      mark(first + call.operand, has_shell ? WordRole::kShellScript : WordRole::kScript, is_sure,
           depth);
    } else if (call.kind == Operand::kModule) {
      mentions_.push_back({words[call.operand] + ".py", WordRole::kModule});
    } else if (depth > 0 && words.size() > 1 && is_one_of(words[0], {".", "source"})) {
      mentions_[first].role = WordRole::kOther;
      mark(first + 1, WordRole::kShellScript, false, depth);
    }
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (has_code && at == call.operand) {
        add_shell_code(words[at], is_sure && !call.sets_path, depth + 1);
      } else {
        add_words_inside(words[at]);
      }
    }
  }

  void add_words_inside(const std::string& word) {
    if (word.find(' ') == std::string::npos) return;
    for (std::string& inner : command_words(word)) mentions_.push_back({std::move(inner)});
  }

  void add_shell_code(const std::string& code, bool is_sure, int depth) {
    const auto tokens = shell_tokens(code);
    if (!tokens) return add_words_inside(code);
    is_sure = is_sure && std::ranges::count(*tokens, "||") == 0;
    for (const SimpleCommand& command : simple_commands(*tokens)) {
      std::span<const std::string> words = command.words;
      for (; !words.empty() && is_keyword(words[0]); words = words.subspan(1)) is_sure = false;
      add_command(words, is_sure, depth);
      for (const std::string& file : command.redirected) mentions_.push_back({file});
      is_sure = is_sure && (command.next_operator == "|" || only_sets_variables(words));
    }
  }

  static bool is_keyword(const std::string& word) {
    return is_one_of(word, {"if", "then", "elif", "else", "while", "until", "do", "{", "!"});
  }

  static bool only_sets_variables(std::span<const std::string> words) {
    if (words.empty()) return false;
    if (words[0] == "set") return true;
    const Invocation call = read_invocation(words[0] == "export" ? words.subspan(1) : words);
    return !call.sets_path && call.program + (words[0] == "export" ? 1 : 0) == words.size() &&
           std::ranges::none_of(words, [](const std::string& word) {
             return word.find_first_of("(`") != std::string::npos;
           });
  }

  std::vector<Mention> mentions_;
};

}  // namespace

std::vector<Mention> mentions_in(std::span<const std::string> words) {
  MentionLister lister;
  lister.add_command(words, true, 0);
  return lister.take();
}

}  // namespace quern
