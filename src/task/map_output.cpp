#include "task/map_output.hpp"

#include "config/keys/shuffle.hpp"
#include "task/counter_names.hpp"
#include "task/metering.hpp"

namespace quern {
namespace {

/// Sorting and gathering a run of this size stays in the cache, which matters more than how many
/// runs there are until there are several hundred.
constexpr std::size_t kCachedRun = 4 << 20;
constexpr std::size_t kMostRuns = 256;
/// A merge needs about this much for each run if its threads are to work in parallel.
constexpr std::size_t kMemoryPerRun = 256 << 10;
constexpr std::size_t kLeastForCounting = 1 << 20;
/// Each partition of a run should fill a few blocks.
constexpr std::size_t kRunPerPartition = 64 << 10;

/// As Hadoop counts them, with the length that it writes before a field.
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
    return type == FieldType::kText && size >= 128 ? (std::bit_width(size) + 7) / 8 : 0;
  };
  for (const Record& record : records) {
    bytes += longer_length(types.key, record.key.size());
    bytes += longer_length(types.value, record.value.size());
  }
  return bytes;
}

}  // namespace

Collector::Limits collector_limits(const Program& program, const Configuration& conf,
                                   std::size_t memory, std::uint64_t input_bytes) {
  const auto records = static_cast<std::size_t>(keys::kSpillRecords.get_within(conf, 0));
  // The more that a combiner sees at once, the more it saves, and the less often it is started.
  if (program.combiner && !program.pre_aggregates()) return {memory, records};
  const std::size_t runs = std::clamp<std::size_t>(memory / kMemoryPerRun, 1, kMostRuns);
  const std::size_t ideal =
      std::max({kCachedRun, input_bytes / runs, program.shuffle.partitions * kRunPerPartition});
  return {std::min(ideal, program.pre_aggregates() ? memory / 4 : memory), records};
}

std::size_t memory_left_to_totals(std::size_t memory, std::size_t collector_memory) {
  return (memory - collector_memory) / 4 * 3;
}

MapOutput::MapOutput(const Program& program, const Configuration& conf, RunStore& store,
                     std::size_t memory, std::uint64_t input_bytes,
                     std::unique_ptr<IntegerTotals> totals)
    : program_(program),
      totals_(std::move(totals)),
      collector_(program.shuffle, store, collector_limits(program, conf, memory, input_bytes),
                 program.combiner && !program.pre_aggregates() ? combiner() : nullptr) {
  if (program.shuffle.counts_repeats && memory - collector_.memory() >= kLeastForCounting) {
    repeats_.emplace(program.shuffle, memory - collector_.memory(), collector_);
  }
  if (!program.pre_aggregates()) return;
  if (totals_) memory -= memory_left_to_totals(memory, collector_.memory());
  aggregator_.emplace(program.shuffle.types,
                      program.fold.make ? std::optional(program.fold.value_size) : std::nullopt,
                      memory - collector_.memory(), combiner(), collector_);
}

void MapOutput::open(TaskContext& context) {
  context_ = &context;
  if (program_.fold.make) fold_ = program_.fold.make(context);
}

void MapOutput::write(RecordSpan records) {
  bytes_ += serialized_bytes(records, program_.shuffle.types);
  if (totals_) {
    while (!records.empty()) {
      const RecordSpan batch = records.first(std::min(records.size(), kBatchRecords));
      const RecordSpan rest = totals_->add(batch);
      totalled_ += batch.size() - rest.size();
      aggregator_->write(rest, fold_.get());
      records = records.subspan(batch.size());
    }
  } else if (aggregator_) {
    aggregator_->write(records, fold_.get());
  } else if (repeats_) {
    repeats_->write(records);
  } else {
    collector_.write(records);
  }
}

void MapOutput::close() {
  fold_.reset();
  report_counters();
}

std::vector<Run> MapOutput::take_runs(TaskContext& last) {
  context_ = &last;
  if (aggregator_) aggregator_->flush();
  if (repeats_) repeats_->flush();
  std::vector<Run> runs = collector_.take_runs();
  report_counters();
  for (const Run& run : runs) counter::kMaterializedBytes.add(last.report.counters, run.length());
  return runs;
}

Collector::Combine MapOutput::combiner() {
  return [this](RecordSource& input, RecordSink& output) {
    MeteredSource source(input, context_->pulse);
    MeteredSink sink(output, context_->pulse);
    program_.combiner->run(source, sink, *context_);
    counter::kCombineInputRecords.add(context_->report.counters, source.records());
    counter::kCombineOutputRecords.add(context_->report.counters, sink.records());
  };
}

void MapOutput::report_counters() {
  Counters& counters = context_->report.counters;
  const PreAggregator::Traffic folded =
      aggregator_ ? aggregator_->take_traffic() : PreAggregator::Traffic{};
  const std::uint64_t spilled = collector_.spilled_records();
  counter::kMapOutputBytes.add(counters, std::exchange(bytes_, 0));
  counter::kCombineInputRecords.add(counters, folded.in + std::exchange(totalled_, 0));
  counter::kCombineOutputRecords.add(counters, folded.out);
  counter::kSpilledRecords.add(counters, spilled - std::exchange(spilled_before_, spilled));
}

}  // namespace quern
