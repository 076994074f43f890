#include "task/side_outputs.hpp"

#include "base/text.hpp"
#include "task/counter_names.hpp"

namespace quern {

std::string part_name(JobApi api, TaskId task) {
  const char* kind = api == JobApi::kMapred ? "" : task.is_map() ? "m-" : "r-";
  return formatted("part-{}{:05}", kind, task.number);
}

SideOutputs::SideOutputs(const Pipeline& pipeline, TaskContext& context)
    : pipeline_(pipeline), context_(context) {
  context.side_outputs = this;
}

RecordSink& SideOutputs::open(std::string_view folder) {
  const std::string name(folder);
  std::unique_ptr<RecordWriter>& writer = writers_[name];
  if (!writer) {
    const AttemptSpec& spec = context_.spec();
    writer = pipeline_.side_outputs.at(name)->open(spec.output_folder / name,
                                                   part_name(JobApi::kMapreduce, spec.id.task));
  }
  return *writer;
}

void SideOutputs::close() {
  const AttemptSpec& spec = context_.spec();
  // One task makes a file in every named output, so that a later job can read even an empty one.
  if (spec.id.task.number == 0 && spec.id.task.is_map() == (spec.plan.reducers == 0)) {
    for (const JobSpec::NamedOutput& named : spec.plan.spec.named_outputs) open(named.name);
  }
  for (const auto& [name, writer] : writers_) {
    writer->close();
    counter::kBytesWritten.add(context_.report.counters, writer->bytes_written());
  }
}

}  // namespace quern
