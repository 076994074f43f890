#include <array>
#include <quern/detail/job_settings.hpp>

#include "api/task_entry.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "config/checks.hpp"
#include "config/keys/all.hpp"
#include "engine/run_job.hpp"
#include "kinds/cpp/cpp_job.hpp"
#include "kinds/cpp/named_outputs.hpp"
#include "kinds/cpp/registry.hpp"
#include "task/several_inputs.hpp"

namespace quern::detail {
namespace {

std::string shown_format(const FormatSettings& format) {
  std::vector<std::string> values;
  for (const auto& [key, value] : format) values.push_back(in_quotes(value));
  return joined(values, " ");
}

/// Tells the driver of a job's progress, and stops the job when the driver asks.
class DriverLink final : public JobObserver {
 public:
  DriverLink(const std::function<void(Progress)>& report, const std::stop_token& stop)
      : report_(report), stop_(stop) {}

  void job_started(const PlannedJob& /*job*/, const SideFiles* /*side_files*/) override {
    progressed({});
  }
  void progressed(JobProgress progress) override {
    if (report_) report_({progress.map, progress.reduce});
    if (stop_.stop_requested()) throw Interrupted();
  }

 private:
  const std::function<void(Progress)>& report_;
  const std::stop_token& stop_;
};

}  // namespace

JobSettings::JobSettings(Configuration settings, std::string_view name)
    : plan_(std::make_unique<JobPlan>()) {
  plan_->settings = std::move(settings);
  plan_->spec.input.api = JobApi::kMapreduce;
  if (!name.empty()) keys::kJobName.set(conf(), name);
}

JobSettings::~JobSettings() = default;

Configuration& JobSettings::conf() const { return plan_->settings; }

void JobSettings::add_input(std::string_view paths) {
  if (paths.empty()) fail("an input path is empty");
  calls_.try_emplace("input");
  keys::kInputPaths.append(conf(), paths);
}

void JobSettings::add_mapped_input(std::string_view paths, const InputChoice& format,
                                   std::size_t mapper) {
  if (paths.empty()) fail("an input path is empty");
  calls_.try_emplace("input");
  JobSpec::Input& input = plan_->spec.inputs.emplace_back();
  input.settings = {format.settings.begin(), format.settings.end()};
  input.settings.emplace(keys::kInputPaths.name, paths);
  assign_class(input.classes, Role::kMapper, mapper);
}

void JobSettings::set_reader_of_last_input(std::size_t reader) {
  assign_class(plan_->spec.inputs.back().classes, Role::kReader, reader);
}

void JobSettings::set_row_input(std::int64_t rows, int tasks) {
  if (rows < 0 || tasks < 1) fail("{} rows cannot be shared among {} tasks", rows, tasks);
  note_choice("input_rows", std::to_string(rows));
  plan_->spec.rows = {static_cast<std::uint64_t>(rows), static_cast<std::uint64_t>(tasks)};
}

void JobSettings::set_input_format(const InputChoice& format) {
  note_choice("input_format", shown_format(format.settings));
  plan_->spec.classes.erase("reader");
  replace_format(input_format_, format.settings);
}

void JobSettings::set_output(std::string_view folder) {
  note_choice("output", in_quotes(folder));
  keys::kOutputPath.set(conf(), folder);
}

void JobSettings::set_output_format(const OutputChoice& format) {
  note_choice("output_format", shown_format(format.settings));
  replace_format(output_format_, format.settings);
}

void JobSettings::add_named_output(std::string_view name, const OutputChoice& format,
                                   std::size_t class_number) {
  if (!calls_.try_emplace("named_output " + std::string(name)).second) {
    problems_.push_back(
        formatted("named_output() was called twice for {}; give each output a name of its own",
                  in_quotes(name)));
  }
  std::vector<JobSpec::NamedOutput>& outputs = plan_->spec.named_outputs;
  std::erase_if(outputs, [&](const JobSpec::NamedOutput& each) { return each.name == name; });
  outputs.push_back(
      describe_named_output(name, {format.settings.begin(), format.settings.end()}, class_number));
}

void JobSettings::set_compression(Compression compression) {
  constexpr std::array kNames{"gzip", "deflate", "bzip2", "snappy", "lz4", "zstd"};
  keys::kCompressOutput.set(conf(), true);
  keys::kOutputCodec.set(conf(), kNames.at(static_cast<std::size_t>(compression)));
}

void JobSettings::set_lazy_output() { keys::kLazyOutput.set(conf(), true); }

void JobSettings::set_reducers(int count) {
  calls_.try_emplace("reducers");
  keys::kReducers.set(conf(), count);
}

void JobSettings::set_class(Role role, std::size_t class_number) {
  constexpr std::array kCalls{"reader", "mapper", "combiner", "partitioner", "sort_by", "reducer"};
  note_choice(kCalls.at(static_cast<std::size_t>(role)), name_of_class(class_number));
  assign_class(plan_->spec.classes, role, class_number);
}

void JobSettings::set_descending() {
  calls_.try_emplace("sort_descending");
  plan_->spec.descending = true;
}

void JobSettings::set_total_order() {
  calls_.try_emplace("total_order");
  plan_->spec.total_order = true;
}

void JobSettings::set_group_parts(int parts) {
  if (parts < 1) fail("secondary_sort must group by at least one part of the key");
  note_choice("secondary_sort", std::to_string(parts));
  plan_->spec.group_parts = static_cast<std::uint32_t>(parts);
}

void JobSettings::add_to_cache(CacheList list, std::string_view uri) {
  std::string entry;
  for (const char byte : uri) entry += byte == ',' ? "%2C" : std::string(1, byte);
  const bool is_file = list == CacheList::kFiles || list == CacheList::kClasspathFiles;
  (is_file ? keys::kCacheFiles : keys::kCacheArchives).append(conf(), entry);
  if (list == CacheList::kClasspathFiles) keys::kClasspathFiles.append(conf(), entry);
  if (list == CacheList::kClasspathArchives) keys::kClasspathArchives.append(conf(), entry);
}

void JobSettings::set_quiet() { keys::kQuiet.set(conf(), true); }

void JobSettings::set_progress_report(std::function<void(Progress)> report) {
  report_progress_ = std::move(report);
}

void JobSettings::note_lost_state(const std::type_info& function) {
  problems_.push_back(formatted(
      "the {} that the job was given has a state, but tasks construct their own and would not get "
      "it; put its parameters in the Configuration, which setup(const Configuration&) can read",
      type_name(function)));
}

void JobSettings::note_choice(std::string_view call, std::string argument) {
  const auto [earlier, is_first] = calls_.try_emplace(std::string(call), argument);
  if (is_first || earlier->second == argument) return;
  problems_.push_back(formatted(
      "{0}() was called with {1} and then with {2}, and the first would be dropped; call {0}() "
      "once, or run two jobs",
      call, earlier->second, argument));
  earlier->second = std::move(argument);
}

void JobSettings::replace_format(FormatSettings& current, const FormatSettings& next) {
  for (const auto& [key, value] : current) {
    // A value that the driver has changed since is its own, and stays.
    if (conf().get_raw(key) == value) conf().unset(key);
  }
  current = next;
  for (const auto& [key, value] : current) conf().set(key, value);
}

void JobSettings::check_calls() const {
  for (const std::string& problem : problems_) fail_check(conf(), problem);
  const auto exclude = [&](std::string_view cause, std::initializer_list<std::string_view> calls) {
    for (const std::string_view call : calls) {
      if (!calls_.contains(call)) continue;
      fail_check(conf(),
                 formatted("{}() has no effect on a job with {}; remove one of the two calls", call,
                           cause));
    }
  };
  if (plan_->spec.rows) exclude("input_rows()", {"input", "input_format", "reader"});
  if (!plan_->spec.inputs.empty() && !keys::kInputPaths.is_set(conf())) {
    exclude("only inputs that have their own mappers", {"mapper", "reader"});
  }
  if (calls_.contains("reader")) {
    const bool reader_is_last = plan_->spec.classes.contains("reader");
    if (reader_is_last) exclude("reader()", {"input_format"});
    if (!reader_is_last) exclude("input_format()", {"reader"});
  }
  // Only the call counts: -D mapreduce.job.reduces=0 is a way to see the map output, as in Hadoop.
  if (calls_.contains("reducers") && keys::kReducers.get(conf()) == 0) {
    exclude("reducers(0)", {"reducer", "combiner", "partitioner", "sort_by", "sort_descending",
                            "secondary_sort", "total_order"});
  }
}

Counters JobSettings::run(const std::stop_token& stop) {
  run_task_if_asked();
  check_calls();
  calls_.clear();
  problems_.clear();
  JobPlan plan = *plan_;
  plan.executable = executable_path();
  gather_inputs(plan);
  name_part_types(plan);
  if (stop.stop_requested()) throw Cancelled();
  DriverLink link(report_progress_, stop);
  Counters counters;
  try {
    counters = run_job(std::move(plan), cpp_job(), &link);
  } catch (const Interrupted& error) {
    if (error.signal() == 0 && stop.stop_requested()) throw Cancelled();
    throw;
  }
  if (report_progress_) report_progress_({1, 1});
  return counters;
}

}  // namespace quern::detail
