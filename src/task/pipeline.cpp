#include "task/pipeline.hpp"

#include "base/error.hpp"
#include "config/keys/job.hpp"
#include "config/keys/split.hpp"

namespace quern {

Pipeline build_pipeline(const JobKind& kind, const JobPlan& plan, FileSystems& file_systems) {
  Pipeline pipeline{.input = kind.input(plan, file_systems)};
  kind.add_stages(plan, pipeline);
  pipeline.shuffle.aggregation = plan.aggregation;
  RecordTypes last = pipeline.shuffle.types;
  if (pipeline.shuffle.partitions > 0) {
    if (pipeline.combiner && pipeline.combiner->output_types(last) != last) {
      fail("the combiner must write the same types of key and value as the mapper does");
    }
    last = pipeline.reducer->output_types(last);
  }
  PartTypes parts = plan.spec.input.copied_parts;
  if (parts.key.empty()) parts.key = plan.spec.output_parts.key;
  if (parts.value.empty()) parts.value = plan.spec.output_parts.value;
  pipeline.output = kind.output(plan, last, parts, file_systems);
  return pipeline;
}

void plan_stages(const Pipeline& pipeline, JobPlan& plan) {
  plan.has_stages = true;
  plan.input_bytes = total_length(plan.maps.splits);
  plan.reducers = pipeline.shuffle.partitions;
  plan.mapper = pipeline.mapper->traits();
  plan.combiner = pipeline.combiner ? std::optional(pipeline.combiner->traits()) : std::nullopt;
  plan.reducer = pipeline.reducer ? pipeline.reducer->traits() : StageTraits();
  plan.aggregation =
      choose_aggregation(plan.mapper, plan.combiner, pipeline.shuffle.order != nullptr);
  plan.reduce_codec_memory = pipeline.output->writer_memory();
  plan.map_codec_memory = reader_memory(plan.maps.splits, plan.spec.input) +
                          (plan.reducers == 0 ? plan.reduce_codec_memory : 0);
  keys::kMapHint.set(plan.settings, plan.maps.splits.size());
  keys::kReducers.set(plan.settings, plan.reducers);
  keys::kJobId.set(plan.settings, plan.id);
}

}  // namespace quern
