#pragma once

#include <quern/configuration.hpp>
#include <quern/splits.hpp>
#include <string>
#include <vector>

#include "fs/file_systems.hpp"
#include "split/input_split.hpp"

namespace quern {

struct JobSplits {
  /// In the planner's order.
  std::vector<InputSplit> splits;
  /// One line on why there are this many.
  std::string reason;
  /// Settings that did nothing, and the like. A job prints each as a warning.
  std::vector<std::string> advice;
  /// What to set to give every core a map task, such as "-D mapreduce.job.maps=8". Empty if they
  /// all have one already, or no setting would help.
  std::string setting_for_all_cores;
  /// Whether Hadoop's own client has done what put_in_task_order does.
  bool is_in_task_order = false;
};

/// The files that the job's input paths name, in the order listed, by Hadoop's rules for patterns,
/// hidden names and folders. Records their count in `conf`.
std::vector<FileStatus> find_input_files(Configuration& conf, FileSystems& file_systems);

/// The same for a job that will read them: the version of each is pinned in `file_systems`.
std::vector<FileStatus> list_input_files(Configuration& conf, FileSystems& file_systems);

struct SplitRules {
  JobApi api = JobApi::kMapred;
  /// Whether the format can start reading in the middle of a file. A codec can still forbid it.
  bool splittable = true;
  /// The format's own smallest split.
  std::uint64_t least_size = 1;
};

/// Cuts `files` as Hadoop's FileInputFormat does. Only a job on YARN has a use for hosts, so only
/// its splits get any.
JobSplits plan_job_splits(const std::vector<FileStatus>& files, const SplitRules& rules,
                          const Configuration& conf, FileSystems& file_systems);

/// Numbers the splits in `order`, sorts them into task order (longest first, equal ones as they
/// were) and cuts their host lists, as submitting a job to Hadoop does.
void put_in_task_order(std::vector<InputSplit>& splits, const Configuration& conf);

}  // namespace quern
