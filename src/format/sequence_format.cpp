#include "base/error.hpp"
#include "base/thread_pool.hpp"
#include "config/class_name.hpp"
#include "format/sequence_reader.hpp"
#include "format/stock_inputs.hpp"
#include "record/field.hpp"
#include "record/writable.hpp"

namespace quern {
namespace {

class FieldsAsText final : public RecordReader {
 public:
  explicit FieldsAsText(std::unique_ptr<RecordReader> reader) : reader_(std::move(reader)) {}

  [[nodiscard]] RecordTypes types() const override { return {}; }
  [[nodiscard]] std::uint64_t bytes_read() const override { return reader_->bytes_read(); }

  RecordSpan next() override {
    const RecordTypes types = reader_->types();
    text_.clear();
    ends_.assign(1, 0);
    for (const Record& record : reader_->next()) {
      append_field_text(types.key, record.key, text_);
      ends_.push_back(text_.size());
      append_field_text(types.value, record.value, text_);
      ends_.push_back(text_.size());
    }
    const auto field = [&](std::size_t index) {
      return text_.view().substr(ends_[index], ends_[index + 1] - ends_[index]);
    };
    records_.clear();
    for (std::size_t index = 0; index + 1 < ends_.size(); index += 2) {
      records_.push_back({field(index), field(index + 1)});
    }
    return records_;
  }

 private:
  std::unique_ptr<RecordReader> reader_;
  Buffer text_;
  std::vector<std::size_t> ends_;
  std::vector<Record> records_;
};

enum class SequenceView { kTyped, kText, kBinary };

class SequenceFormat final : public FileFormat {
 public:
  SequenceFormat(InputContext& context, SequenceView view) : context_(context), view_(view) {
    if (view == SequenceView::kBinary) {
      types_ = {FieldType::kBytes, FieldType::kBytes};
    } else if (view == SequenceView::kTyped) {
      types_ = context.spec().sequence_types;
    }
  }

  SplitRules prepare(const std::vector<FileStatus>& files, const Configuration& conf,
                     InputSpec& spec) override {
    const auto [found, part_types] = read_headers(files, spec.decoder_memory);
    if (view_ == SequenceView::kTyped && !files.empty()) {
      for (std::size_t index = 1; index < files.size(); ++index) {
        if (found[index] == found[0]) continue;
        fail("{} holds {}, but {} holds {}; SequenceFileAsTextInputFormat reads such a mixture",
             in_quotes(files[0].path.shown()), describe(found[0]),
             in_quotes(files[index].path.shown()), describe(found[index]));
      }
      if (spec.read_as)
        spec.copied_parts = match_part_types(files, part_types, *spec.read_as, conf);
      spec.sequence_types = types_ = found[0];
    }
    return {.least_size = kSyncInterval};
  }

  [[nodiscard]] RecordTypes types() const override { return types_; }

  std::unique_ptr<RecordReader> open(const FileRange& range) override {
    auto reader = open_reader(range);
    if (reader->types() == types_) return reader;
    if (view_ == SequenceView::kText) return std::make_unique<FieldsAsText>(std::move(reader));
    fail("{} has changed since the job was planned", in_quotes(Path(range.path).shown()));
  }

 private:
  static std::string describe(RecordTypes types) {
    return formatted("{} and {}", stock_class_name(writable_class(types.key)),
                     stock_class_name(writable_class(types.value)));
  }

  [[nodiscard]] std::unique_ptr<SequenceReader> open_reader(const FileRange& range) const {
    return std::make_unique<SequenceReader>(context_.file_systems(), range,
                                            view_ == SequenceView::kBinary
                                                ? SequenceReader::Fields::kSerialised
                                                : SequenceReader::Fields::kParsed);
  }

  [[nodiscard]] std::pair<std::vector<RecordTypes>, std::vector<PartTypes>> read_headers(
      const std::vector<FileStatus>& files, std::size_t& decoder_memory) const {
    constexpr int kRequestsAtOnce = 8;
    const bool remote = !files.empty() && !files[0].path.is_local();
    std::vector<RecordTypes> found(files.size());
    std::vector<PartTypes> part_types(files.size());
    std::vector<std::size_t> memory(files.size() + 1);
    parallel_for(files.size(), remote ? kRequestsAtOnce : 1, [&](std::size_t index) {
      const auto reader = open_reader({files[index].path.uri()});
      found[index] = reader->types();
      part_types[index] = reader->part_types();
      memory[index] = reader->codec() != nullptr ? reader->codec()->decoder_memory : 0;
    });
    decoder_memory = std::ranges::max(memory);
    return {std::move(found), std::move(part_types)};
  }

  InputContext& context_;
  SequenceView view_;
  RecordTypes types_;
};

}  // namespace

std::unique_ptr<FileFormat> make_sequence_format(const Configuration& /*conf*/,
                                                 InputContext& context) {
  return std::make_unique<SequenceFormat>(context, SequenceView::kTyped);
}

std::unique_ptr<FileFormat> make_sequence_as_text_format(const Configuration& /*conf*/,
                                                         InputContext& context) {
  return std::make_unique<SequenceFormat>(context, SequenceView::kText);
}

std::unique_ptr<FileFormat> make_sequence_as_binary_format(const Configuration& /*conf*/,
                                                           InputContext& context) {
  return std::make_unique<SequenceFormat>(context, SequenceView::kBinary);
}

}  // namespace quern
