#include "kinds/streaming/pipeline_watch.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <initializer_list>
#include <map>

#include "base/error.hpp"
#include "base/system.hpp"
#include "kinds/streaming/invocation.hpp"
#include "kinds/streaming/program_search.hpp"
#include "kinds/streaming/script_checks.hpp"
#include "kinds/streaming/shell_pipelines.hpp"
#include "kinds/streaming/shell_tokens.hpp"

namespace quern {
namespace {

/// Linux takes at most 128 KiB for one argument or variable.
constexpr std::size_t kLongestWatchedScript = 120 << 10;
/// A shell gives a command that a signal killed this status, plus the signal's number.
constexpr int kStatusBeforeSignals = 128;

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](auto part) { return text.find(part) != std::string_view::npos; });
}

bool is_single_quoted(std::string_view token) {
  return token.starts_with('\'') && token.find('\'', 1) == token.size() - 1;
}

/// Whether a command could tell that a `trap` has run before it in a subshell: it lists or sets
/// traps, lists the shell's jobs, or expands `$?` or `$_`.
bool would_notice_watch(std::string_view command) {
  const auto tokens = shell_tokens(command);
  if (!tokens) return true;
  const auto has = [&](std::string_view word) { return std::ranges::count(*tokens, word) != 0; };
  if (has("trap") || (has("jobs") && command.starts_with("jobs"))) return true;
  // Single quotes do not stop eval, and the body of a here-document is among no tokens.
  if (has("eval") || holds_any(command, {"<<"})) return holds_any(command, {"$?", "$_"});
  return std::ranges::any_of(*tokens, [](std::string_view token) {
    return !is_single_quoted(token) && holds_any(token, {"$?", "$_"});
  });
}

/// The built-in commands that only print cannot crash, and are often piped once for each record.
bool is_left_alone(const PipedCommand& piped) {
  return piped.text.starts_with("echo ") || piped.text.starts_with("printf ") ||
         would_notice_watch(piped.text);
}

/// Other shells have a syntax of their own, and their scripts are left as they are.
bool is_sh_or_bash(const std::string& path) {
  return is_one_of(program_family(path), {"sh", "dash", "bash"});
}

/// A shell's command line: the shell and its options, then a script or a file's name, then more.
struct ShellCall {
  std::vector<std::string> words;
  std::size_t shell = 0;
  std::size_t operand = 0;
  bool is_script_inline = false;
};

/// Whether an option of a shell, or its value, leaves the shell running its script as usual.
bool is_ordinary_option(const std::string& word) {
  if (word.starts_with("--")) return word != "--";
  if (!word.starts_with('-') && !word.starts_with('+')) {
    return is_one_of(word, {"errexit", "nounset", "xtrace", "noglob", "noclobber", "allexport"});
  }
  return word.find_first_not_of("acefluoxC", 1) == std::string::npos;
}

/// None unless `command` starts a shell in an ordinary way. An option of env can clear the
/// environment, which carries a watched script.
std::optional<ShellCall> as_shell_call(const Command& command) {
  std::vector<std::string> words = command.arguments;
  Invocation call = read_invocation(words);
  if (call.program == words.size()) return std::nullopt;
  if (const std::string& program = words[call.program];
      !is_shell(program) && call.is_certain && program.find('/') != std::string::npos &&
      ::access(in_task_folder(program, command).c_str(), X_OK) == 0) {
    const ScriptHead head(in_task_folder(program, command), "");
    const std::vector<std::string> interpreter =
        head.is_bare_script() ? std::vector<std::string>{"/bin/sh"} : head.interpreter();
    if (interpreter.size() > 2) return std::nullopt;
    words.insert(words.begin() + static_cast<std::ptrdiff_t>(call.program), interpreter.begin(),
                 interpreter.end());
    call = read_invocation(words);
  }
  if (call.kind == Invocation::Operand::kNone || !call.is_certain ||
      !is_sh_or_bash(words[call.program]) ||
      !std::ranges::all_of(std::span(words).first(call.operand).subspan(call.program + 1),
                           is_ordinary_option)) {
    return std::nullopt;
  }
  return ShellCall{std::move(words), call.program, call.operand,
                   call.kind == Invocation::Operand::kCode};
}

/// Whether the script looks after the statuses of its pipelines itself. A comment does not count.
bool checks_own_pipelines(std::string_view script) {
  return std::ranges::any_of(shell_tokens(script).value_or(std::vector<std::string_view>()),
                             [](std::string_view token) {
                               return holds_any(token, {"pipefail", "PIPESTATUS"});
                             });
}

