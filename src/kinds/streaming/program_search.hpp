#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/process.hpp"
#include "task/task_context.hpp"

namespace quern {

/// Whether a program of this name is looked for on the PATH. Only for a command's first word does
/// the task's folder come before that.
inline bool is_bare_name(std::string_view name) { return name.find('/') == std::string_view::npos; }

/// A file's name as seen from the command's folder.
std::string in_task_folder(const std::string& name, const Command& command);

/// The PATH that a command has, and a program on it as seen from the command's folder.
std::string command_path(const Command& command);
std::optional<std::string> find_on_command_path(std::string_view name, const Command& command);

/// Says that there is no such program, with the likely cause and its fix.
std::string describe_missing_program(const std::string& name, const Command& command,
                                     const Configuration& conf);

/// How to start these words in the attempt's folder. The program is looked for there, then in a
/// local job's launch folder, then on the PATH.
Command resolve_command(std::vector<std::string> words, TaskContext& context);

}  // namespace quern
