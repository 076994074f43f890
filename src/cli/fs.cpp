#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/fs/commands.hpp"
#include "cli/subcommands.hpp"
#include "config/options.hpp"

namespace quern::cli {
namespace fs {
namespace {

/// What Hadoop's shell exits with for a wrong command line.
constexpr int kWrongUsage = 255;

struct Command {
  std::string_view name;
  void (*run)(Shell&, const Arguments&);
  Syntax syntax;
  std::string_view usage;
  std::string_view summary;
};

// Quern always verifies what it reads and copies on one thread through a draft, so -ignoreCrc, -d,
// -l, -t and -q are accepted and change nothing. Nor does -appendToFile -n, which asks for a new
// block, or -find -L and -H, since links are always followed.
constexpr Syntax kPutSyntax{"f p l d t= q="};
constexpr Syntax kGetSyntax{"f p ignoreCrc t= q=", 1, kAnyNumber, "crc"};
constexpr std::string_view kPutUsage = "[-f] [-p] <localsrc> ... <dst>";
constexpr std::string_view kGetUsage = "[-f] [-p] <src> ... <localdst>";

constexpr std::array<Command, 34> kCommands{{
    {"appendToFile",
     run_append_to_file,
     {"n", 0},
     "[-n] <localsrc> ... <dst>",
     "Add local files, or standard input for -, to the end of a file, which is made if need be."},
    {"cat", run_cat, {"ignoreCrc"}, "<src> ...", "Print files as they are stored."},
    {"checksum",
     run_checksum,
     {"v"},
     "[-v] <src> ...",
     "Print HDFS's checksum of each file. -v adds its block size."},
    {"chgrp", run_chgrp, {"R", 2}, "[-R] GROUP PATH...", "Change the group."},
    {"chmod",
     run_chmod,
     {"R *", 2},
     "[-R] <MODE[,MODE]... | OCTALMODE> PATH...",
     "Change permissions, as in 640 or u+x,go-w."},
    {"chown",
     run_chown,
     {"R", 2},
     "[-R] [OWNER][:[GROUP]] PATH...",
     "Change the owner, the group or both."},
    {"copyFromLocal", run_put, kPutSyntax, kPutUsage, "The same as -put."},
    {"copyToLocal", run_get, kGetSyntax, kGetUsage, "The same as -get."},
    {"count",
     run_count,
     {"q h v u", 1, kAnyNumber, "t x e s"},
     "[-q] [-h] [-v] [-u] <path> ...",
     "Count folders, files and bytes. -q adds quotas, -u shows only those, -v adds a header."},
    {"cp",
     run_cp,
     {"f d t= q= p pt po pp pto ptp pop ptop", 2, kAnyNumber, "pa px pax ptopa ptopx ptopax"},
     "[-f] [-p | -p[top]] <src> ... <dst>",
     "Copy. -f overwrites; -p keeps times, owner and permissions."},
    {"df",
     run_df,
     {"h", 0},
     "[-h] [<path> ...]",
     "Show the size of a file system, and how much is used and free."},
    {"du",
     run_du,
     {"s h v", 0, kAnyNumber, "x"},
     "[-s] [-h] [-v] <path> ...",
     "Show sizes, without replicas and with them. -s sums each path."},
    {"expunge",
     run_expunge,
     {"immediate fs=", 0, 0},
     "[-immediate] [-fs <path>]",
     "Remove the trash's checkpoints that are older than fs.trash.interval, and make a new one. "
     "-immediate empties the trash."},
    {"find",
     run_find,
     {"L H *"},
     "<path> ... <expression> ...",
     "Print the paths below these that pass the tests -name PATTERN and -iname PATTERN. -print0 "
     "ends each with a NUL."},
    {"get", run_get, kGetSyntax, kGetUsage, "Copy to this machine."},
    {"getfacl", run_getfacl, {"R", 0}, "[-R] <path>", "Show access control lists."},
    {"getmerge",
     run_getmerge,
     {"nl skip-empty-file", 2},
     "[-nl] [-skip-empty-file] <src> <localdst>",
     "Join files into one local file. -nl ends each with a newline."},
    {"head", run_head, {"", 1, 1}, "<file>", "Print the first kilobyte."},
    {"ls",
     run_ls,
     {"C d h q R t S r u", 0, kAnyNumber, "e"},
     "[-C] [-d] [-h] [-q] [-R] [-t] [-S] [-r] [-u] [<path> ...]",
     "List. -C: paths only; -d: a folder itself; -R: all below; -t, -S: by time or size; -r: "
     "reversed; -u: access times; -h: rounded sizes; -q: ? for control characters."},
    {"mkdir", run_mkdir, {"p"}, "[-p] <path> ...", "Make folders; with -p, those above too."},
    {"moveFromLocal", run_move_from_local, {"f p l d"}, kPutUsage, "-put, then remove the source."},
    {"mv", run_mv, {"", 2}, "<src> ... <dst>", "Rename, within one file system."},
    {"put", run_put, kPutSyntax, kPutUsage,
     "Copy from this machine, or from standard input for -."},
    {"rm",
     run_rm,
     {"f r R skipTrash safely"},
     "[-f] [-r|-R] [-skipTrash] [-safely] <src> ...",
     "Remove, or move to the trash where that is on or the path is local by default. -f: a missing "
     "path is fine; -r: folders too; -safely: ask before removing many files."},
    {"rmdir",
     run_rmdir,
     {"-ignore-fail-on-non-empty"},
     "[--ignore-fail-on-non-empty] <dir> ...",
     "Remove empty folders."},
    {"setfacl",
     run_setfacl,
     {"R b k m x -set", 0},
     "[-R] {-b | -k | {-m|-x|--set} <acl_spec>} <path>",
     "Change an access control list in HDFS. -m adds entries such as user:ann:r-x, -x removes "
     "some, --set replaces all; -b removes all, -k the default ones."},
    {"setrep",
     run_setrep,
     {"R w", 2},
     "[-R] [-w] <rep> <path> ...",
     "Set the number of replicas of each file below the paths. -w waits for them."},
    {"stat",
     run_stat,
     {"R"},
     "[format] <path> ...",
     "Print facts: %n name, %b bytes, %F type, %a %A mode, %u %g owner, %o %r blocks, %x %y "
     "times."},
    {"tail",
     run_tail,
     {"f s=", 1, 1},
     "[-f] [-s <sleep interval>] <file>",
     "Print the last kilobyte; with -f, also what is added."},
    {"test",
     run_test,
     {"d e f s w r z", 1, 1},
     "-[defswrz] <path>",
     "Exit 0 if it is a folder, exists, is a file, has bytes, is writable, readable, or empty."},
    {"text",
     run_text,
     {"ignoreCrc"},
     "<src> ...",
     "Print compressed files and sequence files as text."},
    {"touch",
     run_touch,
     {"a m c t="},
     "[-a] [-m] [-t yyyyMMdd:HHmmss] [-c] <path> ...",
     "Set the access and modification times, or with -a or -m only one. Missing files are made, "
     "unless -c is given."},
    {"touchz", run_touchz, {""}, "<path> ...", "Make empty files."},
    {"truncate",
     run_truncate,
     {"w", 2},
     "[-w] <length> <path> ...",
     "Shorten files. -w waits until HDFS has finished."},
}};

struct OldCommand {
  std::string_view name;
  std::string_view command;
  std::string_view flag;
  std::string_view advised;
};

constexpr std::array<OldCommand, 3> kOldCommands{
    {{"dus", "du", "-s", "du -s"}, {"lsr", "ls", "-R", "ls -R"}, {"rmr", "rm", "-r", "-rm -r"}}};

constexpr std::array<std::string_view, 7> kUnsupportedCommands{
    "concat",      "createSnapshot", "deleteSnapshot", "getfattr",
    "moveToLocal", "renameSnapshot", "setfattr"};

const Command* command_named(std::string_view name) {
  const auto* found = std::ranges::find(kCommands, name, &Command::name);
  return found == kCommands.end() ? nullptr : found;
}

std::string help_for(Words names) {
  std::string text = "Usage: quern fs [-D KEY=VALUE] [-conf FILE] [-fs URI] COMMAND\n\n";
  if (names.empty())
    text += "Hadoop's file shell, for local files, HDFS and S3. Paths may be patterns.\n\n";
  for (const std::string& name : names) {
    if (command_named(name) == nullptr) fail_usage("`{}': Unknown command", name);
  }
  for (const Command& command : kCommands) {
    if (!names.empty() && std::ranges::find(names, command.name) == names.end()) continue;
    text += formatted("  -{} {}\n      {}\n", command.name, command.usage, command.summary);
  }
  if (!names.empty()) return text;
  return text +
         "\nExamples:\n  quern fs -put access.log hdfs:///logs/\n  quern fs -ls -h hdfs:///logs\n"
         "  quern fs -text 'hdfs:///out/part-*'\n";
}

[[noreturn]] void refuse_command(const std::string& word) {
  const std::string_view name = std::string_view(word).substr(word.starts_with('-') ? 1 : 0);
  if (std::ranges::find(kUnsupportedCommands, name) != kUnsupportedCommands.end()) {
    fail_usage("Quern does not support this command");
  }
  if (command_named(word) != nullptr) {
    fail_usage("Unknown command\nDid you mean -{}?  This command begins with a dash.", word);
  }
  fail_usage("Unknown command");
}

/// Applies the generic options, which come first, and returns the words after them.
Words after_generic_options(Words words, Configuration& conf) {
  constexpr std::array<std::string_view, 4> kGeneric{"-D", "-conf", "-fs", "-jt"};
  std::size_t count = 0;
  while (count < words.size()) {
    const bool takes_next = std::ranges::find(kGeneric, words[count]) != kGeneric.end();
    if (!takes_next && !words[count].starts_with("-D")) break;
    count = std::min(count + (takes_next ? 2 : 1), words.size());
  }
  parse_options(words.first(count), generic_options(conf), UnknownOptions::kRefuse);
  return words.subspan(count);
}

int run_command(const Configuration& conf, Words words) {
  const std::string name = words.front().starts_with('-') ? words.front().substr(1) : "";
  std::vector<std::string> rest(words.begin() + 1, words.end());
  const auto* old = std::ranges::find(kOldCommands, name, &OldCommand::name);
  const Command* command = command_named(old != kOldCommands.end() ? old->command : name);
  try {
    if (name == "help" || name == "-help" || name == "h" || name == "usage") {
      print(help_for(rest));
      return 0;
    }
    if (command == nullptr) refuse_command(words.front());
    Shell shell(name, conf);
    if (old != kOldCommands.end()) {
      shell.complain(formatted("DEPRECATED: Please use '{}' instead.", old->advised));
      rest.emplace(rest.begin(), old->flag);
    }
    try {
      shell.attempt([&] { command->run(shell, Arguments(rest, command->syntax)); });
    } catch (const EndlessWalk& error) {
      shell.complain(error.what());
      return 1;
    } catch (const UsageError&) {
      shell.flush();
      throw;
    }
    shell.flush();
    return shell.failures() == 0 ? 0 : 1;
  } catch (const UsageError& error) {
    for (const std::string& line : split(formatted("{}: {}", words.front(), error.what()), '\n')) {
      print_to_stderr(line);
    }
    print_to_stderr(command == nullptr ? "'quern fs -help' lists the commands."
                                       : formatted("Usage: hadoop fs [generic options] -{} {}",
                                                   command->name, command->usage));
    return kWrongUsage;
  }
}

}  // namespace
}  // namespace fs

int run_fs(Words words) {
  Configuration conf = Configuration::from_site_files();
  words = fs::after_generic_options(words, conf);
  if (!words.empty()) return fs::run_command(conf, words);
  for (const std::string& line : split(fs::help_for({}), '\n')) fs::print_to_stderr(line);
  return fs::kWrongUsage;
}

}  // namespace quern::cli
