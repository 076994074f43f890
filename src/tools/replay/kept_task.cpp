#include "tools/replay/kept_task.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "job/history/secrets.hpp"
#include "job/history/variables.hpp"
#include "kinds/streaming/invocation.hpp"
#include "kinds/streaming/script_checks.hpp"

namespace quern {
namespace {

/// pdb reads its commands from standard input, which here is the task's. So the terminal comes in
/// as descriptor 3.
constexpr std::string_view kPostMortem = R"(
import os, pdb, runpy, sys, traceback
del sys.argv[0]
sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
except Exception:
    traceback.print_exc()
    sys.stdin = os.fdopen(3)
    pdb.post_mortem(sys.exc_info()[2])
    sys.exit(1)
)";

/// True of every link to a file in the node's cache, whether or not the job shipped that file.
bool leads_to_read_only_file(const std::filesystem::path& link) {
  std::error_code dangling;
  const auto target = std::filesystem::status(link, dangling);
  return read_symlink(link).is_absolute() && is_regular_file(target) &&
         (target.permissions() & std::filesystem::perms::owner_write) ==
             std::filesystem::perms::none;
}

void copy_writable(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (std::filesystem::is_symlink(from) && !leads_to_read_only_file(from)) {
    return std::filesystem::copy_symlink(from, to);
  }
  if (std::filesystem::is_directory(from)) {
    make_folder(to, 0700);
    for (const auto& child : std::filesystem::directory_iterator(from)) {
      copy_writable(child.path(), to / child.path().filename());
    }
  } else if (std::filesystem::is_regular_file(from)) {
    std::filesystem::copy_file(from, to);
    std::filesystem::permissions(to, std::filesystem::perms::owner_all);
  }
}

/// Links into the cache become copies, so that they outlast eviction.
void copy_task_folder(const std::string& from, const std::string& to, const SideFiles& side_files) {
  remove_tree(to);
  copy_writable(from, to);
  for (const StagedFile& staged : side_files.staged()) {
    const std::string link = formatted("{}/{}", to, staged.file.link);
    if (!std::filesystem::is_symlink(link)) continue;
    std::filesystem::remove(link);
    copy_writable(staged.content, link);
  }
}

bool is_shell_variable(std::string_view name) {
  const auto is_allowed = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  return !name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, is_allowed);
}

class RerunScript {
 public:
  RerunScript(const Command& command, std::string_view redirections)
      : command_(command), redirections_(redirections) {
    for (const auto& [name, value] : current_environment()) {
      const auto given = command.environment.find(name);
      if (is_harmless_variable(name) || !is_shell_variable(name) ||
          given == command.environment.end() || given->second != value) {
        continue;
      }
      inherited_.insert(name);
      secrets_.add_variable(name, value);
    }
  }