/// A watched script is not read from its file, so `BASH_SOURCE` is empty there. Its usual forms
/// mean the same as `$0`, unless they are quoted.
std::string without_bash_source(std::string_view script) {
  std::string result;
  const auto* copied = script.begin();
  for (const auto token : shell_tokens(script).value_or(std::vector<std::string_view>())) {
    if (holds_any(token, {"'", "\\"})) continue;
    for (const std::string_view form : {"${BASH_SOURCE[0]}", "${BASH_SOURCE}", "$BASH_SOURCE\""}) {
      const std::size_t at = token.find(form);
      if (at == std::string_view::npos) continue;
      result.append(copied, token.begin() + at).append(form.ends_with('"') ? "$0\"" : "${0}");
      copied = token.begin() + at + form.size();
      break;
    }
  }
  return result.append(copied, script.end());
}

/// Empty if the file is too long, or cannot be read: the shell may then say why.
std::string read_script(const std::string& path) {
  try {
    const Descriptor file = Descriptor::open(path, O_RDONLY | O_NONBLOCK);
    const auto size = static_cast<std::size_t>(::lseek(file.get(), 0, SEEK_END));
    std::string script(size <= kLongestWatchedScript ? size : 0, '\0');
    script.resize(file.read_at(0, script));
    return script;
  } catch (const SystemError&) {
    return "";
  }
}

}  // namespace

PipelineWatch::PipelineWatch(Command& command, bool may_spoil_output)
    : may_spoil_output_(may_spoil_output) {
  std::optional<ShellCall> call = as_shell_call(command);
  if (!call) return;
  const auto operand = call->words.begin() + static_cast<std::ptrdiff_t>(call->operand);
  const std::string original =
      call->is_script_inline ? *operand
                             : without_bash_source(read_script(in_task_folder(*operand, command)));
  std::optional<std::string> script = rewrite(original, command.folder);
  if (!script) return;
  if (call->is_script_inline) {
    *operand = std::move(*script);
  } else {
    // Every user can read a process's arguments, but not its environment. The file's name follows
    // the script, and so stays `$0`.
    command.environment["quern_script"] = "unset quern_script; " + *script;
    call->words.insert(operand, {"-c", R"(eval "$quern_script")"});
    // Under sshd, bash reads ~/.bashrc before a script that is given with -c.
    const auto shell = call->words.begin() + static_cast<std::ptrdiff_t>(call->shell);
    if (shell->ends_with("bash")) call->words.insert(shell + 1, "--norc");
  }
  command.program = call->words.front();
  command.arguments = std::move(call->words);
}

PipelineWatch::~PipelineWatch() {
  if (!notes_path_.empty()) ::unlink(notes_path_.c_str());
}

/// Adds no line, so that the shell's messages keep their line numbers.
std::optional<std::string> PipelineWatch::rewrite(std::string_view script,
                                                  const std::string& folder) {
  const bool needs_its_file = holds_any(script, {"BASH_SOURCE", std::string_view("\0", 1)});
  if (needs_its_file || checks_own_pipelines(script)) return std::nullopt;
  std::multimap<std::size_t, std::string> insertions;
  for (const PipedCommand& piped : piped_commands(script)) {
    if (is_left_alone(piped)) continue;
    const auto start = static_cast<std::size_t>(piped.text.data() - script.data());
    insertions.emplace(start, formatted(R"( ( trap 'quern_exit "$?" {} {}' EXIT; )",
                                        piped.least_failure, watched_.size()));
    insertions.emplace(start + piped.text.size(), " ) ");
    watched_.emplace_back(piped.text);
  }
  if (insertions.empty()) return std::nullopt;
  notes_path_ = formatted("{}/.quern-pipelines-{}", folder, random_token());
  std::string rewritten = formatted(
      R"(quern_exit() {{ [ "$1" -lt "$2" ] || [ "$1" = {} ] || {{ trap '' PIPE; {} && echo "$1 $3" >>{}; }} 2>/dev/null || :; }}; )",
      kStatusBeforeSignals + SIGPIPE, may_spoil_output_ ? "echo" : ":", shell_quoted(notes_path_));
  std::size_t copied = 0;
  for (const auto& [place, text] : insertions) {
    rewritten.append(script.substr(copied, place - copied)).append(text);
    copied = place;
  }
  rewritten.append(script.substr(copied));
  if (rewritten.size() > kLongestWatchedScript) return std::nullopt;
  return rewritten;
}

std::optional<PipelineWatch::Failure> PipelineWatch::failure() const {
  if (notes_path_.empty() || ::access(notes_path_.c_str(), F_OK) != 0) return std::nullopt;
  const std::string notes = read_file(notes_path_);
  const std::vector<std::string> fields = split(notes.substr(0, notes.find('\n')), ' ');
  if (fields.size() != 2) fail("a command in a pipeline failed, and could not note which");
  const int status = parse_number<int>(fields[0]).value_or(1);
  const bool was_killed = status > kStatusBeforeSignals && status < kStatusBeforeSignals + NSIG;
  return Failure{watched_.at(parse_number<std::size_t>(fields[1]).value_or(0)),
                 was_killed ? ExitStatus{.signal = status - kStatusBeforeSignals}
                            : ExitStatus{.code = status}};
}

}  // namespace quern
