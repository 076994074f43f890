#pragma once

#include <memory>
#include <quern/configuration.hpp>
#include <span>
#include <string>

#include "fs/file_systems.hpp"
#include "task/attempt_id.hpp"

/// How attempts' files become a job's output, whole or not at all, on one machine and on YARN.
///
/// Each attempt writes in a folder of its own, inside a hidden work folder beside the output.
/// The files of one attempt of each task move up into the work folder, where folders of one name
/// merge. Committing the job syncs them, and renames that folder to the output.
namespace quern {

struct JobPlan;

/// Where an attempt writes, inside its job's work folder.
Path attempt_folder(const Path& work_folder, std::string_view job_id, AttemptId id);

/// Moves up the files of these attempts, one of each task, once all tasks have ended.
void commit_attempts(FileSystem& file_system, const Path& work_folder, std::string_view job_id,
                     std::span<const AttemptId> ids);

/// A place in the work folder for files that are no part of the output.
Path scratch_folder(const Path& work_folder);

/// Leaves in the work folder the files of the committed attempts, and nothing of the others.
void finish_attempts(FileSystem& file_system, const Path& work_folder);

/// Syncs at once all the files and folders in a local tree, so that they share the disk's flushes.
/// These include whatever tasks put there by themselves.
void sync_tree(const std::string& top);

/// Makes one job's output. Unless the job is committed, destroying this removes all that it wrote.
class Committer : public Interface {
 public:
  /// Makes and returns the work folder of a job that has been planned. Throws if the job reads
  /// from an output that it would replace.
  virtual Path start(const JobPlan& plan) = 0;

  /// Leaves the work folder to the process that will adopt it.
  virtual void hand_over() = 0;

  /// `is_marked` says that a committer of the job's own is in charge of `_SUCCESS`. If only the
  /// last rename fails, the finished output is kept, and the error says where.
  virtual void commit_job(bool is_marked) = 0;
};

/// Throws unless a job with these settings could make its output in `folder`. Changes nothing.
/// The arguments must outlive the result, except for `folder`.
std::unique_ptr<Committer> make_committer(FileSystems& file_systems, const Path& folder,
                                          const Configuration& conf);

/// The committer of a job that another process has started and handed over.
std::unique_ptr<Committer> adopt_committer(FileSystems& file_systems, const Path& folder,
                                           const Path& work_folder, const Configuration& conf);

}  // namespace quern