  [[nodiscard]] std::string text() const {
    return formatted(R"(#!/bin/sh
# Runs the task again, with its input, environment and side files.
#   ./run.sh             as it was
#   ./run.sh --debug     under a debugger
#   ./run.sh strace -f   under any other tool
task=$(cd "$(dirname "$0")/task" && pwd) && cd "$task" || exit
# Search paths are split at colons, so a folder with one in its name is reached through /proc.
case $task in *:*) exec 9<.; task=/proc/$$/fd/9 ;; esac
{}
if [ "$1" = --debug ]; then
  exec {}
fi
exec "$@" {} {}
)",
                     exports(), under_debugger(), as_words(command_.arguments), redirections_);
  }

 private:
  /// Quoted, with the attempt's folder replaced by the kept one.
  [[nodiscard]] std::string with_kept_folder(std::string_view text) const {
    std::string word;
    for (std::size_t at = 0; (at = text.find(command_.folder)) != std::string_view::npos;) {
      word += (at == 0 ? "" : shell_quoted(text.substr(0, at))) + "\"$task\"";
      text.remove_prefix(at + command_.folder.size());
    }
    return text.empty() && !word.empty() ? word : word + shell_quoted(text);
  }

  /// The same, with the value of each inherited variable replaced by that variable.
  [[nodiscard]] std::string as_word(std::string_view text) const {
    if (text.find(command_.folder) != std::string_view::npos) return with_kept_folder(text);
    std::string word = shell_quoted(secrets_.scrub(text));
    if (word.find(Secrets::kMask) != std::string::npos) return shell_quoted(text);
    for (const std::string& name : inherited_) {
      const std::string reference = Secrets::reference_to(name);
      for (std::size_t at = 0; (at = word.find(reference, at)) != std::string::npos;) {
        word.replace(at, reference.size(), formatted("'\"${{{}?}}\"'", name));
      }
    }
    return word;
  }

  [[nodiscard]] std::string as_words(std::span<const std::string> texts) const {
    std::vector<std::string> words;
    for (const std::string& text : texts) words.push_back(as_word(text));
    return joined(words, " ");
  }

  [[nodiscard]] std::string exports() const {
    std::string lines;
    std::vector<std::string> withheld;
    Secrets masker;
    for (const auto& [name, value] : command_.environment) {
      if (!is_shell_variable(name)) continue;
      if (is_harmless_variable(name)) {
        lines += formatted("export {}={}\n", name, with_kept_folder(value));
      } else if (inherited_.contains(name) || masker.mask(name, value) != value) {
        withheld.push_back(name);
      } else {
        lines += formatted("export {}={}\n", name, as_word(value));
      }
    }
    return formatted(R"({}# These may hold secrets, so they come from your environment.
for variable in {}; do
  eval "[ \"\${{$variable+set}}\" ]" || echo "$0: the task had $variable, which is not set now" >&2
done
)",
                     lines, joined(withheld, " "));
  }

  [[nodiscard]] std::string under_debugger() const {
    // pyenv's `python3` is a shell script, but what is to be debugged is the Python behind it.
    std::vector<std::string> words;
    if (program_family(command_.program) != "python") {
      words = ScriptHead(command_.program, "").interpreter();
    }
    if (!words.empty() && program_family(words[0]) == "env") {
      words.erase(words.begin(), words.begin() + (words.size() > 1 && words[1] == "-S" ? 2 : 1));
    }
    words.insert(words.end(), command_.arguments.begin(), command_.arguments.end());
    const Invocation call = read_invocation(words);
    const std::size_t program = call.program < words.size() ? call.program : 0;
    const std::span<const std::string> all = words;
    const auto with_options = [&](const std::string& options) {
      return formatted("{} {} {}", as_words(all.first(call.operand)), options,
                       as_words(all.subspan(call.operand)));
    };
    if (call.kind == Invocation::Operand::kScript && program_family(words[program]) == "python") {
      return formatted("{} 3<&0 {}", with_options("-c " + shell_quoted(kPostMortem)),
                       redirections_);
    }
    if (call.kind != Invocation::Operand::kNone && is_shell(words[program])) {
      return formatted("{} {}", with_options("-x"), redirections_);
    }
    const std::string run =
        formatted("run {} {}", as_words(all.subspan(program + 1)), redirections_);
    return formatted("{} env task=\"$task\" gdb -q -ex {} {}", as_words(all.first(program)),
                     shell_quoted(run), as_word(words[program]));
  }

  const Command& command_;
  std::string_view redirections_;
  std::set<std::string> inherited_;  ///< Those variables whose values a record would withhold.
  Secrets secrets_;
};

}  // namespace

void keep_task(const std::string& folder, const Command& command, const SideFiles& side_files,
               std::string_view redirections) {
  try {
    copy_task_folder(command.folder, folder + "/task", side_files);
  } catch (const std::filesystem::filesystem_error& error) {
    throw SystemError(error.code().value(),
                      formatted("cannot copy the task's files to {}", in_quotes(folder)));
  }
  replace_file(folder + "/run.sh", RerunScript(command, redirections).text(), 0700);
}

}  // namespace quern
