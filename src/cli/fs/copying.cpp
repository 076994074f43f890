#include <algorithm>

#include "base/error.hpp"
#include "cli/fs/commands.hpp"
#include "cli/fs/copier.hpp"
#include "cli/fs/trash.hpp"

namespace quern::cli::fs {
namespace {

/// The operands but the destination, which a lone operand leaves to be the working folder.
std::span<const std::string> sources_of(const Arguments& arguments) {
  return arguments.operands().first(std::max<std::size_t>(arguments.operands().size(), 2) - 1);
}

std::string destination_of(const Arguments& arguments) {
  return arguments.operands().size() < 2 ? "." : arguments.operands().back();
}

Item remote_destination(Shell& shell, const Arguments& arguments) {
  const Item written{.shown = destination_of(arguments)};
  std::vector<Item> matches = Item::matching(shell.file_systems(), written.shown);
  if (matches.empty()) written.require_exists();
  if (matches.size() > 1) written.refuse("Too many matches");
  return std::move(matches.front());
}

Overwrite remote_overwrite(const Shell& shell, const Arguments& arguments,
                           const Item& destination) {
  if (!arguments.has("f")) return Overwrite::kNo;
  return may_mean_hdfs(shell.conf(), destination) ? Overwrite::kKeepingOriginal : Overwrite::kYes;
}

bool share_file_system(const Item& one, const Item& other) {
  const auto host = [](const Path& path) {
    return path.authority().substr(0, path.authority().rfind(':'));
  };
  return one.path.scheme() == other.path.scheme() && host(one.path) == host(other.path);
}

void check_destination(const Item& destination, std::size_t sources, Overwrite overwrite) {
  if (sources > 1) {
    destination.require_exists();
    if (!destination.is_folder()) destination.refuse("Is not a directory");
  } else if (!destination.status) {
    destination.require_parent();
  } else if (!destination.is_folder() && overwrite == Overwrite::kNo) {
    destination.refuse("File exists");
  }
}

/// Attempts `action` on each source and the name that it is to get.
void for_each_target(Shell& shell, const std::vector<Item>& sources, const Item& destination,
                     Overwrite overwrite,
                     const std::function<void(const Item&, const Item&)>& action) {
  check_destination(destination, sources.size(), overwrite);
  for (const Item& source : sources) {
    shell.attempt([&] {
      source.require_exists();
      const Item target =
          destination.is_folder() ? destination.child(source.path.name()) : destination;
      if (source.is_folder() && share_file_system(source, target)) {
        if (source.path.path() == target.path.path()) {
          fail("`{}' to `{}': are identical", source.shown, target.path.uri());
        }
        if (is_within(target.path, source.path)) {
          fail("`{}' to `{}': is a subdirectory of itself", source.shown, target.shown);
        }
      }
      action(source, target);
    });
  }
}

void copy_all(Shell& shell, const Arguments& arguments, const std::vector<Item>& sources,
              const Item& destination, Overwrite overwrite) {
  Copier copier(shell, arguments, overwrite);
  for_each_target(shell, sources, destination, overwrite,
                  [&](const Item& source, const Item& target) { copier.copy(source, target); });
}

/// The files that -getmerge joins.
std::vector<Item> files_to_merge(Shell& shell, const Arguments& arguments, const Item& target) {
  std::vector<Item> files;
  const auto add = [&](const Item& item) {
    if (item.is_folder() || item.is_by_product()) return;
    item.require_exists();
    if (!item.is_named) item.require_not_special();
    // The result of an earlier merge into the same folder would double the data.
    if (!item.is_named && target.status && target.status->is_same_file_as(*item.status)) {
      item.refuse("Is also the destination");
    }
    files.push_back(item);
  };
  for (const Item& source : shell.expand_to_data(sources_of(arguments))) {
    shell.attempt([&] {
      for (const Item& item : source.is_folder() ? source.entries() : std::vector{source})
        add(item);
    });
  }
  return files;
}

std::vector<Item> local_sources(Shell& shell, const Arguments& arguments) {
  std::vector<Item> sources;
  for (const std::string& word : sources_of(arguments)) {
    shell.attempt([&] {
      sources.push_back(shell.local(word));
      // Hadoop takes this path for a URI, so scripts written for it spell a space %20.
      if (!sources.back().status) sources.back() = shell.local(uri_unescaped(word));
    });
  }
  return sources;
}

/// All are checked first, so that a wrong name leaves the target as it was.
std::vector<Item> files_to_append(Shell& shell, const Arguments& arguments, const Item& target) {
  if (std::ranges::count(sources_of(arguments), "-") > 0) {
    if (sources_of(arguments).size() == 1) return {};
    fail("stdin (-) must be the sole input argument when present");
  }
  std::vector<Item> files = local_sources(shell, arguments);
  for (const Item& file : files) {
    file.require_file();
    if (!file.file_system->allows(file.path, Access::kRead)) file.refuse("Permission denied");
    if (target.status && target.status->is_same_file_as(*file.status)) {
      file.refuse("Is also the destination");
    }
  }
  return files;
}

void tell_length_before(const Item& target) {
  print_to_stderr(
      formatted("`{0}' may hold a part of the new bytes. Its length was {1}, to which "
                "`quern fs -truncate {1} {2}' cuts it back.",
                target.shown, target.status->length, shell_quoted(target.path.uri())));
}

/// Others may append meanwhile, so a failure is not undone; the user is told how to undo it.
void append_to_existing(const Item& target, const Fill& fill) {
  target.require_file();
  target.require_not_special();
  const std::unique_ptr<ByteSink> sink = target.file_system->append(target.path);
  try {
    fill(*sink);
    sink->close();
  } catch (const SystemError& error) {
    // EBUSY means that HDFS never opened the file, which it reports only once bytes are sent.
    if (error.code() != EBUSY) tell_length_before(target);
    throw;
  } catch (const Error&) {
    tell_length_before(target);
    throw;
  }
}

/// The widest permissions for a file that holds the bytes of all these.
unsigned allowed_by_all(Shell& shell, const std::vector<Item>& files, const Item& target) {
  CopyPermissions permissions(shell.file_systems());
  unsigned allowed = kAnyPermissions;
  for (const Item& file : files) {
    allowed &=
        permissions.allowed_by_mode(file, target) & permissions.allowed_by_folders(file, target);
  }
  return allowed;
}

}  // namespace

void run_put(Shell& shell, const Arguments& arguments) {
  const Item destination = remote_destination(shell, arguments);
  const Overwrite overwrite = remote_overwrite(shell, arguments, destination);
  if (sources_of(arguments).size() > 1 || arguments.operands().front() != "-") {
    return copy_all(shell, arguments, local_sources(shell, arguments), destination, overwrite);
  }
  const Item target = destination.is_folder() ? destination.child("-") : destination;
  if (!destination.status) target.file_system->make_synced_folders(target.path.parent());
  Transfer transfer;
  write_whole(target, overwrite, kAnyPermissions,
              [&](ByteSink& sink) { transfer.copy_standard_input(sink); });
}

void run_move_from_local(Shell& shell, const Arguments& arguments) {
  const Item destination = remote_destination(shell, arguments);
  const Overwrite overwrite = remote_overwrite(shell, arguments, destination);
  Copier copier(shell, arguments, overwrite);
  for_each_target(shell, local_sources(shell, arguments), destination, overwrite,
                  [&](const Item& source, const Item& target) { copier.move(source, target); });
}

void run_append_to_file(Shell& shell, const Arguments& arguments) {
  if (arguments.operands().size() < 2) fail("missing destination argument");
  const Item target = remote_destination(shell, arguments);
  const std::vector<Item> files = files_to_append(shell, arguments, target);
  if (shell.failures() > 0) return;
  Transfer transfer;
  const Fill fill = [&](ByteSink& sink) {
    if (files.empty()) transfer.copy_standard_input(sink);
    for (const Item& file : files) transfer.copy_file(file, sink);
  };
  if (target.status) return append_to_existing(target, fill);
  target.file_system->make_synced_folders(target.path.parent());
  write_whole(target, Overwrite::kNo, allowed_by_all(shell, files, target), fill);
}

void run_get(Shell& shell, const Arguments& arguments) {
  const Item destination = shell.local(destination_of(arguments));
  copy_all(shell, arguments, shell.expand_to_data(sources_of(arguments)), destination,
           arguments.has("f") ? Overwrite::kYes : Overwrite::kNo);
}

void run_cp(Shell& shell, const Arguments& arguments) {
  const Item destination = remote_destination(shell, arguments);
  copy_all(shell, arguments, shell.expand_to_data(sources_of(arguments)), destination,
           remote_overwrite(shell, arguments, destination));
}

void run_mv(Shell& shell, const Arguments& arguments) {
  const Item destination = remote_destination(shell, arguments);
  const auto rename = [&](const Item& source, const Item& target) {
    if (!share_file_system(source, target)) source.refuse("Does not match target filesystem");
    FileSystem& file_system = *source.file_system;
    try {
      if (target.status || !file_system.rename(source.path, target.path))
        target.refuse("File exists");
    } catch (const SystemError& error) {
      if (error.code() != EXDEV) throw;
      return Copier(shell, arguments, Overwrite::kNo).move(source, target);
    }
    file_system.sync_folder(target.path.parent());
    if (source.path.parent() != target.path.parent()) file_system.sync_folder(source.path.parent());
  };
  for_each_target(shell, shell.expand(sources_of(arguments)), destination, Overwrite::kNo, rename);
}

void run_getmerge(Shell& shell, const Arguments& arguments) {
  const Item target = shell.local(destination_of(arguments));
  if (target.is_folder()) target.refuse("Is a directory");
  const std::vector<Item> files = files_to_merge(shell, arguments, target);
  if (shell.failures() > 0) return;
  target.file_system->make_synced_folders(target.path.parent());
  Transfer transfer;
  write_whole(target, Overwrite::kYes, allowed_by_all(shell, files, target), [&](ByteSink& sink) {
    for (const Item& file : files) {
      const bool is_empty = transfer.copy_file(file, sink) == 0;
      if (arguments.has("nl") && !(is_empty && arguments.has("skip-empty-file"))) sink.write("\n");
    }
  });
}

}  // namespace quern::cli::fs
