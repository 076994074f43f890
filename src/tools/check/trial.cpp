#include "tools/check/trial.hpp"

#include <algorithm>
#include <mutex>
#include <random>

#include "base/error.hpp"
#include "base/system.hpp"
#include "config/keys/job.hpp"
#include "config/keys/shuffle.hpp"
#include "engine/run_job.hpp"
#include "exec/threads/scheduler.hpp"
#include "kinds/streaming/protocol.hpp"
#include "kinds/streaming/streaming_job.hpp"
#include "record/span_source.hpp"
#include "tools/altered_job.hpp"

namespace quern {
namespace {

constexpr std::size_t kCombinerBatches = 3;

/// Copies of the records that it is given.
class RecordCopies final : public RecordSink {
 public:
  RecordCopies() = default;
  explicit RecordCopies(RecordSource& source) {
    for (RecordSpan batch; !(batch = source.next()).empty();) write(batch);
  }

  void write(RecordSpan records) override {
    for (const Record& record : records) {
      bytes_.append(record.key);
      bytes_.append(record.value);
      sizes_.emplace_back(record.key.size(), record.value.size());
    }
  }

  /// They last until the next write.
  [[nodiscard]] std::vector<Record> records() const {
    std::vector<Record> records;
    const char* at = bytes_.data();
    for (const auto& [key, value] : sizes_) {
      records.push_back({{at, key}, {at + key, value}});
      at += key + value;
    }
    return records;
  }

 private:
  Buffer bytes_;
  std::vector<std::pair<std::size_t, std::size_t>> sizes_;
};

/// Gives a stage the records that sort as equal in another order.
class ReorderingStage final : public WrappedStage {
 public:
  ReorderingStage(std::unique_ptr<Stage> inner, Variation::Values values, const SortOrder* order)
      : WrappedStage(std::move(inner)), values_(values), order_(order) {}

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    const RecordCopies copies(input);
    std::vector<Record> records = copies.records();
    std::mt19937 random(1);
    for (auto group = records.begin(); group != records.end();) {
      const std::string key = sort_key(*group);
      const auto end = std::find_if(group, records.end(), [&](const Record& record) {
        return record.key != group->key && sort_key(record) != key;
      });
      values_ == Variation::Values::kReversed ? std::reverse(group, end)
                                              : std::shuffle(group, end, random);
      group = end;
    }
    SpanSource reordered(records, input.types());
    try {
      inner().run(reordered, output, context);
    } catch (const Error&) {
      context.find_failure = nullptr;  // That search assumes the records' original order.
      throw;
    }
  }

 private:
  [[nodiscard]] std::string sort_key(const Record& record) const {
    if (order_ == nullptr) return std::string(record.key);
    Buffer key;
    std::size_t end = 0;
    order_->append_sort_keys({&record, 1}, key, &end);
    return std::string(key.view());
  }

  Variation::Values values_;
  const SortOrder* order_;
};

/// A combiner that must see whole sorted partitions, and so is never folded.
class SortedCombiner : public WrappedStage {
 public:
  using WrappedStage::WrappedStage;
  [[nodiscard]] StageTraits traits() const override {
    return {.command = inner().traits().command};
  }
};

/// Runs a combiner on its own output.
class RepeatedStage final : public SortedCombiner {
 public:
  using SortedCombiner::SortedCombiner;

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    RecordCopies once;
    inner().run(input, once, context);
    const std::vector<Record> records = once.records();
    SpanSource again(records, input.types());
    inner().run(again, output, context);
  }
};

/// Runs a combiner on a few stretches of each key's values in turn, as several spills would.
class BatchedStage final : public SortedCombiner {
 public:
  using SortedCombiner::SortedCombiner;

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    const RecordCopies copies(input);
    const std::vector<Record> records = copies.records();
    std::array<std::vector<Record>, kCombinerBatches> batches;
    for (auto group = records.begin(); group != records.end();) {
      const auto end = std::find_if(group, records.end(),
                                    [&](const Record& record) { return record.key != group->key; });
      // Each batch takes half of what is left: with equal sizes, a mean of means would be right.
      for (std::vector<Record>& batch : batches) {
        const auto stop = &batch == &batches.back() ? end : group + (end - group + 1) / 2;
        batch.insert(batch.end(), group, stop);
        group = stop;
      }
    }
    for (const std::vector<Record>& batch : batches) {
      SpanSource source(batch, input.types());
      if (!batch.empty()) inner().run(source, output, context);
    }
  }
};

struct CaughtLines {
  std::mutex mutex;
  std::vector<std::string> lines;
};

