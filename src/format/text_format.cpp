#include "base/error.hpp"
#include "codec/content.hpp"
#include "config/keys/format.hpp"
#include "format/line_reader.hpp"
#include "format/spread.hpp"
#include "format/stock_inputs.hpp"
#include "format/text_checks.hpp"

namespace quern {
namespace {

class TextFormat final : public FileFormat {
 public:
  TextFormat(const Configuration& conf, InputContext& context, LineRules rules,
             std::optional<char> key_separator)
      : context_(context), checks_(conf), rules_(std::move(rules)), key_separator_(key_separator) {
    if (keys::kSpreadInput.get(conf)) {
      spread_.emplace(context, [this](const FileRange& file) { return open_lines(file); });
    }
  }

  [[nodiscard]] RecordTypes types() const override {
    return {key_separator_ ? FieldType::kText : FieldType::kLong, FieldType::kText};
  }

  [[nodiscard]] bool keys_are_offsets() const override { return !key_separator_; }

  std::unique_ptr<RecordReader> open(const FileRange& range) override {
    auto lines = with_cut_checked(spread_ ? spread_->open(range) : open_lines(range), range);
    return std::make_unique<LineReader>(std::move(lines), rules_, key_separator_);
  }

  void check_start(const FileRange& range) override {
    const bool is_compressed = codec_of_file(range.path) != nullptr;
    if (is_compressed && spread_) return;  // The range may be only a share of the stream.
    if (range.start == 0) {
      checks_.check_content_early(context_.file_systems(), range);
    } else if (!is_compressed) {
      with_cut_checked(open_lines(range), range)->next();
    }
  }

  [[nodiscard]] bool can_spread() const override { return true; }

 private:
  std::unique_ptr<LineBlockSource> open_lines(const FileRange& range) {
    auto lines = std::make_unique<SplitLines>(context_.open(range), rules_);
    if (range.start == 0) checks_.check_content(range.path, lines->head(kLongestMagic));
    return lines;
  }

  /// A job that names its own record delimiter has said where records end.
  std::unique_ptr<LineBlockSource> with_cut_checked(std::unique_ptr<LineBlockSource> lines,
                                                    const FileRange& range) {
    if (context_.spec().is_sample) return lines;
    if (!rules_.delimiter.empty() && rules_.delimiter != "\n") return lines;
    return checks_.with_cut_checked(std::move(lines), range);
  }

  InputContext& context_;
  TextChecks checks_;
  LineRules rules_;
  std::optional<char> key_separator_;
  std::optional<SpreadFiles> spread_;
};

}  // namespace

std::unique_ptr<FileFormat> make_text_format(const Configuration& conf, InputContext& context) {
  LineRules rules = LineRules::of(conf);
  rules.delimiter = keys::kRecordDelimiter.get(conf);
  return std::make_unique<TextFormat>(conf, context, std::move(rules), std::nullopt);
}

std::unique_ptr<FileFormat> make_key_value_format(const Configuration& conf,
                                                  InputContext& context) {
  const std::string separator = keys::kKeyValueSeparator.get(conf);
  if (separator.empty()) fail("{} cannot be empty", keys::kKeyValueSeparator.name);
  return std::make_unique<TextFormat>(conf, context, LineRules::of(conf), separator[0]);
}

}  // namespace quern
