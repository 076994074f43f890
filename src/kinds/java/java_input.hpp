#pragma once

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

 private:
  FileSystems& file_systems_;
  Planner planner_;
  std::unique_ptr<InputFormat> text_;
};

/// For splits in task order: numbers them in the order of their files, and says why there are so
/// many. `cuts_files` says that the format cuts files as Hadoop's FileInputFormat does.
JobSplits explain_java_splits(std::vector<InputSplit> splits, const std::string& format,
                              bool cuts_files, const JobPlan& plan, FileSystems& file_systems);

}  // namespace quern
