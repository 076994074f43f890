#include <algorithm>
#include <array>
#include <cstdio>
#include <limits>

#include "base/error.hpp"
#include "base/system.hpp"
#include "cli/fs/commands.hpp"
#include "cli/fs/trash.hpp"
#include "config/keys/hadoop_command.hpp"

namespace quern::cli::fs {
namespace {

constexpr const char* kCheckpointPattern = "%y%m%d%H%M%S";

void log_as_trash(std::string_view message) {
  const std::int64_t now = epoch_milliseconds();
  print_to_stderr(formatted("{},{:03} INFO fs.TrashPolicyDefault: {}",
                            local_time(now, "%Y-%m-%d %H:%M:%S"), now % 1000, message));
}

/// Gives the trash's `Current` folder the time as its name, from which its age is then known.
void make_checkpoint(FileSystem& file_system, const Path& trash) {
  if (!file_system.status(trash / "Current")) return;
  const std::string name = local_time(epoch_milliseconds(), kCheckpointPattern);
  Path checkpoint = trash / name;
  for (int number = 1; !file_system.rename(trash / "Current", checkpoint); ++number) {
    checkpoint = trash / formatted("{}-{}", name, number);
  }
  log_as_trash("Created trash checkpoint: " + checkpoint.path());
}

void remove_checkpoints(FileSystem& file_system, const Path& trash, double before_ms) {
  for (const FileStatus& entry : file_system.entries(trash)) {
    const std::string name = entry.path.name();
    const std::string digits = name.substr(0, name.find('-'));
    const auto time = parse_local_time(digits, kCheckpointPattern);
    // A local trash may also hold what a desktop has put there.
    if (!time || !entry.is_folder || local_time(*time, kCheckpointPattern) != digits) continue;
    if (static_cast<double>(*time) < before_ms && file_system.remove(entry.path)) {
      log_as_trash("Deleted trash checkpoint: " + entry.path.path());
    }
  }
}

/// Returns false if the trash is off, or the item is in it already.
bool trash_as_hadoop_does(const Shell& shell, const Item& item) {
  if (keys::kTrashMinutes.get(shell.conf()) <= 0 && item.file_system->trash_minutes() <= 0)
    return false;
  const std::optional<Path> target = move_to_trash(item);
  if (!target) return false;
  log_as_trash(formatted("Moved: '{}' to trash at: {}", item.path.uri(), target->uri()));
  return true;
}

bool user_agrees(const Shell& shell, const Item& item) {
  const std::int64_t limit = keys::kSafeDeleteLimit.get(shell.conf());
  const std::uint64_t files = item.file_system->summarise(*item.status).files;
  if (limit <= 0 || files <= static_cast<std::uint64_t>(limit)) return true;
  print_to_stderr(formatted("Proceed deleting {} files? (Y or N)", files));
  std::array<char, 64> line{};
  const char* read = std::fgets(line.data(), line.size(), stdin);
  const std::string answer = lowercase(trimmed(read != nullptr ? read : ""));
  if (answer == "y" || answer == "yes") return true;
  print_to_stderr("Delete aborted at user request.");
  return false;
}

void remove_item(Shell& shell, const Arguments& arguments, const Item& item) {
  if (item.link_error == 0) {
    if (!item.status && arguments.has("f")) return;
    item.require_exists();
    if (!arguments.has("r") && !arguments.has("R")) item.require_file();
  }
  if (item.path.is_root()) item.refuse("Refusing to remove the root directory");
  try {
    if (!arguments.has("skipTrash") && trash_as_hadoop_does(shell, item)) return;
  } catch (const Error& error) {
    fail("{}. Consider using -skipTrash option", error.what());
  }
  if (arguments.has("safely") && item.status && !user_agrees(shell, item)) return;
  // Even with -skipTrash: the script may mean a copy on HDFS, and this is then the local original.
  if (may_mean_hdfs(shell.conf(), item) && keep_local_original(item)) return;
  if (item.file_system->remove(item.path)) return shell.print_line("Deleted " + item.shown);
  if (!arguments.has("f")) item.refuse("No such file or directory");
}

}  // namespace

void run_rm(Shell& shell, const Arguments& arguments) {
  std::vector<Item> items;
  for (const std::string& pattern : arguments.operands()) {
    shell.attempt([&] {
      const std::vector<Item> matches = Item::matching(shell.file_systems(), pattern);
      if (matches.empty()) items.push_back({.shown = pattern});
      items.insert(items.end(), matches.begin(), matches.end());
    });
  }
  for (const Item& item : items) shell.attempt([&] { remove_item(shell, arguments, item); });
}

void run_expunge(Shell& shell, const Arguments& arguments) {
  const std::string root = arguments.has("fs") ? arguments.flags().at("fs") : "/";
  const Item place = shell.literal(root);
  if (may_mean_hdfs(shell.conf(), place)) {
    return shell.complain(
        "No cluster is configured, so the trash may hold local originals, and is left as it is. "
        "To expunge it, give -fs file:///");
  }
  FileSystem& file_system = *place.file_system;
  const Path home(place.path.scheme(), place.path.authority(), file_system.working_folder());
  const Path trash = file_system.trash_for(home / ".Trash");
  if (!file_system.status(trash)) return;
  if (arguments.has("immediate")) {
    make_checkpoint(file_system, trash);
    return remove_checkpoints(file_system, trash, std::numeric_limits<double>::infinity());
  }
  // Hadoop reads only the client's interval, and so empties a trash that the NameNode would keep.
  const std::optional<double> minutes = keys::kTrashMinutes.find(shell.conf());
  const double kept_ms =
      60'000 * std::max(minutes ? *minutes : static_cast<double>(file_system.trash_minutes()), 0.0);
  remove_checkpoints(file_system, trash, static_cast<double>(epoch_milliseconds()) - kept_ms);
  make_checkpoint(file_system, trash);
}

void run_rmdir(Shell& shell, const Arguments& arguments) {
  shell.for_each_existing(arguments.operands(), false, [&](const Item& item) {
    if (!item.is_folder()) item.refuse("Is not a directory");
    if (item.path.is_root()) item.refuse("Refusing to remove the root directory");
    if (!item.file_system->remove_if_empty(item.path) &&
        !arguments.has("-ignore-fail-on-non-empty")) {
      item.refuse("Directory is not empty");
    }
  });
}

}  // namespace quern::cli::fs
