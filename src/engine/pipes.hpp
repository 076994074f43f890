#pragma once

#include <map>
#include <optional>

#include "commit/work_folder.hpp"
#include "fs/file_systems.hpp"
#include "task/plan.hpp"

namespace quern {

/// Lets a job read pipes and write to standard output. Tasks need input that can be cut and read
/// again, and output appears whole or not at all, so both pass through private folders that go with
/// this object.
class Pipes {
 public:
  Pipes(JobPlan& plan, FileSystems& file_systems) : plan_(plan), file_systems_(file_systems) {}

  /// If the job's output is `-`, gives it a folder instead.
  void redirect_output();
  /// Copies each input that is `-` or a pipe to a file, and has the job read that.
  void save_inputs();
  /// Once the job has been committed: prints its part files in order, if its output was `-`.
  void print_output();

 private:
  /// Copies a pipe to a file, once, and returns that file's path as an input setting spells it.
  std::string saved(const std::string& pipe);
  void print_file(const FileStatus& file);
  const Path& folder();

  JobPlan& plan_;
  FileSystems& file_systems_;
  std::optional<WorkFolder> folder_;
  std::map<std::string, std::string> saved_;
};

}  // namespace quern
