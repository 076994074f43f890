#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "cli/splits/request.hpp"
#include "cli/subcommands.hpp"
#include "config/class_name.hpp"
#include "config/keys/format.hpp"
#include "config/keys/job.hpp"
#include "format/combined_plan.hpp"
#include "kinds/java/java_formats.hpp"
#include "kinds/streaming/streaming_job.hpp"
#include "split/advice.hpp"
#include "split/explain/explanation.hpp"
#include "split/explain/plan_json.hpp"
#include "split/explain/task_list.hpp"
#include "split/layout_json.hpp"

namespace quern::cli {
namespace {

using planning::Cutter;
using planning::Layout;

constexpr std::string_view kSplitsUsage = R"(Usage: quern splits [OPTIONS] PATH...
       quern splits [OPTIONS] STREAMING-OPTIONS
       quern splits [OPTIONS] --layout FILE

Plans input splits exactly as Hadoop does, and explains how many map tasks a job would get and
where they would run. It takes all the options of 'quern streaming', such as -inputformat.

Options:
  --api mapred|mapreduce  Plan as Streaming does (the default), or as C++ jobs do.
  -D KEY=VALUE            Set a setting. -conf FILE, -fs URI and -jt work as for a job.
  --layout FILE           Plan for a described cluster in place of paths.
  --save-layout FILE      Also write the files and their blocks, for --layout.
  --split N               Show how split N came by its hosts.
  --want-maps N           Find the settings that come nearest to N map tasks.
  --json                  Print every split, as JSON.
  --hadoop 1|3            Plan as Hadoop 1.2.1 does, or as 3.4.2 does (the default).

Examples:
  quern splits 'logs/2024-*'
  quern splits -D quern.input.pack=true -input logs -mapper cat
  quern splits --want-maps 40 hdfs:///data/clicks
  quern splits --save-layout cluster.json hdfs:///data/clicks
  quern splits --layout cluster.json -D mapreduce.job.maps=7 --split 2
)";

enum class Planner {
  kByFile,    ///< Hadoop's FileInputFormat, which needs only the files' sizes and blocks.
  kCombined,  ///< Packing of files into splits, which needs no more than that either.
  kOfJob,     ///< Any other: the job itself is asked, and may read the files.
};

Planner planner_of(const JobPlan& job) {
  const Configuration& conf = job.settings;
  if (!job.spec.inputs.empty() || !job.spec.input.record_reader.empty() ||
      keys::kSpreadInput.get(conf)) {
    return Planner::kOfJob;
  }
  const std::string format = keys::kInputFormat.get(conf);
  if (stock_class_name(format) == "CombineTextInputFormat") return Planner::kCombined;
  if (!is_one_of(stock_class_name(format), {"TextInputFormat", "KeyValueTextInputFormat"})) {
    return Planner::kOfJob;
  }
  return keys::kPackInput.get(conf) ? Planner::kCombined : Planner::kByFile;
}

Layout layout_for(const SplitsRequest& request) {
  if (request.layout) {
    Layout layout = planning::read_layout(*request.layout);
    // JSON gives the hosts of a described cluster exactly as Hadoop would.
    return request.json ? std::move(layout) : planning::with_nodes_named_by_host(std::move(layout));
  }
  Configuration conf = request.job.settings;
  FileSystems file_systems(conf);
  return planning::locate_blocks(find_input_files(conf, file_systems), file_systems);
}

JobSplits splits_of_job(JobPlan job) {
  job.id = "splits_" + random_token();
  FileSystems file_systems(job.settings);
  const auto with_java = make_java_formats_job(job.settings, false);
  plan_splits(with_java ? *with_java : streaming_job(), job, file_systems);
  return std::move(job.maps);
}

/// Whether the cutter's arithmetic accounts for every split of the job's.
bool cutter_explains(const Cutter& cutter, const JobSplits& plan) {
  if (cutter.count() != plan.splits.size()) return false;
  const std::vector<std::size_t> tasks = planning::tasks_of_splits(plan);
  auto task = tasks.begin();
  for (const planning::LayoutFile& file : cutter.files()) {
    const planning::FileCut cut = cutter.cut(file);
    for (std::uint64_t index = 0; index < cut.count; ++index) {
      const std::vector<FileRange>& ranges = plan.splits[*task++].ranges;
      if (ranges.size() != 1 || ranges[0].path != file.path ||
          ranges[0].start != index * cut.size || ranges[0].length != cut.length_of(index)) {
        return false;
      }
    }
  }
  return true;
}

/// Whether the job's input format plans as the cutter does, also with the settings that --want-maps
/// would advise.
bool follows_cutter(const SplitsRequest& request, const Cutter& cutter, const JobSplits& plan) {
  const Configuration& conf = request.job.settings;
  const std::string format = keys::kInputFormat.get(conf);
  // These could agree by chance, and would then be explained by the wrong rule.
  if (!request.job.spec.inputs.empty() || keys::kPackInput.get(conf) ||
      !is_native_input_format(format) ||
      is_one_of(stock_class_name(format), {"NLineInputFormat", "CombineSequenceFileInputFormat"})) {
    return false;
  }
  if (!cutter_explains(cutter, plan)) return false;
  if (!request.wanted_maps) return true;
  const planning::TaskCountChoice choice = nearest_task_count(cutter, *request.wanted_maps);
  JobPlan changed = request.job;
  for (const auto& [knob, value] : choice.changes)
    changed.settings.set(planning::setting_of(knob).name, value);
  return splits_of_job(std::move(changed)).splits.size() == choice.count;
}

void answer_for_cuts(SplitsRequest& request, const Layout& layout, const Cutter& cutter) {
  if (request.wanted_maps && !request.json) {
    return print(explain_wanted_count(layout, cutter, *request.wanted_maps));
  }
  static_cast<void>(cutter.checked_count());
  std::ranges::move(advice_on(cutter, request.job.settings), std::back_inserter(request.advice));
  if (request.json) return print_plan_json(layout, cutter, request.advice, request.wanted_maps);
  print(request.split ? explain_split(layout, cutter, *request.split)
                      : explain_plan(layout, cutter, request.advice));
}

void answer_for_tasks(const SplitsRequest& request, const Layout& layout, JobSplits plan,
                      const std::optional<planning::TaskCountChoice>& choice = std::nullopt) {
  plan.advice.insert(plan.advice.begin(), request.advice.begin(), request.advice.end());
  if (request.json) return print_tasks_json(plan, layout, choice);
  print(request.split ? explain_task(plan, layout, *request.split) : explain_tasks(plan, layout));
}

void answer_for_combined(const SplitsRequest& request, const Layout& layout) {
  Configuration conf = request.job.settings;
  const planning::LocatedFiles input = located_files_of(layout);
  std::optional<planning::TaskCountChoice> choice;
  if (request.wanted_maps) choice = nearest_combined_count(input, conf, *request.wanted_maps);
  if (choice && !request.json) {
    print(describe_choice(*choice, {}, *request.wanted_maps));
    if (choice->changes.empty()) return;
    conf.set(planning::setting_of(choice->changes[0].knob).name, choice->changes[0].value);
  }
  JobSplits plan = plan_combined(input, true, conf);
  put_in_task_order(plan.splits, conf);
  answer_for_tasks(request, layout, std::move(plan), choice);
}

void answer(SplitsRequest& request) {
  Configuration& conf = request.job.settings;
  const Planner planner = planner_of(request.job);
  if (planner != Planner::kByFile && request.options.release == HadoopRelease::k1) {
    fail_usage("--hadoop 1 plans only plain text input, with no other format and no packing");
  }
  if (planner == Planner::kOfJob && request.layout) {
    fail_usage(
        "this input is planned from what its files hold; give their paths in place of --layout");
  }
  const planning::SplitSettings settings =
      request.layout ? planning::read_split_settings(conf, request.options, planning::kClusterHint)
                     : planning::read_job_split_settings(conf, request.options);
  const Layout layout = layout_for(request);
  if (request.layout_to_save) write_layout(layout, *request.layout_to_save);
  if (planner == Planner::kCombined) {
    // A layout describes a cluster, where this machine's cores do not count.
    if (request.layout) keys::kFramework.set(conf, "yarn");
    return answer_for_combined(request, layout);
  }
  const Cutter cutter(layout.files(), settings);
  if (planner == Planner::kByFile) return answer_for_cuts(request, layout, cutter);
  JobSplits plan = splits_of_job(request.job);
  if (follows_cutter(request, cutter, plan)) return answer_for_cuts(request, layout, cutter);
  if (request.wanted_maps) {
    fail_usage("--want-maps cannot foretell this input's plan, which now has {}", plan.reason);
  }
  answer_for_tasks(request, layout, std::move(plan));
}

}  // namespace

int run_splits(Words words) {
  if (auto request = parse_splits_request(words)) {
    answer(*request);
  } else {
    print(kSplitsUsage);
  }
  return 0;
}

}  // namespace quern::cli
