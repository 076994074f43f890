#include "task/attempts.hpp"

#include "config/keys/record.hpp"
#include "format/field.hpp"
#include "shuffle/folded_records.hpp"
#include "task/counter_names.hpp"
#include "task/metering.hpp"
#include "task/record_window.hpp"

namespace quern {
namespace {

class SplitSource final : public MeteredSource {
 public:
  SplitSource(RecordReader& reader, TaskContext& context)
      : MeteredSource(reader, context.pulse),
        reader_(reader),
        pulse_(context.pulse),
        length_(static_cast<double>(std::max<std::uint64_t>(context.spec().split->length(), 1))) {}

 private:
  void note(std::uint64_t count) override {
    MeteredSource::note(count);
    pulse_.set_progress(std::min(static_cast<double>(reader_.bytes_read()) / length_, 1.0));
  }

  RecordReader& reader_;
  Pulse& pulse_;
  double length_;
};

std::unique_ptr<RecordReader> open_split(const Program& program, const AttemptSpec& spec) {
  auto reader = program.input->open(*spec.split);
  const auto end = keys::kEndRecord.find(spec.job_conf);
  if (!end) return reader;
  return std::make_unique<RecordWindow>(std::move(reader), keys::kFirstRecord.get(spec.job_conf),
                                        *end);
}

std::string part_name(JobApi api, TaskId task) {
  const char* kind = api == JobApi::kMapred ? "" : task.is_map() ? "m-" : "r-";
  return formatted("part-{}{:05}", kind, task.number);
}

/// Runs the job's last stage into a part file, and returns how many records it wrote.
std::uint64_t write_part(const Program& program, const Stage& stage, RecordSource& input,
                         TaskContext& context) {
  const AttemptSpec& spec = context.spec();
  const auto writer =
      program.output->open(spec.output_folder, part_name(program.api, spec.id.task));
  MeteredSink sink(*writer, context.pulse);
  stage.run(input, sink, context);
  writer->close();
  counter::kBytesWritten.add(context.report.counters, writer->bytes_written());
  return sink.records();
}

std::vector<HeavyKey> heavy_keys_as_text(const KeyCensus& census, FieldType type) {
  std::vector<HeavyKey> keys = census.heaviest();
  for (HeavyKey& heavy : keys) {
    const bool is_cut = heavy.key.size() == KeyCensus::kLongestKey;
    Buffer text;
    append_field_text(is_cut && type == FieldType::kTypedBytes ? FieldType::kBytes : type,
                      heavy.key, text);
    heavy.key = text.view();
  }
  return keys;
}

}  // namespace

void run_map_attempt(const Program& program, TaskContext& context, MapOutput* output) {
  Counters& counters = context.report.counters;
  const auto reader = open_split(program, context.spec());
  SplitSource input(*reader, context);
  std::uint64_t written = 0;
  if (output == nullptr) {
    written = write_part(program, *program.mapper, input, context);
  } else {
    MeteredSink sink(*output, context.pulse);
    output->open(context);
    program.mapper->run(input, sink, context);
    output->close();
    written = sink.records();
  }
  counter::kMapInputRecords.add(counters, input.records());
  counter::kMapOutputRecords.add(counters, written);
  counter::kBytesRead.add(counters, reader->bytes_read());
}

void run_reduce_attempt(const Program& program, TaskContext& context, std::vector<Segment> segments,
                        const MergeResources& resources) {
  Counters& counters = context.report.counters;
  std::uint64_t bytes = 0;
  for (const Segment& segment : segments) bytes += segment.length;
  Merge merge(std::move(segments), program.shuffle, resources, context.pulse);
  MeteredSource input(merge, context.pulse);
  std::optional<FoldedRecords> totals;
  if (program.fold.in_any_order) totals.emplace(input, program.fold.make(context));
  RecordSource& records = totals ? static_cast<RecordSource&>(*totals) : input;
  const std::uint64_t written = write_part(program, *program.reducer, records, context);
  counter::kReduceInputGroups.add(counters, context.groups.value_or(merge.census().groups()));
  counter::kShuffleBytes.add(counters, bytes);
  counter::kReduceInputRecords.add(counters, input.records());
  counter::kReduceOutputRecords.add(counters, written);
  context.report.heavy_keys = heavy_keys_as_text(merge.census(), program.shuffle.types.key);
}

}  // namespace quern
