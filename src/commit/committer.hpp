#pragma once

#include <quern/configuration.hpp>
#include <span>
#include <string>

#include "base/descriptor.hpp"
#include "fs/file_system.hpp"
#include "task/attempt_id.hpp"

/// How attempts' files become a job's output, whole or not at all, on one machine and on YARN.
///
/// Each attempt writes in a folder of its own, inside a hidden work folder beside the output.
/// The files of one attempt of each task move up into the work folder. Committing the job syncs
/// them, and renames that folder to the output.
namespace quern {

/// Where an attempt writes, inside its job's work folder.
Path attempt_folder(const Path& work_folder, std::string_view job_id, AttemptId id);

/// Renames an attempt's folder to its task's name, unless another attempt of the task was first. An
/// attempt with no folder leaves no trace, unless `leaves_proof`: see has_committed.
void commit_attempt(FileSystem& file_system, const Path& work_folder, std::string_view job_id,
                    AttemptId id, bool leaves_proof = false);

/// The same for a scheduler that knows the one successful attempt of each task, once all have
/// ended.
void commit_attempts(FileSystem& file_system, const Path& work_folder, std::string_view job_id,
                     std::span<const AttemptId> ids);

/// Whether this many tasks of a kind have committed an attempt that left proof.
bool has_committed(FileSystem& file_system, const Path& work_folder, TaskKind kind,
                   std::size_t count);

/// A place in the work folder for files that are no part of the output.
Path scratch_folder(const Path& work_folder);

/// Syncs at once all the files and folders in a local tree, so that they share the disk's flushes.
/// These include whatever tasks put there by themselves.
void sync_tree(const std::string& top);

/// Owns a job's work folder, and makes it the output.
class Committer {
 public:
  /// Throws unless a job could make its output in `folder`.
  static void require_absent(FileSystem& file_system, const Path& folder);

  /// Makes the work folder, and removes any beside it that this user's killed jobs left.
  Committer(FileSystem& file_system, Path folder, const std::string& job_id);
  /// Removes the work folder, unless the job was committed.
  ~Committer();

  [[nodiscard]] const Path& work_folder() const { return work_folder_; }

  /// Throws if another job has made the output in the meantime.
  void commit_job(const Configuration& conf);

 private:
  FileSystem& file_system_;
  Path folder_;
  Path work_folder_;
  std::optional<Path> local_work_folder_;  ///< Where it is on this machine, unless it is remote.
  Descriptor lock_;
  bool committed_ = false;
};

}  // namespace quern
