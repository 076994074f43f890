#include "task/attempts.hpp"

#include <bit>

#include "record/field.hpp"
#include "task/bad_records.hpp"
#include "task/counter_names.hpp"
#include "task/metering.hpp"
#include "task/side_outputs.hpp"

namespace quern {
namespace {

class SplitSource final : public MeteredSource {
 public:
  SplitSource(RecordReader& reader, TaskContext& context)
      : MeteredSource(reader, context.heartbeat),
        reader_(reader),
        heartbeat_(context.heartbeat),
        length_(static_cast<double>(std::max<std::uint64_t>(context.spec().split->length(), 1))) {}

 private:
  void note(std::uint64_t count) override {
    MeteredSource::note(count);
    heartbeat_.set_progress(std::min(static_cast<double>(reader_.bytes_read()) / length_, 1.0));
  }

  RecordReader& reader_;
  Heartbeat& heartbeat_;
  double length_;
};

/// The records' size as Hadoop counts it, with the length that it writes before a field.
std::uint64_t serialized_bytes(RecordSpan records, RecordTypes types) {
  const auto length_size = [](FieldType type) -> std::size_t {
    return type == FieldType::kText                                      ? 1
           : type == FieldType::kBytes || type == FieldType::kTypedBytes ? 4
                                                                         : 0;
  };
  std::uint64_t bytes = records.size() * (length_size(types.key) + length_size(types.value));
  std::size_t any_size = 0;
#pragma GCC unroll 4
  for (const Record& record : records) {
    bytes += record.key.size() + record.value.size();
    any_size |= record.key.size() | record.value.size();
  }
  if (any_size < 128) return bytes;
  const auto longer_length = [](FieldType type, std::size_t size) -> std::size_t {
    if (type != FieldType::kText || size < 128) return 0;
    return (static_cast<std::size_t>(std::bit_width(size)) + 7) / 8;
  };
  for (const Record& record : records) {
    bytes += longer_length(types.key, record.key.size());
    bytes += longer_length(types.value, record.value.size());
  }
  return bytes;
}

class MapOutputSink final : public MeteredSink {
 public:
  MapOutputSink(RecordSink& sink, Heartbeat& heartbeat, RecordTypes types)
      : MeteredSink(sink, heartbeat), types_(types) {}

