#pragma once

#include <memory>
#include <quern/configuration.hpp>
#include <string>
#include <vector>

#include "base/byte_stream.hpp"
#include "base/process.hpp"
#include "fs/file_systems.hpp"
#include "side_files/side_file_list.hpp"
#include "side_files/visibility.hpp"

namespace quern {

/// A private, writable folder that holds a link to each side file. It is removed, with
/// whatever the task left in it, when this object goes.
class TaskFolder : public Interface {
 public:
  [[nodiscard]] virtual const std::string& path() const = 0;

  /// Where the task's code runs: `path`, unless `quern.task.folder` says the launch folder. Quern
  /// itself writes only in `path`.
  [[nodiscard]] virtual const std::string& working_folder() const { return path(); }

  /// Puts the job's libraries on CLASSPATH, LD_LIBRARY_PATH and PYTHONPATH, and keeps Python from
  /// writing bytecode among them.
  virtual void add_search_paths(Environment& environment) const = 0;

  /// Sets `mapreduce.job.cache.local.files` and `.archives`.
  virtual void add_task_settings(Configuration& conf) const = 0;
};

struct StagedFile {
  SideFile file;
  std::string content;     ///< The file or folder in the node cache.
  std::uint64_t size = 0;  ///< Unpacked.
  bool reused = false;
  Visibility visibility = Visibility::kPrivate;
  std::string digest;  ///< Of the content, by which the cache names its entry.
  std::string seal;    ///< The entry's seal when it was filled: see seal.hpp.
};

/// A local job's side files, staged and held in the node cache for as long as this object lives.
class SideFiles : public Interface {
 public:
  /// `name` is unique in the job, such as an attempt's id. Without `even_if_empty`, the folder
  /// need not be made for a job that has no side files. Thread-safe.
  virtual std::unique_ptr<TaskFolder> make_task_folder(const std::string& name,
                                                       bool even_if_empty = true) = 0;

  /// Links the side files into an existing empty folder, which is emptied afterwards but not
  /// removed. This is for a JVM that runs several attempts, and cannot change its working folder.
  virtual std::unique_ptr<TaskFolder> furnish(const std::string& folder) = 0;

  [[nodiscard]] virtual const std::vector<StagedFile>& staged() const = 0;

  /// A read-only copy of a local file that the job did not ship, the same for all of its tasks.
  /// Thread-safe.
  virtual std::string snapshot_of(const std::string& path) = 0;

  /// Fails a check if a file that tasks share has been written to. Folders are not walked again.
  virtual void check_unchanged() const = 0;
};

/// Checks and stages everything that the job's settings and options name, and says how many were
/// reused and fetched. Afterwards `mapreduce.job.cache.files` and `.archives` list them all, as
/// qualified URIs in Hadoop's order.
std::unique_ptr<SideFiles> stage_side_files(Configuration& conf, FileSystems& file_systems,
                                            const std::string& job_id);

}  // namespace quern
