#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_set>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/thread_pool.hpp"
#include "commit/committer.hpp"
#include "commit/s3_work_folders.hpp"
#include "fs/s3/s3_file_system.hpp"

namespace quern {
namespace {

/// A server removes all attempts' folders in one call if they share a parent. On a local disk that
/// parent would only cost time, so there they lie in the work folder and share a prefix.
constexpr std::string_view kAttemptsFolder = "_temporary";
constexpr std::string_view kLocalPrefix = "_temporary_quern_";
/// Calls wait for a server, and removing a local folder can wait for the disk to discard its block.
constexpr int kCallsAtOnce = 16;

Path temporary_path(const Path& work_folder, std::string_view name) {
  return work_folder.is_local() ? work_folder / formatted("{}{}", kLocalPrefix, name)
                                : work_folder / kAttemptsFolder / name;
}

std::vector<std::string> child_names(FileSystem& file_system, const Path& folder) {
  if (folder.is_local()) return names_in(folder.path());
  std::vector<std::string> names;
  for (const FileStatus& child : file_system.entries(folder)) names.push_back(child.path.name());
  return names;
}

/// The folders of attempts and the scratch folder that exist, named as temporary_path takes them.
std::vector<std::string> temporary_names(FileSystem& file_system, const Path& work_folder) {
  if (!work_folder.is_local()) {
    if (!file_system.status(work_folder / kAttemptsFolder)) return {};
    return child_names(file_system, work_folder / kAttemptsFolder);
  }
  std::vector<std::string> names = names_in(work_folder.path());
  std::erase_if(names, [](const std::string& name) { return !name.starts_with(kLocalPrefix); });
  for (std::string& name : names) name.erase(0, kLocalPrefix.size());
  return names;
}

struct Move {
  Path from;
  Path to;
  bool is_done = false;
};

/// A few local calls take less time than starting a thread for them.
int calls_at_once(std::span<const Move> moves) {
  constexpr std::size_t kFewMoves = 16;
  return !moves.empty() && moves[0].from.is_local() && moves.size() <= kFewMoves ? 1 : kCallsAtOnce;
}

std::vector<Move> moves_of_children(FileSystem& file_system, std::span<const Move> merges) {
  std::vector<std::vector<std::string>> names(merges.size());
  parallel_for(merges.size(), calls_at_once(merges), [&](std::size_t index) {
    names[index] = child_names(file_system, merges[index].from);
  });
  std::vector<Move> moves;
  for (std::size_t index = 0; index < merges.size(); ++index) {
    for (const std::string& name : names[index]) {
      moves.push_back({merges[index].from / name, merges[index].to / name});
    }
  }
  return moves;
}

/// If the target exists and both are folders, the move is left undone, for their children to be
/// merged. Any other clash of names throws.
void try_move(FileSystem& file_system, Move& move) {
  move.is_done = file_system.rename(move.from, move.to);
  if (move.is_done) return;
  for (const Path* path : {&move.from, &move.to}) {
    const std::optional<FileStatus> file = file_system.entry(*path);
    if (file && file->is_folder && !file->is_link) continue;
    fail("two tasks wrote an output file named {}; put the task's id in such names",
         in_quotes(move.to.name()));
  }
}

/// Moves what the named folders hold up into the work folder, one level of the trees at a time.
void gather(FileSystem& file_system, const Path& work_folder, std::span<const std::string> names) {
  std::vector<Move> moves;
  for (const std::string& name : names) {
    moves.push_back({temporary_path(work_folder, name), work_folder});
  }
  while (!moves.empty()) {
    moves = moves_of_children(file_system, moves);
    parallel_for(moves.size(), calls_at_once(moves),
                 [&](std::size_t index) { try_move(file_system, moves[index]); });
    std::erase_if(moves, [](const Move& move) { return move.is_done; });
  }
}

/// Tasks may have left folders read-only, which only remove_tree forces open.
void remove_temporary(FileSystem& file_system, const Path& folder) {
  const std::optional<Path> local = file_system.local_path(folder);
  if (local && (::rmdir(local->path().c_str()) == 0 || remove_tree(local->path()))) return;
  file_system.remove(folder);
}

}  // namespace

Path attempt_folder(const Path& work_folder, std::string_view job_id, AttemptId id) {
  return temporary_path(work_folder, id.name(job_id));
}

Path scratch_folder(const Path& work_folder) { return temporary_path(work_folder, "scratch"); }

void commit_attempts(FileSystem& file_system, const Path& work_folder, std::string_view job_id,
                     std::span<const AttemptId> ids) {
  std::unordered_set<std::string> successes;
  for (const AttemptId id : ids) successes.insert(id.name(job_id));
  if (auto* on_s3 = dynamic_cast<s3::S3FileSystem*>(&file_system)) {
    return s3::WorkFolders::name_successes(on_s3->bucket(), work_folder,
                                           std::vector(successes.begin(), successes.end()));
  }
  std::vector<std::string> names = temporary_names(file_system, work_folder);
  std::erase_if(names, [&](const std::string& name) { return !successes.contains(name); });
  gather(file_system, work_folder, names);
}

void finish_attempts(FileSystem& file_system, const Path& work_folder) {
  if (!work_folder.is_local()) return remove_temporary(file_system, work_folder / kAttemptsFolder);
  const std::vector<std::string> names = temporary_names(file_system, work_folder);
  parallel_for(names.size(), kCallsAtOnce, [&](std::size_t index) {
    const Path folder = temporary_path(work_folder, names[index]);
    // An open folder's block is freed at the close, and not in rmdir. So the wait for the disk does
    // not hold the kernel's lock on the parent, which the other threads need.
    const Descriptor held(::open(folder.path().c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC), "");
    remove_temporary(file_system, folder);
  });
}

}  // namespace quern
