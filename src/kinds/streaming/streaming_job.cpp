#include "kinds/streaming/streaming_job.hpp"

#include "config/checks.hpp"
#include "config/keys/format.hpp"
#include "config/keys/job.hpp"
#include "config/keys/shuffle.hpp"
#include "config/keys/streaming.hpp"
#include "kinds/stock/aggregate.hpp"
#include "kinds/stock/sort_checks.hpp"
#include "kinds/stock/stock_rules.hpp"
#include "kinds/stock/stock_stages.hpp"
#include "kinds/stock/sum_stages.hpp"
#include "kinds/streaming/command_checks.hpp"
#include "kinds/streaming/command_stage.hpp"
#include "kinds/streaming/environment.hpp"
#include "kinds/streaming/shell_syntax.hpp"
#include "shuffle/sort/key_field_order.hpp"

namespace quern {
namespace {

std::unique_ptr<Stage> make_stage(const Setting<std::string>& setting, StageRole role,
                                  bool hides_key, const Configuration& conf) {
  const auto command = conf.get_raw(setting.name);
  if (!command) return role == StageRole::kCombiner ? nullptr : make_identity_stage();
  auto stock = make_stock_stage(*command, role, hides_key, conf);
  return stock ? std::move(stock) : make_command_stage(*command, role, hides_key, conf);
}

void add_combiner_and_reducer(Pipeline& pipeline, const Configuration& conf) {
  if (is_aggregate(conf.get_raw(keys::kReduceCommand.name).value_or(""))) {
    pipeline.combiner = make_aggregate_combiner();
    pipeline.reducer = make_aggregate_reducer();
    return;
  }
  if (is_sum_reducer(conf.get_raw(keys::kCombineCommand.name).value_or(""))) {
    fold_by_sum(pipeline);
  } else {
    pipeline.combiner = make_stage(keys::kCombineCommand, StageRole::kCombiner, false, conf);
  }
  pipeline.reducer = make_stage(keys::kReduceCommand, StageRole::kReducer, false, conf);
}

struct CommandOfJob {
  TaskKind kind;
  StageRole role;
  std::string_view command;
};

/// The job's commands, without those that no task will start.
std::vector<CommandOfJob> commands_of(const JobPlan& plan) {
  std::vector<CommandOfJob> commands{{TaskKind::kMap, StageRole::kMapper, plan.mapper.command}};
  for (const std::string& command : plan.mapper.other_commands) {
    commands.push_back({TaskKind::kMap, StageRole::kMapper, command});
  }
  if (plan.combiner)
    commands.push_back({TaskKind::kMap, StageRole::kCombiner, plan.combiner->command});
  if (plan.maps.splits.empty()) commands.clear();
  commands.push_back({TaskKind::kReduce, StageRole::kReducer, plan.reducer.command});
  std::erase_if(commands, [](const CommandOfJob& each) { return each.command.empty(); });
  return commands;
}

constexpr const char* kFieldsNeedLines =
    "-groupby and -sortby count the fields of the lines that a mapper writes; add -mapper cat";

/// Fails the check for an option of the order that the job would not follow.
void check_order_options(const JobPlan& plan) {
  const Configuration& conf = plan.settings;
  const JobSpec& spec = plan.spec;
  if ((spec.group_fields || spec.total_order) && plan.reducers == 0) {
    fail_check(conf,
               "a job with no reducers does not sort; leave out -groupby, -sortby and -totalorder, "
               "or give it a reducer");
  }
  if (spec.group_fields && (!plan.mapper.writes_lines || plan.mapper.command.empty())) {
    fail_check(conf, kFieldsNeedLines);
  }
  if (spec.total_order && keys::kPartitioner.is_set_by_job(conf)) {
    fail_check(conf,
               "-totalorder chooses each record's reducer, so -partitioner would be ignored; to "
               "keep a group together, use -groupby");
  }
}

class StreamingJob final : public JobKind {
 public:
  void add_stages(const JobPlan& plan, Pipeline& pipeline) const override {
    const Configuration& conf = plan.settings;
    pipeline.mapper =
        make_stage(keys::kMapCommand, StageRole::kMapper, pipeline.input->hides_key(), conf);
    if (keys::kReducers.get(conf) > 0) add_combiner_and_reducer(pipeline, conf);
    const RecordTypes shuffled = pipeline.mapper->output_types(pipeline.input->types());
    if (plan.spec.group_fields && shuffled.key != FieldType::kText) fail("{}", kFieldsNeedLines);
    pipeline.shuffle = stock_shuffle_rules(conf, shuffled);
    if (const std::string group = plan.spec.group_fields.value_or(""); !group.empty()) {
      pipeline.group_order = make_key_field_order(parse_key_ranges("-groupby", group, conf),
                                                  keys::kKeyFieldSeparator.get(conf));
    }
  }

  [[nodiscard]] std::unique_ptr<OutputFormat> output(const JobPlan& plan, RecordTypes types,
                                                     const PartTypes& parts,
                                                     FileSystems& file_systems) const override {
    if (!shuffles_whole_lines(plan)) return JobKind::output(plan, types, parts, file_systems);
    Configuration conf = plan.settings;
    keys::kOutputSeparator.set(conf, "");
    return make_output_format(conf, types, parts, file_systems);
  }

  void check(const JobPlan& plan) const override {
    for (const auto& [kind, role, command] : commands_of(plan)) {
      check_shell_syntax(command, role, plan.settings);
    }
    if (plan.spec.sample_ranges == 0) check_order_options(plan);
    check_secondary_sort(plan);
  }

  void check_here(const JobPlan& plan, SideFiles& side_files) const override {
    const std::shared_ptr<TaskFolder> folder = side_files.make_task_folder("checks", false);
    for (const auto& [kind, role, command] : commands_of(plan)) {
      TaskContext stand_in({.plan = plan, .id = {{kind, 0}}, .side_files = &side_files}, folder);
      check_command(command, stand_in);
    }
  }

  void check_for_cluster(const JobPlan& plan, std::span<const SideFile> side_files) const override {
    const std::vector<CommandOfJob> commands = commands_of(plan);
    if (!commands.empty()) check_settings_fit_environment(plan.settings);
    for (const auto& [kind, role, command] : commands) {
      check_shipped_scripts(command, side_files, plan.settings);
    }
  }
};

}  // namespace

const JobKind& streaming_job() {
  static const StreamingJob kind;
  return kind;
}

}  // namespace quern