/// Takes what the job's last stage writes, in place of the output format.
class CatchingStage final : public WrappedStage {
 public:
  CatchingStage(std::unique_ptr<Stage> inner, CaughtLines& caught)
      : WrappedStage(std::move(inner)), caught_(caught) {}

  void run(RecordSource& input, RecordSink& /*output*/, TaskContext& context) const override {
    RecordCopies written;
    inner().run(input, written, context);
    if (context.is_in_lockstep) return;  // The output of a search for bad records does not count.
    const std::lock_guard lock(caught_.mutex);
    const LineStyle style{.separator = shuffles_whole_lines(context.spec().plan) ? "" : "\t"};
    Buffer line;
    for (const Record& record : written.records()) {
      line.clear();
      append_lines({&record, 1}, output_types(input.types()), style, line);
      caught_.lines.emplace_back(line.view().substr(0, line.size() - 1));
    }
  }

 private:
  CaughtLines& caught_;
};

void alter_for(const Variation& variation, Pipeline& pipeline) {
  if (variation.combining == Variation::Combining::kNever) pipeline.combiner.reset();
  if (variation.combining == Variation::Combining::kTwice)
    wrap_stage<RepeatedStage>(pipeline.combiner);
  if (variation.combining == Variation::Combining::kInBatches)
    wrap_stage<BatchedStage>(pipeline.combiner);
  if (variation.values != Variation::Values::kInInputOrder) {
    wrap_stage<ReorderingStage>(pipeline.reducer, variation.values, pipeline.shuffle.order.get());
    wrap_stage<ReorderingStage>(pipeline.combiner, variation.values, pipeline.shuffle.order.get());
  }
}

/// Results are compared in any order, so a total order need only keep each group with one reducer.
void partition_by_hash(JobPlan& plan) {
  plan.spec.total_order = false;
  const std::string group = plan.spec.group_fields.value_or("");
  keys::kPartitioner.set(plan.settings,
                         group.empty() ? "HashPartitioner" : "KeyFieldBasedPartitioner");
  if (!group.empty()) keys::kPartitionerOptions.set(plan.settings, group);
}

JobPlan for_this_machine(JobPlan plan) {
  keys::kFramework.set(plan.settings, "local");
  keys::kMapAttempts.set(plan.settings, 1);
  keys::kReduceAttempts.set(plan.settings, 1);
  keys::kUserName.set(plan.settings, user_name());
  if (plan.spec.total_order) partition_by_hash(plan);
  plan.id = formatted("job_{}_0000", epoch_milliseconds());
  return plan;
}

}  // namespace

Trials::Trials(JobPlan plan, std::uint64_t sample_bytes)
    : plan_(for_this_machine(std::move(plan))),
      file_systems_(plan_.settings),
      pipes_(plan_, file_systems_),
      sample_(streaming_job(), with_pipes_saved(), file_systems_, sample_bytes) {
  plan_.spec.launch_folder = file_systems_.qualify_as_local(Path(".")).path();
  sample_.give_splits(plan_, 1);
  plan_stages_and_check({streaming_job(), file_systems_, plan_});
  side_files_ = stage_side_files(plan_.settings, file_systems_, "check_" + random_token());
  streaming_job().check_here(plan_, *side_files_);
}

JobPlan& Trials::with_pipes_saved() {
  pipes_.save_inputs();
  return plan_;
}

TrialResult Trials::run(const Variation& variation) {
  CaughtLines caught;
  const AlteredJob kind(streaming_job(), [&](Pipeline& pipeline) {
    pipeline.input = sample_.limit(std::move(pipeline.input));
    alter_for(variation, pipeline);
    wrap_stage<CatchingStage>(variation.reducers == 0 ? pipeline.mapper : pipeline.reducer, caught);
  });
  const auto scratch = side_files_->make_task_folder("scratch");
  JobPlan plan = plan_;
  sample_.give_splits(plan, variation.pieces_per_split);
  plan.work_folder = Path("file", "", scratch->path()) / ".quern-output";
  keys::kReducers.set(plan.settings, variation.reducers);
  keys::kOutputPath.set(plan.settings, plan.work_folder.uri());
  plan_stages(build_pipeline(kind, plan, file_systems_), plan);

  const PlannedJob job{kind, file_systems_, plan};
  Ledger ledger(job);
  JobObserver nobody;
  try {
    run_tasks_here(job, side_files_.get(), ledger, nobody);
  } catch (const Error&) {
    throw_if_interrupted();
    if (!ledger.failure()) throw;
    return {.failure = *ledger.failure()};
  }
  std::ranges::sort(caught.lines);
  return {std::move(caught.lines)};
}

}  // namespace quern
