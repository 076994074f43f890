#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/ordered_work.hpp"
#include "config/keys/format.hpp"
#include "format/stock_outputs.hpp"

namespace quern {
namespace {

/// Copies of records, which any thread can turn into lines.
class UnformattedRecords final : public OrderedWork::Item {
 public:
  /// For the records and for their lines, which may be three times as long.
  static constexpr std::size_t kMemory = 512 << 10;

  UnformattedRecords(RecordTypes types, const LineStyle& style, OutputFile& file)
      : types_(types), style_(style), file_(file) {}

  void add(RecordSpan records) {
    for (const auto& [key, value] : records) {
      char* const start = copies_.room(2 * kLongestVarint + key.size() + value.size()).data();
      char* end = put_varint(static_cast<std::uint32_t>(key.size()), start);
      end = put_varint(static_cast<std::uint32_t>(value.size()), end);
      copies_.advance(static_cast<std::size_t>(put_bytes(value, put_bytes(key, end)) - start));
    }
  }
  [[nodiscard]] bool is_full() const { return copies_.size() >= kMemory / 5; }

  void prepare() override {
    for (const char* next = copies_.data(); next != copies_.data() + copies_.size();) {
      const std::size_t key_size = take_varint(next);
      const std::size_t value_size = take_varint(next);
      const Record record{{next, key_size}, {next + key_size, value_size}};
      append_lines({&record, 1}, types_, style_, lines_);
      next += key_size + value_size;
    }
  }

  void deliver() override {
    file_.write(lines_.view());
    copies_.clear();
    lines_.clear();
  }

 private:
  RecordTypes types_;
  const LineStyle& style_;
  OutputFile& file_;
  Buffer copies_;
  Buffer lines_;
};

/// Whether making a field's text costs more than copying it.
bool needs_formatting(FieldType type, const LineStyle& style) {
  return is_binary(type) ? style.spells_bytes
                         : type != FieldType::kText && type != FieldType::kNull;
}

class TextWriter final : public RecordWriter {
 public:
  TextWriter(OutputFile file, RecordTypes types, LineStyle style)
      : file_(std::move(file)),
        types_(types),
        style_(std::move(style)),
        formatting_(UnformattedRecords::kMemory, [this] {
          return std::make_unique<UnformattedRecords>(types_, style_, file_);
        }) {}

  void write(RecordSpan records) override {
    if (line_style() == nullptr) return;
    if (is_shared_) return share(records);
    append_lines(records, types_, style_, pending_);
    if (pending_.size() < kEnoughToWrite) return;
    flush();
    is_shared_ = (needs_formatting(types_.key, style_) || needs_formatting(types_.value, style_)) &&
                 formatting_.has_help(kThreadsWorthACopy);
  }

  /// A record with neither key nor value makes no line at all.
  [[nodiscard]] const LineStyle* line_style() const override {
    return style_.with_key || style_.with_value ? &style_ : nullptr;
  }

  void write_lines(Lines lines) override {
    stop_sharing();
    if (lines.text.size() >= kWorthItsOwnWrite) {
      flush();
      file_.write(lines.text);
    } else {
      pending_.append(lines.text);
      if (pending_.size() >= kEnoughToWrite) flush();
    }
  }

  void close() override {
    stop_sharing();
    flush();
    file_.close();
  }

  [[nodiscard]] std::uint64_t bytes_written() const override { return file_.length(); }

 private:
  static constexpr std::size_t kEnoughToWrite = 192 << 10;
  static constexpr std::size_t kWorthItsOwnWrite = 32 << 10;

  void share(RecordSpan records) {
    auto& unformatted = formatting_.current<UnformattedRecords>();
    unformatted.add(records);
    if (!unformatted.is_full()) return;
    formatting_.submit();
    if (!formatting_.has_help(kThreadsWorthACopy)) stop_sharing();
  }

  void stop_sharing() {
    if (std::exchange(is_shared_, false)) formatting_.finish();
  }

  void flush() {
    if (!pending_.empty()) file_.write(pending_.view());
    pending_.clear();
  }

  OutputFile file_;
  RecordTypes types_;
  LineStyle style_;
  Buffer pending_;
  bool is_shared_ = false;  ///< Whether idle threads make the lines. Then nothing is pending.
  OrderedWork formatting_;  ///< Last, since its helpers use the others.
};

LineStyle text_style(RecordTypes types, std::string separator) {
  return {types.key != FieldType::kNull, types.value != FieldType::kNull, std::move(separator),
          is_binary(types.key) || is_binary(types.value)};
}

LineStyle lines_style(RecordTypes types, std::string separator) {
  LineStyle style = text_style(types, std::move(separator));
  // With no separator to leave out, the usual and faster style gives the same lines.
  style.separates_empty_value = !style.with_key || !style.with_value || style.separator.empty();
  return style;
}

class TextOutput final : public FileOutputFormat {
 public:
  TextOutput(const OutputChoices& choices, LineStyle (*style_of)(RecordTypes, std::string))
      : FileOutputFormat(choices) {
    if (keys::kOutputByKey.get(conf_) && !keys::kOutputKeepsKey.get(conf_))
      types_.key = FieldType::kNull;
    style_ = style_of(types_, keys::kOutputSeparator.get(conf_));
  }

  std::unique_ptr<RecordWriter> open(const Path& folder, const std::string& name) override {
    return std::make_unique<TextWriter>(encoded_file(folder, name), types_, style_);
  }

 private:
  LineStyle style_;
};

class RawOutput final : public FileOutputFormat {
 public:
  explicit RawOutput(const OutputChoices& choices) : FileOutputFormat(choices) {
    for (const FieldType type : {types_.key, types_.value}) {
      if (type != FieldType::kText && type != FieldType::kBytes && type != FieldType::kNull) {
        fail("raw output takes only text and bytes as keys and values");
      }
    }
  }

  std::unique_ptr<RecordWriter> open(const Path& folder, const std::string& name) override {
    return std::make_unique<TextWriter>(encoded_file(folder, name), types_,
                                        LineStyle{.with_key = types_.key != FieldType::kNull,
                                                  .with_value = types_.value != FieldType::kNull,
                                                  .separator = "",
                                                  .has_line_feed = false});
  }
};

}  // namespace

std::unique_ptr<OutputFormat> make_text_output(const OutputChoices& choices) {
  return std::make_unique<TextOutput>(choices, text_style);
}

std::unique_ptr<OutputFormat> make_lines_output(const OutputChoices& choices) {
  return std::make_unique<TextOutput>(choices, lines_style);
}

std::unique_ptr<OutputFormat> make_raw_output(const OutputChoices& choices) {
  return std::make_unique<RawOutput>(choices);
}

}  // namespace quern
