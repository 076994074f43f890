#include "kinds/cpp/cpp_job.hpp"

#include "base/error.hpp"
#include "config/checks.hpp"
#include "config/keys/format.hpp"
#include "config/keys/job.hpp"
#include "kinds/cpp/class_input.hpp"
#include "kinds/cpp/class_rules.hpp"
#include "kinds/cpp/registry.hpp"
#include "kinds/cpp/row_input.hpp"
#include "kinds/cpp/showing_sink.hpp"
#include "kinds/stock/sort_checks.hpp"
#include "task/several_inputs.hpp"

namespace quern {
namespace {

using detail::RecordInfo;
using detail::Role;
using detail::UserClass;

/// Chains of calls are checked as they compile. This is for jobs put together in other ways.
void require_fit(const UserClass& writer, const RecordInfo& written, const UserClass& reader) {
  const auto fits = [](const detail::TypeInfo& given, const detail::TypeInfo& wanted) {
    return *given.identity == *wanted.identity || wanted.stored_as == FieldType::kNull;
  };
  if (fits(written.key, reader.input.key) && fits(written.value, reader.input.value)) return;
  fail("{} writes <{}, {}>, but {} reads <{}, {}>", type_name(*writer.identity),
       type_name(*written.key.identity), type_name(*written.value.identity),
       type_name(*reader.identity), type_name(*reader.input.key.identity),
       type_name(*reader.input.value.identity));
}

void require_same_output(const UserClass& one, const UserClass& other) {
  if (*one.output.key.identity == *other.output.key.identity &&
      *one.output.value.identity == *other.output.value.identity) {
    return;
  }
  fail("{} and {} write different types, but all of a job's mappers must write the same",
       type_name(*one.identity), type_name(*other.identity));
}

/// The types of the map output, if any class of the job names them.
RecordInfo map_output_info(const JobSpec& spec) {
  std::optional<UserClass> writer = find_class(spec, Role::kReader);
  if (const auto mapper = find_class(spec, Role::kMapper)) {
    if (writer) require_fit(*writer, writer->output, *mapper);
    writer = mapper;
  }
  std::optional<RecordInfo> info = writer ? std::optional(writer->output) : std::nullopt;
  for (const Role role : {Role::kCombiner, Role::kPartitioner, Role::kSortKey, Role::kReducer}) {
    const auto user = find_class(spec, role);
    if (user && writer) require_fit(*writer, writer->output, *user);
    if (user && !info) info = user->input;
  }
  return info.value_or(RecordInfo{});
}

class CppJob final : public JobKind {
 public:
  [[nodiscard]] std::unique_ptr<InputFormat> input(const JobPlan& plan,
                                                   FileSystems& file_systems) const override {
    const auto reader = find_class(plan.spec, Role::kReader);
    return plan.spec.rows ? make_row_input(*plan.spec.rows)
           : reader       ? make_class_input(*reader, plan.settings, file_systems)
                          : JobKind::input(plan, file_systems);
  }

  void add_stages(const JobPlan& plan, Pipeline& pipeline) const override {
    const JobSpec& spec = plan.spec;
    const RecordInfo map_output = map_output_info(spec);
    const auto mapper = find_class(spec, Role::kMapper);
    pipeline.mapper =
        mapper ? make_class_stage(*mapper, StageRole::kMapper) : make_identity_stage();
    pipeline.shuffle = cpp_shuffle_rules(
        plan, pipeline.mapper->output_types(pipeline.input->types()), map_output.key);
    if (pipeline.shuffle.partitions > 0) {
      add_reduce_side(pipeline, plan, map_output);
    } else if (!has_typed_output(plan.settings)) {
      pipeline.mapper = with_fields_shown(std::move(pipeline.mapper), map_output);
    }
  }

  void check(const JobPlan& plan) const override {
    check_secondary_sort(plan);
    if (!plan.spec.named_outputs.empty() && keys::kOutputByKey.get(plan.settings)) {
      fail_check(plan.settings,
                 "a key's folder could be taken for a named output's; give text_by_key() to a "
                 "named output instead");
    }
  }

 private:
  static void add_reduce_side(Pipeline& pipeline, const JobPlan& plan,
                              const RecordInfo& map_output) {
    const JobSpec& spec = plan.spec;
    if (const auto combiner = find_class(spec, Role::kCombiner)) {
      pipeline.combiner = make_class_stage(*combiner, StageRole::kCombiner);
    }
    const auto reducer = find_class(spec, Role::kReducer);
    const KeyGrouping grouping = key_grouping(spec, map_output.key);
    pipeline.group_order = make_group_order(pipeline.shuffle.order.get(), grouping);
    pipeline.reducer =
        reducer ? make_class_stage(*reducer, StageRole::kReducer, grouping) : make_identity_stage();
    if (!has_typed_output(plan.settings)) {
      pipeline.reducer =
          with_fields_shown(std::move(pipeline.reducer), reducer ? reducer->output : map_output);
    }
  }
};

void name_part_types_of_one_input(JobPlan& plan) {
  const Configuration& conf = plan.settings;
  JobSpec& spec = plan.spec;
  const RecordInfo map_output = map_output_info(spec);
  // A job with no classes knows no types, and needs none unless it stores its records again.
  if (map_output.key.identity == nullptr && !has_typed_output(conf)) return;
  const auto mapper = find_class(spec, Role::kMapper);
  const RecordInfo& read = mapper ? mapper->input : map_output;
  spec.input.read_as = {part_types_of(read.key), part_types_of(read.value)};

  const auto reducer = find_class(spec, Role::kReducer);
  const RecordInfo& written =
      reducer && keys::kReducers.get(conf) > 0 ? reducer->output : map_output;
  spec.output_parts = output_parts_of(written);
}

}  // namespace

void name_part_types(JobPlan& plan) {
  if (plan.spec.inputs.empty()) return name_part_types_of_one_input(plan);
  std::optional<UserClass> earlier;
  for (std::size_t index = 0; index < plan.spec.inputs.size(); ++index) {
    JobPlan own = plan_of_input(plan, index);
    name_part_types_of_one_input(own);
    plan.spec.inputs[index].input = own.spec.input;
    const auto mapper = find_class(own.spec, Role::kMapper);
    if (!mapper) continue;
    if (earlier) require_same_output(*earlier, *mapper);
    earlier = mapper;
    plan.spec.output_parts = own.spec.output_parts;
  }
}

const JobKind& cpp_job() {
  static const CppJob kind;
  return kind;
}

}  // namespace quern
