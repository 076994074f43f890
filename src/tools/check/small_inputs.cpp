#include "tools/check/small_inputs.hpp"

#include <algorithm>
#include <functional>

#include "config/keys/job.hpp"
#include "fs/glob.hpp"

namespace quern {
namespace {

constexpr std::size_t kMostSmallInputs = 4;
/// Together they may have this much, or as much as the sample if that is more.
constexpr std::uint64_t kRoomForSmallInputs = 64 << 20;
/// Each trial starts a command for each file.
constexpr std::size_t kMostSmallFiles = 256;

struct InputFiles {
  std::uint64_t bytes = 0;
  std::set<std::string> files;
};

/// The files of the small inputs, where `input_of` names the input that a file belongs to.
std::set<std::string> small_among(const std::vector<InputSplit>& splits, std::uint64_t room,
                                  const std::function<std::string(const std::string&)>& input_of) {
  std::map<std::string, InputFiles> by_name;
  for (const InputSplit& split : splits) {
    for (const FileRange& range : split.ranges) {
      InputFiles& input = by_name[input_of(range.path)];
      input.bytes += range.length;
      input.files.insert(range.path);
    }
  }
  std::vector<InputFiles> inputs;
  for (auto& [name, input] : by_name) {
    if (input.bytes > 0) inputs.push_back(std::move(input));
  }
  std::ranges::stable_sort(inputs, {}, &InputFiles::bytes);
  std::set<std::string> files;
  for (InputFiles& input : std::span(inputs).first(std::min(inputs.size(), kMostSmallInputs))) {
    if (input.bytes > std::min(room, inputs.back().bytes / 2)) break;
    if (files.size() + input.files.size() > kMostSmallFiles) continue;
    room -= input.bytes;
    files.merge(input.files);
  }
  return files;
}

}  // namespace

std::set<std::string> files_of_small_inputs(const JobPlan& plan, FileSystems& file_systems,
                                            std::uint64_t sample_bytes) {
  const std::vector<InputSplit>& splits = plan.maps.splits;
  const std::uint64_t room = std::max(kRoomForSmallInputs, sample_bytes);
  const auto paths = input_path_by_file(plan, file_systems);
  auto files = small_among(splits, room, [&](const auto& file) { return paths.at(file); });
  // One pattern or folder may hold both sides of a join.
  if (files.empty()) {
    files = small_among(splits, room, [](const auto& file) { return Path(file).parent().uri(); });
  }
  return files.empty() ? small_among(splits, room, std::identity()) : files;
}

std::map<std::string, std::string> input_path_by_file(const JobPlan& plan,
                                                      FileSystems& file_systems) {
  std::map<std::string, std::string> by_match;
  for (const std::string& path : split_path_list(keys::kInputPaths.get(plan.settings))) {
    const Path pattern = qualify_pattern(file_systems, Path(path));
    for (const FileStatus& match : glob(file_systems.of(pattern), pattern)) {
      by_match.emplace(match.path.uri(), path);
    }
  }
  std::map<std::string, std::string> by_file;
  for (const InputSplit& split : plan.maps.splits) {
    for (const FileRange& range : split.ranges) {
      Path above(range.path);
      while (!by_match.contains(above.uri()) && above.path() != "/") above = above.parent();
      by_file.emplace(range.path, by_match[above.uri()]);
    }
  }
  return by_file;
}

}  // namespace quern
