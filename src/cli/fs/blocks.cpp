#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/system.hpp"
#include "cli/fs/commands.hpp"
#include "cli/fs/trash.hpp"
#include "config/keys/cluster.hpp"
#include "fs/webhdfs/webhdfs_file_system.hpp"

namespace quern::cli::fs {
namespace {

/// Calls `count_left` each second until that gives 0. The wait ends with an error once the count
/// has not changed for `quern.hdfs.wait.seconds`, as when a cluster has too few DataNodes.
void await_cluster(Shell& shell, const Item& file, const std::function<std::size_t()>& count_left) {
  const double patience = keys::kPatienceSeconds.get(shell.conf());
  double changed_at = steady_seconds();
  for (std::size_t left = 0, before = 0; (left = count_left()) != 0; before = left) {
    if (left != before) changed_at = steady_seconds();
    if (steady_seconds() - changed_at > patience) {
      file.refuse(
          formatted("HDFS has got no further in {}, but will keep trying; {} sets how long to wait",
                    human_duration(patience), keys::kPatienceSeconds.name));
    }
    shell.flush();
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

FileStatus present_status(Item file) {
  file.status = file.file_system->status(file.path);
  file.require_file();
  return *file.status;
}

void await_replicas(Shell& shell, const Item& file, std::size_t replicas) {
  constexpr int kSecondsPerDot = 10;
  int seconds = 0;
  bool has_warned = false;
  await_cluster(shell, file, [&] {
    std::size_t left = 0;
    for (const BlockLocation& block : file.file_system->block_locations(present_status(file))) {
      const std::size_t count = block.hosts.size();
      left += std::max(count, replicas) - std::min(count, replicas);
      if (count > replicas && !std::exchange(has_warned, true)) {
        shell.print_line(
            "\nWARNING: the waiting time may be long for DECREASING the number of replications.");
      }
    }
    if (left != 0 && seconds++ % kSecondsPerDot == 0) shell.print_text(".");
    return left;
  });
}

/// The first operand. If it is no number, Hadoop's shell prints two messages, and so does this.
template <class Number>
Number leading_number(Shell& shell, const Arguments& arguments, std::string_view complaint) {
  const std::string& word = arguments.operands().front();
  if (const auto number = parse_number<Number>(word)) return *number;
  shell.complain(complaint);
  fail_usage("For input string: \"{}\"", word);
}

}  // namespace

void run_setrep(Shell& shell, const Arguments& arguments) {
  const auto replicas = leading_number<std::int16_t>(
      shell, arguments, "Illegal replication, a positive integer expected");
  if (replicas < 1) fail_usage("replication must be >= 1");
  std::vector<Item> awaited;
  shell.for_each_existing(arguments.operands().subspan(1), true, [&](const Item& item) {
    if (item.is_folder() || item.is_checksum()) return;
    item.file_system->set_replication(item.path, replicas);
    shell.print_line(formatted("Replication {} set: {}", replicas, item.shown));
    if (arguments.has("w")) awaited.push_back(item);
  });
  for (const Item& file : awaited) {
    shell.print_text(formatted("Waiting for {} ...", file.shown));
    try {
      if (is_on_hdfs(file.path) && !file.file_system->local_path(file.path)) {
        await_replicas(shell, file, static_cast<std::size_t>(replicas));
      }
    } catch (const Error&) {
      shell.print_line("");
      throw;
    }
    shell.print_line(" done");
  }
}

void run_truncate(Shell& shell, const Arguments& arguments) {
  const auto signed_length = leading_number<std::int64_t>(
      shell, arguments, "Illegal length, a non-negative integer expected");
  if (signed_length < 0) fail_usage("length must be >= 0");
  const auto length = static_cast<std::uint64_t>(signed_length);
  const auto report = [&](const Item& file) {
    shell.print_line(formatted("Truncated {} to length: {}", file.shown, length));
  };
  std::vector<Item> awaited;
  shell.for_each_existing(arguments.operands().subspan(1), false, [&](const Item& file) {
    file.require_file();
    file.require_not_special();
    if (length > file.status->length) {
      fail_usage("Cannot truncate to a larger file size. Current size: {}, truncate size: {}.",
                 file.status->length, length);
    }
    if (may_mean_hdfs(shell.conf(), file)) {
      file.refuse(formatted(
          "Is a local path, since no cluster is configured. To truncate it, write file://{}",
          file.path.path()));
    }
    if (file.file_system->truncate(file.path, length)) return report(file);
    if (arguments.has("w")) return awaited.push_back(file);
    shell.print_line(
        formatted("Truncating {} to length: {}. Wait for block recovery to complete before further "
                  "updating this file.",
                  file.shown, length));
  });
  for (const Item& file : awaited) {
    shell.print_line(formatted("Waiting for {} ...", file.shown));
    await_cluster(shell, file, [&] { return present_status(file).length == length ? 0U : 1U; });
    report(file);
  }
}

void run_checksum(Shell& shell, const Arguments& arguments) {
  shell.for_each_existing(arguments.operands(), false, [&](const Item& file) {
    file.require_file();
    const std::optional<FileChecksum> sum = file.file_system->checksum(file.path);
    shell.print_line(
        formatted("{}\t{}{}", file.shown, sum ? sum->algorithm + '\t' + sum->hex_digits : "NONE",
                  arguments.has("v") ? formatted("\tBlockSize={}", file.status->block_size) : ""));
  });
}

}  // namespace quern::cli::fs
