#pragma once

#include <span>
#include <string>
#include <vector>

namespace quern {

/// What one command, with no shell operators in it, would run, as far as its words can tell.
struct Invocation {
  enum class Operand {
    kNone,
    kScript,  ///< `python3 -u map.py`
    kCode,    ///< `sh -c 'cat | sort'`
    kModule,  ///< `python3 -m map`
  };

  /// The place of the program, after such wrappers as `env A=1` and `timeout 60`. It is the number
  /// of words if there is none.
  std::size_t program = 0;
  /// If the program is an interpreter: what it is told to run, and by which word.
  Operand kind = Operand::kNone;
  std::size_t operand = 0;
  /// False after an option that is unknown, or that changes the folder or the environment.
  bool is_certain = true;
  bool sets_path = false;  ///< Whether a PATH is assigned before the program.
};

Invocation read_invocation(std::span<const std::string> words);

/// The name of a program without its folder and version: "python" for /usr/bin/python3.11.
std::string program_family(const std::string& path);

bool is_shell(const std::string& path);
/// Whether read_invocation looks past this program, as it does past `env` and `timeout`.
bool is_wrapper(const std::string& path);

}  // namespace quern
