#include "format/n_line_format.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "codec/codec.hpp"
#include "codec/content.hpp"
#include "config/keys/format.hpp"
#include "config/keys/split.hpp"
#include "format/line_reader.hpp"
#include "format/text_checks.hpp"

namespace quern {
namespace {

/// The part of some blocks that lies in a range which starts and ends between lines.
class LinesInRange final : public LineBlockSource {
 public:
  LinesInRange(std::unique_ptr<LineBlockSource> blocks, const FileRange& range)
      : blocks_(std::move(blocks)), start_(range.start), end_(range.start + range.length) {}

  LineBlock next() override {
    while (reached_ < end_) {
      LineBlock block = blocks_->next();
      if (block.text.empty() || block.offset >= end_) break;
      reached_ = block.offset + block.text.size();
      if (reached_ <= start_) continue;
      block.text = block.text.substr(0, end_ - block.offset);
      if (block.offset >= start_) return block;
      return {block.text.substr(start_ - block.offset), start_, start_};
    }
    return {};
  }

  [[nodiscard]] std::uint64_t bytes_read() const override { return blocks_->bytes_read(); }

 private:
  std::unique_ptr<LineBlockSource> blocks_;
  std::uint64_t start_;
  std::uint64_t end_;
  std::uint64_t reached_ = 0;
};

/// Remembers where the blocks that pass through it end.
class MeasuredLines final : public LineBlockSource {
 public:
  MeasuredLines(std::unique_ptr<LineBlockSource> blocks, std::uint64_t& end)
      : blocks_(std::move(blocks)), end_(end) {}

  LineBlock next() override {
    const LineBlock block = blocks_->next();
    end_ = std::max(end_, block.offset + block.text.size());
    return block;
  }

  [[nodiscard]] std::uint64_t bytes_read() const override { return blocks_->bytes_read(); }

 private:
  std::unique_ptr<LineBlockSource> blocks_;
  std::uint64_t& end_;
};

class NLineFormat final : public InputFormat {
 public:
  NLineFormat(const Configuration& conf, FileSystems& file_systems)
      : context_(conf, {}, file_systems),
        checks_(conf),
        rules_(LineRules::of(conf)),
        lines_per_task_(static_cast<std::uint64_t>(keys::kLinesPerTask.get_within(conf, 1))) {}

  JobSplits plan(Configuration& conf, InputSpec& /*spec*/) override {
    const auto limit = static_cast<std::size_t>(keys::kSplitLimit.get_within(conf, 1));
    JobSplits plan;
    for (const FileStatus& file : list_input_files(conf, context_.file_systems())) {
      cut(whole_file(file), limit, plan.splits);
    }
    plan.reason =
        formatted("{}: one for every {} of each file ({})", counted(plan.splits.size(), "map task"),
                  counted(lines_per_task_, "line"), keys::kLinesPerTask.name);
    for (const auto* setting : {&keys::kPackInput, &keys::kSpreadInput}) {
      if (setting->get(conf)) {
        plan.advice.push_back(formatted("{} does nothing with NLineInputFormat", setting->name));
      }
    }
    return plan;
  }

  [[nodiscard]] RecordTypes types() const override { return {FieldType::kLong, FieldType::kText}; }

  [[nodiscard]] bool keys_are_offsets() const override { return true; }

  std::unique_ptr<RecordReader> open(const InputSplit& split) override {
    const FileRange& range = split.ranges.at(0);
    auto lines = std::make_unique<SplitLines>(context_.open(range_around(range)), rules_);
    return std::make_unique<LineReader>(std::make_unique<LinesInRange>(std::move(lines), range),
                                        rules_);
  }

 private:
  /// A range for which SplitLines gives at least the lines of `range`.
  FileRange range_around(const FileRange& range) {
    if (codec_of_file(range.path) != nullptr) {
      if (const auto version = context_.file_systems().pinned(range.path)) {
        return {range.path, 0, version->length};
      }
      const Path path(range.path);
      const auto file = context_.file_systems().of(path).status(path);
      return {range.path, 0, file ? file->length : 0};
    }
    const std::uint64_t start = range.start == 0 ? 0 : range.start - 1;
    return {range.path, start, range.start + range.length - 1 - start};
  }

  void cut(const FileRange& file, std::size_t limit, std::vector<InputSplit>& splits) {
    auto lines = std::make_unique<SplitLines>(context_.open(file), LineRules{});
    checks_.check_content(file.path, lines->head(kLongestMagic));
    std::uint64_t end = 0;
    LineReader reader(std::make_unique<MeasuredLines>(std::move(lines), end), {});
    std::uint64_t count = 0;
    const auto end_last_split = [&](std::uint64_t offset) {
      FileRange& last = splits.back().ranges[0];
      last.length = offset - last.start;
    };
    for (RecordSpan records; !(records = reader.next()).empty();) {
      for (const Record& record : records) {
        if (count++ % lines_per_task_ != 0) continue;
        const auto offset =
            static_cast<std::uint64_t>(load_ordered<std::int64_t>(record.key.data()));
        if (count > 1) end_last_split(offset);
        if (splits.size() == limit) {
          fail("the input makes over {} map tasks; raise {} or {}", with_commas(limit),
               keys::kLinesPerTask.name, keys::kSplitLimit.name);
        }
        splits.push_back({.ranges = {{file.path, offset, 0}}});
      }
    }
    if (count != 0) end_last_split(end);
  }

  InputContext context_;
  TextChecks checks_;
  LineRules rules_;
  std::uint64_t lines_per_task_;
};

}  // namespace

std::unique_ptr<InputFormat> make_n_line_format(const Configuration& conf,
                                                FileSystems& file_systems) {
  return std::make_unique<NLineFormat>(conf, file_systems);
}

}  // namespace quern
