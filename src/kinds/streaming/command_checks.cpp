#include "kinds/streaming/command_checks.hpp"

#include <unistd.h>

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "config/checks.hpp"
#include "kinds/streaming/command_words.hpp"
#include "kinds/streaming/invocation.hpp"
#include "kinds/streaming/mentions.hpp"
#include "kinds/streaming/program_search.hpp"
#include "kinds/streaming/script_checks.hpp"
#include "side_files/missing_file.hpp"

namespace quern {
namespace {

/// What is wrong, with its fix; or nothing.
using Fault = std::optional<std::string>;

/// Advice for a missing interpreter: the same one on the PATH, or `python3` for another Python.
std::string interpreter_fix(const std::string& missing, const Command& command) {
  std::vector<std::string> names{missing.substr(missing.rfind('/') + 1)};
  if (program_family(missing) == "python") names.emplace_back("python3");
  for (const std::string& name : names) {
    if (find_on_command_path(name, command)) {
      return formatted("Install it, or make the first line: #!/usr/bin/env {}", printable(name));
    }
  }
  return "Install it, or name another in the first line";
}

Fault interpreter_fault(const ScriptHead& script, const std::string& name, const Command& command,
                        const Configuration& conf) {
  const std::vector<std::string> words = script.interpreter();
  if (words.empty()) return std::nullopt;
  if (::access(in_task_folder(words[0], command).c_str(), X_OK) != 0) {
    const Fault cause = ShippedNames(conf).explain_missing(words[0], command.folder);
    return formatted("{} asks for the interpreter {}, which does not exist{}", in_quotes(name),
                     in_quotes(words[0]),
                     cause ? "; " + *cause : ". " + interpreter_fix(words[0], command));
  }
  if (program_family(words[0]) != "env" || words.size() < 2 || words[1].starts_with('-') ||
      words[1].find_first_of("/=") != std::string::npos) {
    return std::nullopt;
  }
  if (!find_on_command_path(words[1], command)) {
    return formatted("{} asks for the interpreter {}, which is not on the PATH ({}). {}",
                     in_quotes(name), in_quotes(words[1]), printable(command_path(command)),
                     interpreter_fix(words[1], command));
  }
  if (words.size() == 2) return std::nullopt;
  return formatted(
      "{} gives options to its interpreter through env, which takes them for part of its name. "
      "Make the first line: #!{} -S {}",
      in_quotes(name), printable(words[0]), printable(joined(std::span(words).subspan(1), " ")));
}

std::string describe_missing_script(const std::string& name, const std::string& task_folder,
                                    const Configuration& conf) {
  return formatted("the script {} is not among the job's files; {}", in_quotes(name),
                   ShippedNames(conf)
                       .explain_missing(name, task_folder)
                       .value_or("ship it with -files, and call it by its base name"));
}

bool is_run(const Mention& mention) {
  return mention.role != WordRole::kOther && mention.role != WordRole::kModule;
}

/// For a program or script that the command's first word is to start.
Fault absence_fault(const Mention& mention, const Command& command, const Configuration& conf) {
  const std::string& name = mention.word;
  const bool exists = ::access(in_task_folder(name, command).c_str(), F_OK) == 0;
  const bool may_be_on_path = is_bare_name(name) && mention.role != WordRole::kScript;
  if (may_be_on_path && find_on_command_path(name, command)) return std::nullopt;
  if (mention.role != WordRole::kProgram) {
    return exists ? Fault() : describe_missing_script(name, command.folder, conf);
  }
  if (!exists) return describe_missing_program(name, command, conf);
  if (!is_bare_name(name)) return std::nullopt;
  return formatted("{} is in the task's folder, which is not on the PATH; call it {}",
                   in_quotes(name), in_quotes("./" + name));
}

/// The file that the user must edit in order to mend what a task finds as `name`.
std::string source_of(const std::string& name, const Configuration& conf) {
  const ShippedNames shipped(conf);
  const ShippedNames::Entry* holder = shipped.holder_of(name);
  if (holder == nullptr || holder->is_archive || !holder->source.is_local()) return name;
  return holder->source.path() + Path("", "", name).path().substr(holder->link.size());
}

void check_content(const ScriptHead& script, WordRole role, const Configuration& conf) {
  if (role == WordRole::kProgram) script.check_as_program(conf);
  if (role == WordRole::kShellScript) script.check_as_shell_script(conf);
}

void check_mention(const Mention& mention, const Command& command, const Configuration& conf) {
  if (const Fault fault = mention.is_needed ? absence_fault(mention, command, conf) : Fault()) {
    return fail_check(conf, *fault);
  }
  const std::string& name = mention.word;
  const ScriptHead script(in_task_folder(name, command), name, source_of(name, conf));
  if (mention.role == WordRole::kProgram && mention.is_needed && !is_bare_name(name)) {
    Fault fault = script.why_unstartable();
    if (!fault) fault = interpreter_fault(script, name, command, conf);
    if (fault) return fail_check(conf, *fault);
  }
  check_content(script, mention.role, conf);
}

/// The programs and scripts that a command runs, except its first word, which resolve_command has
/// looked for already.
std::vector<Mention> further_things_run(const std::vector<std::string>& words) {
  std::vector<Mention> mentions = mentions_in(words);
  mentions.erase(mentions.begin());
  std::erase_if(mentions, std::not_fn(is_run));
  return mentions;
}

}  // namespace

void check_command(std::string_view command, TaskContext& context) {
  const Configuration& conf = context.conf();
  const std::vector<std::string> words = command_words(command);
  const Command resolved = resolve_command(words, context);
  const ScriptHead script(resolved.program, words[0], source_of(words[0], conf));
  if (const Fault fault = script.why_unstartable()) fail("{}", *fault);
  if (const Fault fault = interpreter_fault(script, words[0], resolved, conf)) fail("{}", *fault);
  if (resolved.program.starts_with(resolved.folder) || !is_bare_name(words[0])) {
    script.check_as_program(conf);
  }
  // Among the resolved words, one that leads out of the task's folder has been made absolute.
  for (const Mention& mention : further_things_run(resolved.arguments)) {
    check_mention(mention, resolved, conf);
  }
}

std::string missing_file_advice(std::string_view command, TaskContext& context) {
  const std::string log = context.log.text();
  const Command resolved = resolve_command(command_words(command), context);
  for (const Mention& mention : further_things_run(resolved.arguments)) {
    const bool is_named = std::ranges::any_of(split(end_of_log(log), '\n'), [&](const auto& line) {
      return line.find(mention.word) != std::string::npos &&
             (line.find("No such file") != std::string::npos || line.ends_with("not found"));
    });
    if (const Fault fault = is_named ? absence_fault(mention, resolved, context.conf()) : Fault()) {
      return formatted("\n  It seems that {}", *fault);
    }
  }
  return "";
}

void check_shipped_scripts(std::string_view command, std::span<const SideFile> files,
                           const Configuration& settings) {
  Configuration conf = settings;
  describe_side_files(files, conf);
  const ShippedNames shipped(conf);
  std::vector<Mention> mentions = mentions_in(command_words(command));
  mentions.at(0).role = WordRole::kProgram;
  for (const Mention& mention : mentions) {
    const std::string& name = mention.word;
    if (!is_run(mention) || name.starts_with('/')) continue;
    const ShippedNames::Entry* holder = shipped.holder_of(name);
    if (holder == nullptr) {
      // A node's PATH may have a program, or a script for bash.
      if (mention.is_needed && (!is_bare_name(name) || mention.role == WordRole::kScript)) {
        fail_check(conf, describe_missing_script(name, "", conf));
      }
    } else if (holder->source.is_local() && !holder->is_archive) {
      const ScriptHead script(source_of(name, conf), name, source_of(name, conf));
      const bool is_started = mention.role == WordRole::kProgram && mention.is_needed;
      if (const Fault fault = is_started ? script.why_unstartable() : Fault()) {
        fail_check(conf, *fault);
      }
      check_content(script, mention.role, conf);
    }
  }
}

}  // namespace quern