  void write(RecordSpan records) override {
    bytes_ += serialized_bytes(records, types_);
    MeteredSink::write(records);
  }

  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  RecordTypes types_;
  std::uint64_t bytes_ = 0;
};

std::unique_ptr<Fold> make_fold(const Pipeline& pipeline, TaskContext& context) {
  if (pipeline.shuffle.aggregation.table != Aggregation::Table::kTotals) return nullptr;
  return pipeline.combiner->make_fold(context);
}

/// Runs the mapper into the shuffle, and returns how many records it wrote.
std::uint64_t map_into(const MapOutput& output, const Pipeline& pipeline, RecordSource& input,
                       TaskContext& context) {
  Combiner combiner{.fold = make_fold(pipeline, context)};
  combiner.run = [&](RecordSource& from, RecordSink& to) {
    MeteredSource source(from, context.heartbeat);
    MeteredSink sink(to, context.heartbeat);
    pipeline.combiner->run(source, sink, context);
    combiner.records_in += source.records();
    combiner.records_out += sink.records();
  };
  output.writer->use(combiner);
  MapOutputSink sink(*output.writer, context.heartbeat, pipeline.shuffle.types);
  pipeline.mapper->run(input, sink, context);
  const std::uint64_t stored =
      output.commits ? output.shuffle.commit(*output.writer, context.spec().split->order) : 0;

  Counters& counters = context.report.counters;
  counter::kMapOutputBytes.add(counters, sink.bytes());
  counter::kCombineInputRecords.add(counters, combiner.records_in);
  counter::kCombineOutputRecords.add(counters, combiner.records_out);
  counter::kSpilledRecords.add(counters, output.writer->take_spilled_records());
  counter::kMaterializedBytes.add(counters, stored);
  return sink.records();
}

/// Runs the job's last stage into a part file, and returns how many records it wrote.
std::uint64_t write_part_file(const Pipeline& pipeline, const Stage& stage, RecordSource& input,
                              TaskContext& context) {
  const AttemptSpec& spec = context.spec();
  const auto writer =
      pipeline.output->open(spec.output_folder, part_name(spec.plan.spec.input.api, spec.id.task));
  MeteredSink sink(*writer, context.heartbeat);
  stage.run(input, sink, context);
  writer->close();
  counter::kBytesWritten.add(context.report.counters, writer->bytes_written());
  return sink.records();
}

std::vector<HeavyKey> heavy_keys_as_text(const KeyCensus& census, const ShuffleRules& rules) {
  const FieldType type = rules.types.key;
  std::vector<HeavyKey> keys = census.heaviest();
  for (HeavyKey& heavy : keys) {
    const bool is_cut = heavy.key.size() == KeyCensus::kLongestKey;
    heavy.key.erase(0, rules.partition_size);
    Buffer text;
    append_field_text(is_cut && type == FieldType::kTypedBytes ? FieldType::kBytes : type,
                      heavy.key, text);
    heavy.key = text.view();
  }
  return keys;
}

void map_split(const Pipeline& pipeline, TaskContext& context, const MapOutput* output,
               std::size_t memory, BadRecords& bad_records) {
  if (output != nullptr && !output->writer) output->writer = output->shuffle.open_writer(memory);
  const auto reader = bad_records.open_split();
  SplitSource input(*reader, context);
  SideOutputs side_outputs(pipeline, context);
  const std::uint64_t written = output != nullptr
                                    ? map_into(*output, pipeline, input, context)
                                    : write_part_file(pipeline, *pipeline.mapper, input, context);
  const InputSplit& split = *context.spec().split;
  pipeline.input->format_of(split).check_after_reading(split);
  bad_records.set_aside(side_outputs);
  side_outputs.close();
  Counters& counters = context.report.counters;
  counter::kMapInputRecords.add(counters, input.records());
  counter::kMapOutputRecords.add(counters, written);
  counter::kBytesRead.add(counters, reader->bytes_read());
  pipeline.mapper->finish(context);
}

}  // namespace

void run_map_attempt(const Pipeline& pipeline, TaskContext& context, const MapOutput* output,
                     std::size_t memory) {
  // Only one run of the mapper, over all the good records, ever counts.
  for (BadRecords bad_records(pipeline, context, memory);;) {
    try {
      return map_split(pipeline, context, output, memory, bad_records);
    } catch (...) {
      if (output != nullptr) output->writer.reset();
      bad_records.find_more_or_rethrow();
    }
  }
}

void run_reduce_attempt(const Pipeline& pipeline, TaskContext& context, Shuffle& shuffle,
                        std::size_t memory, std::size_t threads) {
  const std::uint32_t partition = context.spec().id.task.number;
  context.stage_memory = context.spec().plan.reducer.holds_values ? memory / 2 : 0;
  context.order = pipeline.shuffle.order.get();
  const std::unique_ptr<Fold> fold = make_fold(pipeline, context);
  const auto open_input = [&] {
    return shuffle.open_reader(partition, memory - context.stage_memory, threads, context.heartbeat,
                               fold.get());
  };
  auto input = open_input();
  context.shuffle_bytes = shuffle.bytes_of(partition);
  context.runs = shuffle.open_runs(partition, memory);
  SideOutputs side_outputs(pipeline, context);
  std::uint64_t written = 0;
  try {
    written = write_part_file(pipeline, *pipeline.reducer, *input, context);
  } catch (const Error&) {
    input.reset();
    if (context.find_failure) context.find_failure(*open_input());
    throw;
  }
  side_outputs.close();

  Counters& counters = context.report.counters;
  counter::kReduceInputGroups.add(counters, input->census().groups());
  counter::kShuffleBytes.add(counters, context.shuffle_bytes);
  counter::kReduceInputRecords.add(counters, input->records());
  counter::kReduceOutputRecords.add(counters, written);
  context.report.heavy_keys = heavy_keys_as_text(input->census(), pipeline.shuffle);
  pipeline.reducer->finish(context);
}

}  // namespace quern
