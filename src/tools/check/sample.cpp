#include "tools/check/sample.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "base/text.hpp"
#include "config/keys/split.hpp"
#include "task/several_inputs.hpp"
#include "tools/check/small_inputs.hpp"

namespace quern {
namespace {

constexpr std::uint64_t kSplitsSampled = 8;
/// Starting a command costs about as much as feeding it this many bytes.
constexpr std::uint64_t kWeightOfSplit = 64 << 10;
constexpr std::uint64_t kNoLimit = std::numeric_limits<std::uint64_t>::max();

std::uint64_t most_splits(std::uint64_t sample_bytes) {
  return std::max(kSplitsSampled, sample_bytes / kWeightOfSplit);
}

class StartReader final : public RecordReader {
 public:
  StartReader(std::unique_ptr<RecordReader> reader, std::uint64_t bytes)
      : reader_(std::move(reader)), left_(bytes) {}

  [[nodiscard]] RecordTypes types() const override { return reader_->types(); }
  [[nodiscard]] std::uint64_t bytes_read() const override { return reader_->bytes_read(); }

  RecordSpan next() override {
    const RecordSpan batch = left_ == 0 ? RecordSpan() : reader_->next();
    std::size_t count = 0;
    for (; count < batch.size() && left_ > 0; ++count) {
      left_ -=
          std::min<std::uint64_t>(left_, batch[count].key.size() + batch[count].value.size() + 1);
    }
    return batch.first(count);
  }

 private:
  std::unique_ptr<RecordReader> reader_;
  std::uint64_t left_;
};

class LimitedFormat final : public InputFormat {
 public:
  LimitedFormat(std::unique_ptr<InputFormat> format, std::uint64_t bytes,
                const std::set<std::string>& whole_files)
      : format_(std::move(format)), bytes_(bytes), whole_files_(whole_files) {}

  JobSplits plan(Configuration& conf, InputSpec& spec) override {
    return format_->plan(conf, spec);
  }
  [[nodiscard]] RecordTypes types() const override { return format_->types(); }
  [[nodiscard]] bool hides_key() const override { return format_->hides_key(); }
  [[nodiscard]] bool keys_are_offsets() const override { return format_->keys_are_offsets(); }

  std::unique_ptr<RecordReader> open(const InputSplit& split) override {
    if (split.length() <= bytes_ || whole_files_.contains(split.ranges[0].path))
      return format_->open(split);
    return std::make_unique<StartReader>(format_->open(split), bytes_);
  }

