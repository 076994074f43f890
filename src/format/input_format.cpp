#include "format/input_format.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "config/checks.hpp"
#include "config/class_name.hpp"
#include "config/keys/format.hpp"
#include "config/keys/job.hpp"
#include "format/chained_reader.hpp"
#include "format/input_plan.hpp"
#include "format/n_line_format.hpp"
#include "format/stock_inputs.hpp"

namespace quern {
namespace {

/// Chosen by `-inputreader`, not by `-inputformat`.
constexpr StockInput kXmlInput{"StreamXmlRecordReader", make_xml_format};
/// Not in the table, since it plans its own splits.
constexpr std::string_view kNLineName = "NLineInputFormat";

class FileInputFormat final : public InputFormat {
 public:
  FileInputFormat(const StockInput& stock, const Configuration& conf, const InputSpec& spec,
                  FileSystems& file_systems)
      : stock_(stock),
        may_leave_out_tasks_(keys::kMapFailurePercent.get(conf) > 0),
        context_(conf, spec, file_systems),
        format_(stock.make(conf, context_)) {}

  JobSplits plan(Configuration& conf, InputSpec& spec) override {
    return plan_input(*format_, stock_.grouping, spec, conf, context_);
  }

  [[nodiscard]] RecordTypes types() const override { return format_->types(); }
  [[nodiscard]] bool hides_key() const override { return stock_.hides_key; }
  [[nodiscard]] bool keys_are_offsets() const override { return format_->keys_are_offsets(); }

  std::unique_ptr<RecordReader> open(const InputSplit& split) override {
    return chain_ranges(*format_, split.ranges);
  }

  void check_early(std::span<const InputSplit> splits) override {
    // These limits keep the wait for the first task to a few milliseconds, or a few round trips.
    constexpr int kMostLocalRanges = 32;
    constexpr int kMostRemoteRanges = 4;
    int checked = 0;
    for (const InputSplit& split : splits) {
      for (const FileRange& range : split.ranges) {
        if (checked++ >= (Path(range.path).is_local() ? kMostLocalRanges : kMostRemoteRanges))
          return;
        // A file of length 0 may be a pipe, which can be read only once.
        if (range.length > 0) check_start(range);
      }
    }
  }

 private:
  void check_start(const FileRange& range) {
    try {
      format_->check_start(range);
    } catch (const CheckFailure&) {
      throw;
    } catch (const Error&) {
      // A damaged file fails its task too, and this job may go on without that task.
      if (!may_leave_out_tasks_) throw;
    }
  }

  const StockInput& stock_;
  bool may_leave_out_tasks_;
  InputContext context_;
  std::unique_ptr<FileFormat> format_;
};

const StockInput& stock_input(std::string_view name) {
  const auto* stock = std::ranges::find(kStockInputs, stock_class_name(name), &StockInput::name);
  if (stock != kStockInputs.end()) return *stock;
  std::vector<std::string> known{std::string(kNLineName)};
  for (const StockInput& input : kStockInputs) known.emplace_back(input.name);
  fail(
      "the input format {} has no native version; Quern has {}. To use a Java class, ship its jar "
      "with -libjars",
      in_quotes(name), joined(known, ", "));
}

const StockInput& stock_reader(std::string_view name) {
  if (stock_class_name(name) == kXmlInput.name) return kXmlInput;
  if (stock_class_name(name).ends_with("LineRecordReader")) return stock_input("StreamInputFormat");
  fail("the record reader {} has no native version; Quern has {}", in_quotes(name), kXmlInput.name);
}

}  // namespace

std::unique_ptr<InputFormat> make_input_format(const Configuration& conf, const InputSpec& spec,
                                               FileSystems& file_systems) {
  const std::string name = keys::kInputFormat.get(conf);
  if (stock_class_name(name) == kNLineName) return make_n_line_format(conf, file_systems);
  const StockInput* stock = &stock_input(name);
  std::string reader = spec.record_reader;
  if (reader.empty() && stock->name == "StreamInputFormat") reader = keys::kReaderClass.get(conf);
  if (!reader.empty()) stock = &stock_reader(reader.substr(0, reader.find(',')));
  return std::make_unique<FileInputFormat>(*stock, conf, spec, file_systems);
}

bool is_native_input_format(std::string_view name) {
  const std::string_view stock = stock_class_name(name);
  return stock == kNLineName || std::ranges::count(kStockInputs, stock, &StockInput::name) != 0;
}

std::size_t reader_memory(std::span<const InputSplit> splits, const InputSpec& spec) {
  std::size_t most = spec.decoder_memory;
  for (const InputSplit& split : splits) {
    for (const FileRange& range : split.ranges) {
      if (const Codec* codec = codec_of_file(range.path))
        most = std::max(most, codec->decoder_memory);
    }
  }
  return most;
}

}  // namespace quern
