#pragma once

#include "config/checks.hpp"
#include "format/input_format.hpp"
#include "jvm/frames.hpp"
#include "task/plan.hpp"

namespace quern {

/// The splits that a Java format has made, from a message's list.
std::vector<InputSplit> splits_in(const Message& list);

/// An input whose splits a JVM plans. Unless the plan names a stock text format, its readers are
/// empty, since the JVM reads the records too.
class JavaInput final : public InputFormat {
 public:
  /// Returns the splits in task order, and the line on why there are so many.
  using Planner = std::function<JobSplits()>;

  JavaInput(const JobPlan& plan, FileSystems& file_systems, Planner planner);

  JobSplits plan(Configuration& conf, InputSpec& spec) override;
  [[nodiscard]] RecordTypes types() const override {
    return text_ ? text_->types() : RecordTypes();
  }
  std::unique_ptr<RecordReader> open(const InputSplit& split) override;
  void check_early(std::span<const InputSplit> splits) override;
  /// Where the JVM reads a file of this machine, checks that the file has kept its version.
  void check_after_reading(const InputSplit& split) override;

 private:
  void pin_files_on_disk(std::span<const InputSplit> splits, const Configuration& conf);

  Checks checks_;
  FileSystems& file_systems_;
  Planner planner_;
  std::unique_ptr<InputFormat> text_;
};

/// For splits in task order: numbers them in the order of their files, and says why there are so
/// many. `cuts_files` says that the format cuts files as Hadoop's FileInputFormat does.
JobSplits explain_java_splits(std::vector<InputSplit> splits, const std::string& format,
                              bool cuts_files, const JobPlan& plan, FileSystems& file_systems);

}  // namespace quern
