#pragma once

#include <map>
#include <memory>
#include <string>

#include "task/pipeline.hpp"

namespace quern {

/// Such as `part-00000` or `part-r-00000`.
std::string part_name(JobApi api, TaskId task);

/// One attempt's part files in the folders of Pipeline::side_outputs, each made when first used.
class SideOutputs {
 public:
  /// Sets `context.side_outputs` to this object for as long as it lives.
  SideOutputs(const Pipeline& pipeline, TaskContext& context);
  SideOutputs(const SideOutputs&) = delete;
  SideOutputs& operator=(const SideOutputs&) = delete;
  ~SideOutputs() { context_.side_outputs = nullptr; }

  RecordSink& open(std::string_view folder);
  void close();

 private:
  const Pipeline& pipeline_;
  TaskContext& context_;
  std::map<std::string, std::unique_ptr<RecordWriter>, std::less<>> writers_;
};

}  // namespace quern