 private:
  std::unique_ptr<InputFormat> format_;
  std::uint64_t bytes_;
  const std::set<std::string>& whole_files_;
};

std::map<std::string, std::uint64_t> ranges_by_file(const std::vector<InputSplit>& splits) {
  std::map<std::string, std::uint64_t> counts;
  for (const InputSplit& split : splits) {
    for (const FileRange& range : split.ranges) ++counts[range.path];
  }
  return counts;
}

}  // namespace

InputSample::InputSample(const JobKind& kind, JobPlan& plan, FileSystems& file_systems,
                         std::uint64_t most_bytes)
    : bytes_per_split_(kNoLimit) {
  plan_splits(kind, plan, file_systems);
  std::vector<InputSplit>& planned = plan.maps.splits;
  std::ranges::sort(planned, {}, &InputSplit::order);
  input_bytes_ = total_length(planned);
  find_cuttable_files(kind, plan, file_systems);
  if (input_bytes_ > most_bytes || planned.size() > most_splits(most_bytes)) {
    whole_files_ = files_of_small_inputs(plan, file_systems, most_bytes);
  }
  const std::set<std::size_t> chosen =
      choose_splits(planned, input_path_by_file(plan, file_systems), most_bytes);
  for (std::size_t place = 0; place < planned.size(); ++place) {
    const std::size_t input = plan.spec.inputs.empty() ? 0 : input_of(planned[place], plan.spec);
    if (chosen.contains(place)) keep_coarse_files_uncut(planned[place], kind, plan, file_systems);
    take(planned[place], input, chosen.contains(place) ? bytes_per_split_ : 0);
  }
}

/// Finds the files that the job's own planner cuts further when it is asked for more splits. So a
/// compressed file stays whole, and so does one for which the job sets a large minimum split size.
void InputSample::find_cuttable_files(const JobKind& kind, JobPlan plan,
                                      FileSystems& file_systems) {
  auto before = ranges_by_file(plan.maps.splits);
  const std::uint64_t wanted = std::min<std::uint64_t>(4 * plan.maps.splits.size() + 16, 1 << 22);
  keys::kMapHint.set(plan.settings, wanted);
  keys::kSplitMaxSize.set(plan.settings, input_bytes_ / wanted + 1);
  plan_splits(kind, plan, file_systems);
  for (const auto& [path, count] : ranges_by_file(plan.maps.splits)) {
    if (count > before[path]) cuttable_.insert(path);
  }
}

/// Where records come in large blocks, as in Parquet's row groups, the start of a range may own
/// none. Such a file is sampled as one that cannot be cut.
void InputSample::keep_coarse_files_uncut(const InputSplit& split, const JobKind& kind,
                                          const JobPlan& plan, FileSystems& file_systems) {
  for (const FileRange& range : split.ranges) {
    if (range.length <= bytes_per_split_ || !cuttable_.contains(range.path)) continue;
    const JobPlan own =
        plan.spec.inputs.empty() ? plan : plan_of_input(plan, input_of(split, plan.spec));
    const InputSplit start{.ranges = {{range.path, range.start, bytes_per_split_}}};
    if (kind.input(own, file_systems)->open(start)->next().empty()) cuttable_.erase(range.path);
  }
}

std::set<std::size_t> InputSample::choose_splits(
    const std::vector<InputSplit>& planned, const std::map<std::string, std::string>& input_paths,
    std::uint64_t most_bytes) {
  std::vector<std::size_t> places;
  std::map<std::string, std::size_t> first_of_path;
  std::uint64_t bytes = 0;
  for (std::size_t place = 0; place < planned.size(); ++place) {
    for (const FileRange& range : planned[place].ranges) {
      if (whole_files_.contains(range.path)) continue;
      if (places.empty() || places.back() != place) places.push_back(place);
      first_of_path.emplace(input_paths.at(range.path), place);
      bytes += range.length;
    }
  }
  std::uint64_t count = std::min<std::uint64_t>(places.size(), most_splits(most_bytes));
  if (bytes > most_bytes) {
    count = std::min(count, std::max(kSplitsSampled, most_bytes / (bytes / places.size() + 1)));
  }
  std::set<std::size_t> chosen;
  for (std::uint64_t taken = 0; taken < count; ++taken) {
    chosen.insert(places[taken * places.size() / count]);
  }
  if (first_of_path.size() <= kSplitsSampled) {
    for (const auto& [path, place] : first_of_path) chosen.insert(place);
  }
  if (bytes > most_bytes) bytes_per_split_ = std::max<std::uint64_t>(most_bytes / chosen.size(), 1);
  return chosen;
}

/// Takes the split's small inputs, and `room` bytes from the start of the rest.
void InputSample::take(const InputSplit& split, std::size_t input, std::uint64_t room) {
  Piece whole{input};
  Piece start{input};
  bool is_open = room > 0;
  for (FileRange range : split.ranges) {
    if (whole_files_.contains(range.path)) {
      sampled_bytes_ += range.length;
      whole.ranges.push_back(std::move(range));
      continue;
    }
    is_open = is_open && (range.length <= room || start.ranges.empty());
    if (!is_open) continue;
    if (cuttable_.contains(range.path)) range.length = std::min(range.length, room);
    sampled_bytes_ += std::min(range.length, room);
    room -= std::min(range.length, room);
    start.ranges.push_back(std::move(range));
  }
  for (Piece* piece : {&whole, &start}) {
    if (!piece->ranges.empty()) pieces_.push_back(std::move(*piece));
  }
}

std::string InputSample::describe() const {
  if (sampled_bytes_ == input_bytes_)
    return formatted("all {} of the input", human_bytes(input_bytes_));
  const std::size_t whole = whole_files_.size();
  return formatted(
      "a sample, {} of the input's {}{}{}", human_bytes(sampled_bytes_), human_bytes(input_bytes_),
      whole == 0 ? "" : ", with all of " + in_quotes(Path(*whole_files_.begin()).shown()),
      whole <= 1 ? "" : " and " + counted(whole - 1, "other small file"));
}

void InputSample::give_splits(JobPlan& plan, std::uint64_t pieces) const {
  plan.maps.splits.clear();
  for (JobSpec::Input& input : plan.spec.inputs) input.splits = 0;
  for (Piece& piece : cut(pieces)) {
    if (!plan.spec.inputs.empty()) ++plan.spec.inputs[piece.input].splits;
    plan.maps.splits.push_back({.ranges = std::move(piece.ranges)});
  }
  put_in_task_order(plan.maps.splits, plan.settings);
}

std::vector<InputSample::Piece> InputSample::cut(std::uint64_t pieces) const {
  if (pieces == 1) return pieces_;
  std::vector<Piece> cut;
  for (const auto& [input, ranges] : pieces_) {
    for (const FileRange& range : ranges) {
      const std::uint64_t count =
          cuttable_.contains(range.path) ? std::clamp<std::uint64_t>(range.length, 1, pieces) : 1;
      for (std::uint64_t piece = 0; piece < count; ++piece) {
        const std::uint64_t start = range.length * piece / count;
        const std::uint64_t end = range.length * (piece + 1) / count;
        cut.push_back({input, {{range.path, range.start + start, end - start}}});
      }
    }
  }
  return cut;
}

std::unique_ptr<InputFormat> InputSample::limit(std::unique_ptr<InputFormat> format) const {
  return std::make_unique<LimitedFormat>(std::move(format), bytes_per_split_, whole_files_);
}

}  // namespace quern
