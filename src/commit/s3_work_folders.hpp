#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "fs/s3/bucket.hpp"

namespace quern::s3 {

/// One file of a job's output, before it has its key.
struct FinishedFile {
  std::string key;
  std::optional<Upload> upload;  ///< None if another program has put the file in a task's folder.
  Object source;
};

/// The work folders of all the jobs that write one output, as one of them sees them. Each holds
/// records of uploads (see fs/s3/pending.hpp), and a mark which shows that it has lost none.
class WorkFolders {
 public:
  WorkFolders(Bucket& bucket, const std::string& output_key, const std::string& job_id);

  /// Makes this job's folder.
  Path start();
  /// Stores the names of the attempts that have succeeded, for `finished_files`.
  static void name_successes(Bucket& bucket, const Path& work_folder,
                             std::span<const std::string> attempts);

  /// Whether no other job has cleared this job's folder away. Only the holder of the claim does so.
  [[nodiscard]] bool is_intact();
  /// The files of the attempts that have succeeded.
  std::vector<FinishedFile> finished_files();

  /// Aborts every upload to the output but those of `kept`, and removes the folders of all other
  /// jobs, whether killed or about to lose. `keys` are those at which uploads are likely.
  void clear_others(std::span<const FinishedFile> kept, const std::set<std::string>& keys);
  /// Removes this job's folder, once its uploads have been completed or aborted.
  void remove_own();
  /// Aborts this job's uploads, and removes its folder.
  void abandon_own();

 private:
  std::vector<Upload> uploads_at(const std::set<std::string>& keys);
  void abort_all(std::span<const Upload> uploads);
  void discard(std::span<const Object> objects);

  Bucket& bucket_;
  std::string output_prefix_;
  std::string jobs_prefix_;
  std::string own_prefix_;
};

}  // namespace quern::s3
