#include "kinds/java/java_input.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "config/keys/format.hpp"
#include "config/keys/split.hpp"
#include "fs/hdfs_stand_in.hpp"

namespace quern {
namespace {

class NoRecords final : public RecordReader {
 public:
  [[nodiscard]] RecordTypes types() const override { return {}; }
  RecordSpan next() override { return {}; }
  [[nodiscard]] std::uint64_t bytes_read() const override { return 0; }
};

std::set<Path> paths_of(std::span<const InputSplit> splits) {
  std::set<Path> paths;
  for (const InputSplit& split : splits) {
    for (const FileRange& range : split.ranges) paths.emplace(range.path);
  }
  return paths;
}

bool is_on_disk(const Path& path, const Configuration& conf) {
  return path.is_local() || is_on_stand_in(path, conf);
}

std::vector<FileStatus> files_of(std::span<const InputSplit> splits, FileSystems& file_systems) {
  std::vector<FileStatus> files;
  for (const Path& path : paths_of(splits)) {
    auto file = file_systems.of(path).status(path);
    if (!file) fail("the input {} has gone", in_quotes(path.shown()));
    if (file->is_folder) {
      fail("the input {} is a folder inside an input folder; to read it too, set -D {}=true",
           in_quotes(path.shown()), keys::kRecursiveInput.name);
    }
    files.push_back(std::move(*file));
  }
  return files;
}

/// Orders the splits by file and offset, so that one key's values come in input order.
void number_by_files(std::vector<InputSplit>& splits) {
  std::vector<InputSplit*> sorted;
  sorted.reserve(splits.size());
  for (InputSplit& split : splits) sorted.push_back(&split);
  std::ranges::stable_sort(sorted, {}, [](const InputSplit* split) {
    using Place = std::pair<std::string_view, std::uint64_t>;
    return split->ranges.empty() ? Place() : Place(split->ranges[0].path, split->ranges[0].start);
  });
  for (std::size_t place = 0; place < sorted.size(); ++place) sorted[place]->order = place;
}

}  // namespace

std::vector<InputSplit> splits_in(const Message& list) {
  std::vector<InputSplit> splits;
  for (const Message& item : list) {
    InputSplit& split = splits.emplace_back();
    split.serialized = item.at("serialized");
    for (const Message& range : item.at("ranges")) {
      split.ranges.push_back(
          {Path(range.at("path").get<std::string>()).uri(), range.at("start"), range.at("length")});
    }
  }
  return splits;
}

JavaInput::JavaInput(const JobPlan& plan, FileSystems& file_systems, Planner planner)
    : checks_(plan.settings), file_systems_(file_systems), planner_(std::move(planner)) {
  if (!plan.spec.java || plan.spec.java->text_format.empty()) return;
  Configuration conf = plan.settings;
  keys::kInputFormat.set(conf, plan.spec.java->text_format);
  conf.unset(keys::kSpreadInput.name);
  text_ = make_input_format(conf, plan.spec.input, file_systems);
}

JobSplits JavaInput::plan(Configuration& conf, InputSpec& /*spec*/) {
  JobSplits plan = planner_();
  if (!text_) {
    pin_files_on_disk(plan.splits, conf);
    return plan;
  }
  for (const FileStatus& file : files_of(plan.splits, file_systems_)) {
    file_systems_.pin(file.path.uri(), file_systems_.of(file.path).pin(file));
  }
  return plan;
}

void JavaInput::pin_files_on_disk(std::span<const InputSplit> splits, const Configuration& conf) {
  for (const Path& path : paths_of(splits)) {
    if (!is_on_disk(path, conf)) continue;
    try {
      FileSystem& file_system = file_systems_.of(path);
      const std::optional<FileStatus> file = file_system.status(path);
      if (file && !file->is_folder && !file->is_special) {
        file_systems_.pin(path.uri(), file_system.pin(*file));
      }
    } catch (const Interrupted&) {
      throw;
    } catch (const Error&) {
      continue;  // A format may name a path that it never opens. If it does, the JVM reports it.
    }
  }
}

std::unique_ptr<RecordReader> JavaInput::open(const InputSplit& split) {
  return text_ ? text_->open(split) : std::make_unique<NoRecords>();
}

void JavaInput::check_early(std::span<const InputSplit> splits) {
  if (text_) text_->check_early(splits);
}

void JavaInput::check_after_reading(const InputSplit& split) {
  if (text_) return;
  for (const FileRange& range : split.ranges) {
    const std::optional<FileVersion> version = file_systems_.pinned(range.path);
    if (!version) continue;
    const Path path(range.path);
    FileSystem& file_system = file_systems_.of(path);
    if (!file_system.status(path)) continue;  // A mapper may remove a file that it has read.
    try {
      std::array<char, 1> byte{};
      file_system.open_version(path, *version, 0, byte.size())->read(byte);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      checks_.fail(error.what());
    }
  }
}

JobSplits explain_java_splits(std::vector<InputSplit> splits, const std::string& format,
                              bool cuts_files, const JobPlan& plan, FileSystems& file_systems) {
  number_by_files(splits);
  JobSplits explained;
  const auto starts_on_disk = [&](const InputSplit& split) {
    return !split.ranges.empty() && is_on_disk(Path(split.ranges[0].path), plan.settings);
  };
  if (cuts_files && std::ranges::all_of(splits, starts_on_disk)) {
    Configuration conf = plan.settings;
    conf.unset(keys::kMapHint.name);  // Hadoop's client has set it to the outcome.
    explained = plan_job_splits(files_of(splits, file_systems), {.api = plan.spec.input.api}, conf,
                                file_systems);
    if (plan.spec.input.api == JobApi::kMapred) explained.setting_for_all_cores.clear();
  }
  if (explained.reason.empty() || explained.splits.size() != splits.size()) {
    explained = {.reason = formatted("{}: that is how many splits {} made",
                                     counted(splits.size(), "map task"), printable(format))};
  }
  explained.splits = std::move(splits);
  explained.is_in_task_order = true;
  return explained;
}

}  // namespace quern
