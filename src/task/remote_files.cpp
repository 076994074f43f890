#include "task/remote_files.hpp"

#include <algorithm>
#include <map>

#include "config/keys/job.hpp"
#include "fs/s3/s3.hpp"

namespace quern {
namespace {

/// None unless the engine itself reads the range from S3. What a Java format reads is not pinned.
std::optional<FileVersion> version_on_s3(const FileRange& range, const FileSystems& file_systems) {
  return is_on_s3(range.path) ? file_systems.pinned(range.path) : std::nullopt;
}

}  // namespace

bool uploads_output(const JobPlan& plan) {
  return !plan.spec.java && is_on_s3(keys::kOutputPath.get(plan.settings));
}

void add_transfer_memory(JobPlan& plan, const FileSystems& file_systems) {
  const Configuration& conf = plan.settings;
  if (keys::kFramework.get(conf) != "local") return;
  const auto is_read_from_s3 = [&](const FileRange& range) {
    return version_on_s3(range, file_systems).has_value();
  };
  if (std::ranges::any_of(plan.maps.splits, [&](const InputSplit& split) {
        return std::ranges::any_of(split.ranges, is_read_from_s3);
      })) {
    plan.map_codec_memory += s3_reader_memory(conf);
  }
  if (uploads_output(plan)) {
    (plan.reducers == 0 ? plan.map_codec_memory : plan.reduce_codec_memory) +=
        s3_writer_memory(conf);
  }
}

std::vector<std::unique_ptr<Interface>> expect_maps(
    const JobPlan& plan, std::span<const std::vector<std::uint32_t>> groups,
    FileSystems& file_systems) {
  std::map<FileSystem*, std::vector<ExpectedRead>> reads;
  for (const std::vector<std::uint32_t>& group : groups) {
    for (const std::uint32_t task : group) {
      for (const FileRange& range : plan.maps.splits[task].ranges) {
        const std::optional<FileVersion> version = version_on_s3(range, file_systems);
        if (!version) continue;
        const Path path(range.path);
        reads[&file_systems.of(path)].push_back({path, *version, range.start, range.length});
      }
    }
  }
  std::vector<std::unique_ptr<Interface>> hints;
  hints.reserve(reads.size());
  for (const auto& [file_system, own] : reads) hints.push_back(file_system->expect(own));
  return hints;
}

}  // namespace quern
