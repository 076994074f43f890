#include "kinds/java/java_job.hpp"

#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "commit/committer.hpp"
#include "config/checks.hpp"
#include "config/keys/format.hpp"
#include "config/keys/hadoop_command.hpp"
#include "config/keys/job.hpp"
#include "jvm/java_runtime.hpp"
#include "kinds/java/java_formats.hpp"
#include "kinds/java/java_input.hpp"
#include "kinds/java/java_stages.hpp"

namespace quern {
namespace {

/// Runs a Java job's tasks. A replay uses it as it is, with no driver.
class JavaKind : public JobKind {
 public:
  explicit JavaKind(JavaHost host) : host_(std::move(host)) {}

  [[nodiscard]] std::unique_ptr<InputFormat> input(const JobPlan& plan,
                                                   FileSystems& file_systems) const override {
    return std::make_unique<JavaInput>(plan, file_systems, [&plan] { return plan.maps; });
  }

  void add_stages(const JobPlan& plan, Pipeline& pipeline) const override {
    add_java_stages(host_, plan, pipeline);
  }

  [[nodiscard]] std::unique_ptr<OutputFormat> output(const JobPlan& plan, RecordTypes types,
                                                     const PartTypes& parts,
                                                     FileSystems& file_systems) const override {
    Configuration conf = plan.settings;
    keys::kOutputFormat.set(
        conf, plan.spec.java.value().writes_lines ? "TextOutputFormat" : "NullOutputFormat");
    conf.unset(keys::kOutputByKey.name);
    return make_output_format(conf, types, parts, file_systems);
  }

 protected:
  mutable JavaHost host_;  ///< It learns its redirects when the work folder is known.
};

/// A job whose driver is running, and has planned it.
class SubmittedKind final : public JavaKind {
 public:
  SubmittedKind(JavaHost host, const Message& submission, JavaDriver& driver)
      : JavaKind(std::move(host)), submission_(submission), driver_(driver) {}

  [[nodiscard]] std::unique_ptr<InputFormat> input(const JobPlan& plan,
                                                   FileSystems& file_systems) const override {
    return std::make_unique<JavaInput>(plan, file_systems, [&, this] {
      return explain_java_splits(splits_in(submission_.at("splits")),
                                 submission_.at("input_format"), submission_.at("cuts_files"), plan,
                                 file_systems);
    });
  }

  /// Only Quern's own settings are checked, since Java code may read a setting of any other name.
  [[nodiscard]] Configuration settings_to_check(const JobPlan& plan) const override {
    Configuration own;
    for (const auto& [name, entry] : plan.settings.entries()) {
      if (name.starts_with("quern.") && !entry.from_site) own.set(name, entry.value);
    }
    return own;
  }

  void check(const JobPlan& plan) const override {
    for (const Message& problem : submission_.at("refusals")) fail_check(plan.settings, problem);
    if (plan.most_skipped > 0 && !has_output_folder()) {
      fail("{} needs an output folder, to list the skipped records in; run this job without it",
           keys::kSkipRecords.name);
    }
  }

  [[nodiscard]] bool has_output_folder() const override { return submission_.at("is_staged"); }

  void set_up(const JobPlan& plan, FileSystems& file_systems) const override {
    if (has_output_folder() && !file_systems.of(plan.work_folder).local_path(plan.work_folder)) {
      host_.output = plan.work_folder.uri();
    } else if (has_output_folder()) {
      host_.redirects[on_disk(output_of(plan, file_systems), file_systems)] =
          on_disk(plan.work_folder, file_systems);
    }
    driver_.set_up(host_);
  }

  [[nodiscard]] bool marks_success() const override { return true; }

  void commit(const JobPlan& plan, FileSystems& file_systems) const override {
    driver_.commit();
    if (!submission_.at("syncs_output") || !keys::kSyncOutput.get(plan.settings)) return;
    const Path output = output_of(plan, file_systems);
    FileSystem& file_system = file_systems.of(output);
    if (!file_system.status(output)) return;  // The user's committer has moved it.
    sync_tree(on_disk(output, file_systems));
    file_system.sync_folder(output.parent());
  }

 private:
  static Path output_of(const JobPlan& plan, FileSystems& file_systems) {
    return file_systems.qualify(Path(keys::kOutputPath.get(plan.settings)));
  }

  static std::string on_disk(const Path& path, FileSystems& file_systems) {
    return file_systems.of(path).local_path(path).value().path();
  }

  const Message& submission_;
  JavaDriver& driver_;
};

/// Each task gets the shared static fields as the one before it has left them.
void take_turns_with(const std::vector<std::string>& shared_fields, Configuration& conf) {
  // This throws for a malformed value, which the driver has read as false.
  static_cast<void>(keys::kShareStatics.get(conf));
  if (shared_fields.empty()) return;
  keys::kThreads.set(conf, 1);
  warn(
      formatted("tasks run one at a time, to share static fields as on Hadoop's local runner, "
                "which a cluster cannot do: {}",
                printable(joined(shared_fields, ", "))));
}

}  // namespace

JavaJob submitted_java_job(const Message& submission, std::shared_ptr<JvmPool> pool,
                           JavaDriver& driver) {
  JobPlan plan{.settings = Configuration::from_site_files(), .id = submission.at("id")};
  for (const auto& [name, value] : submission.at("settings").items()) {
    const std::string text = value;
    if (plan.settings.get_raw(name) != text) plan.settings.set(name, text);
  }
  keys::kFramework.set(plan.settings, "local");
  fit_threads_to_heaps(plan.settings);
  take_turns_with(submission.at("shared_fields"), plan.settings);
  plan.spec.input.api = submission.at("uses_new_api") ? JobApi::kMapreduce : JobApi::kMapred;
  plan.spec.java = {.jar = submission.at("jar"),
                    .class_path = submission.at("class_path"),
                    .text_format = submission.at("text_format"),
                    .writes_lines = submission.at("writes_lines"),
                    .sorts_in_jvm = submission.value("sorts_in_jvm", false),
                    .sorts_by_comparator = submission.value("sorts_by_comparator", false),
                    .has_combiner = submission.value("has_combiner", false),
                    .key_type = submission.value("key_type", FieldType::kBytes),
                    .static_fields = submission.at("static_fields"),
                    .for_tasks = submission.at("recorded")};
  const JavaHost host{.pool = std::move(pool), .unrecorded = submission.at("unrecorded")};
  return {std::move(plan), std::make_unique<SubmittedKind>(host, submission, driver),
          host.finished};
}

std::unique_ptr<JobKind> java_kind_for_replay(const JobPlan& plan) {
  if (!plan.spec.java) return make_java_formats_job(plan.settings, true);
  if (!plan.spec.java->static_fields.empty()) {
    warn(
        formatted("the job's tasks got values of static fields from its main, which the record "
                  "does not keep, so this task has their first values: {}",
                  joined(plan.spec.java->static_fields, ", ")));
  }
  const auto pool =
      std::make_shared<JvmPool>(JavaRuntime(plan.settings).task_command(), plan.settings);
  return std::make_unique<JavaKind>(JavaHost{.pool = pool, .is_replay = true});
}

}  // namespace quern
