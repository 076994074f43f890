#include "kinds/java/java_stages.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "config/keys/job.hpp"
#include "kinds/stock/stock_rules.hpp"

namespace quern {
namespace {

JavaAttempt& attempt_of(TaskContext& context) {
  return static_cast<JavaAttempt&>(*context.stage_state);
}

class JavaStage final : public Stage {
 public:
  JavaStage(const JavaHost& host, StageRole role, RecordTypes types)
      : host_(host), role_(role), types_(types) {}

  [[nodiscard]] RecordTypes output_types(RecordTypes /*input*/) const override { return types_; }
  [[nodiscard]] StageTraits traits() const override {
    return {.shows_output = true, .skips_for_itself = true};
  }

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    context.stage_state =
        std::make_unique<JavaAttempt>(host_, context, name_of(role_), input.types());
    attempt_of(context).run(input, output);
  }

  void finish(TaskContext& context) const override {
    const Message report = attempt_of(context).finish();
    host_.finished->offer_statics(context.spec().id.task, report.at("statics"));
    context.stage_state.reset();
  }

 private:
  const JavaHost& host_;
  StageRole role_;
  RecordTypes types_;
};

/// The combiner runs in its mapper's JVM.
class JavaCombiner final : public Stage {
 public:
  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override { return input; }
  [[nodiscard]] StageTraits traits() const override { return {.needs_every_record = true}; }

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    attempt_of(context).combine(input, output);
  }
};

/// The job's partitioner gets objects, so it runs in the JVM, which puts its choice before the key.
class ChosenPartitions final : public Partitioner {
 public:
  explicit ChosenPartitions(std::size_t size) : size_(size) {}

  void assign(RecordSpan records, std::uint32_t count, std::uint32_t* partitions) const override {
    for (const Record& record : records) {
      const std::uint32_t chosen =
          load_big_endian<std::uint32_t>(record.key.data()) >> 8 * (sizeof chosen - size_);
      if (chosen >= count) fail("the JVM sent a record for partition {} of {}", chosen, count);
      *partitions++ = chosen;
    }
  }

 private:
  std::size_t size_;
};

class OrderAfterPartition final : public SortOrder {
 public:
  OrderAfterPartition(std::unique_ptr<SortOrder> order, std::size_t size)
      : order_(std::move(order)), size_(size) {}

  void append_sort_keys(RecordSpan records, Buffer& to, std::size_t* ends) const override {
    std::array<Record, kBatchRecords> bare;
    std::ranges::transform(records, bare.begin(), [&](const Record& record) {
      return Record{record.key.substr(size_), record.value};
    });
    order_->append_sort_keys({bare.data(), records.size()}, to, ends);
  }

 private:
  std::unique_ptr<SortOrder> order_;
  std::size_t size_;
};

}  // namespace

void add_java_stages(const JavaHost& host, const JobPlan& plan, Pipeline& pipeline) {
  const JobSpec::Java& java = plan.spec.java.value();
  const RecordTypes lines{FieldType::kText, FieldType::kNull};
  ShuffleRules& rules = pipeline.shuffle;
  rules.partitions =
      static_cast<std::uint32_t>(keys::kReducers.get_within(plan.settings, 0, kMostReducers));
  rules.types = rules.partitions > 0 ? RecordTypes{java.key_type, FieldType::kBytes} : lines;
  pipeline.mapper = std::make_unique<JavaStage>(host, StageRole::kMapper, rules.types);
  if (rules.partitions == 0) return;
  rules.partition_size = partition_size_for(rules.partitions);
  rules.partitioner = std::make_unique<ChosenPartitions>(rules.partition_size);
  rules.is_presorted = java.sorts_in_jvm;
  if (java.sorts_by_comparator) {
    if (auto order = stock_order(plan.settings, java.key_type)) {
      rules.order = std::make_unique<OrderAfterPartition>(std::move(order), rules.partition_size);
    }
  }
  if (java.has_combiner && !java.sorts_in_jvm) pipeline.combiner = std::make_unique<JavaCombiner>();
  pipeline.reducer = std::make_unique<JavaStage>(host, StageRole::kReducer, lines);
}

}  // namespace quern
