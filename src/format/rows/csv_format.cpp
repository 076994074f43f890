#include "base/bytes.hpp"
#include "base/error.hpp"
#include "config/keys/rows.hpp"
#include "format/rows/csv_blocks.hpp"
#include "format/rows/csv_rows.hpp"
#include "format/rows/row_format.hpp"
#include "format/search.hpp"
#include "format/spread.hpp"
#include "format/stock_inputs.hpp"

namespace quern {
namespace {

class CsvReader final : public RowReader {
 public:
  /// The blocks' offsets are positions in the stream of `range`.
  CsvReader(const CsvFiles& files, FileRange range, CsvHeader header, RowLayout layout,
            std::unique_ptr<LineBlockSource> blocks)
      : files_(files),
        options_(files.options()),
        range_(std::move(range)),
        header_(std::move(header)),
        layout_(std::move(layout)),
        blocks_(std::move(blocks)),
        rows_(header_.dialect, options_.longest_row),
        frame_bytes_(layout_.suffix.size()) {
    for (const RowLayout::Column& column : layout_.columns) {
      frame_bytes_ += column.prefix.size() + null_in(layout_.style).size();
    }
  }

  [[nodiscard]] std::uint64_t bytes_read() const override { return blocks_->bytes_read(); }

 private:
  std::uint64_t write_rows(Buffer& to) override {
    std::uint64_t count = 0;
    for (; to.size() < kEnoughBytes && next_row(); ++count) {
      check_row();
      const std::size_t most = frame_bytes_ + kLongestEscape * (rows_.end() - rows_.start());
      char* const start = to.room(most).data();
      char* const end = layout_.style == RowStyle::kJson ? put_row<RowStyle::kJson>(start)
                                                         : put_row<RowStyle::kTsv>(start);
      to.advance(static_cast<std::size_t>(end - start));
    }
    return count;
  }

  bool next_row() {
    while (!rows_.next()) {
      const LineBlock block = blocks_->next();
      if (block.text.empty()) return false;
      block_offset_ = block.offset;
      bad_byte_ = find_bad_utf8(block.text);
      rows_.reset(block.text);
    }
    return true;
  }

  template <RowStyle kStyle>
  char* put_row(char* to) {
    for (const RowLayout::Column& column : layout_.columns) {
      to = put_bytes(column.prefix, to);
      to = column.place < rows_.width() ? put_row_text<kStyle>(rows_.value(column.place), to)
                                        : put_bytes(null_in(kStyle), to);
    }
    return put_bytes(layout_.suffix, to);
  }

  void check_row() {
    if (rows_.is_malformed()) fail_row(options_.bad_quotes());
    if (rows_.is_too_long()) fail_row(options_.too_long());
    if (bad_byte_ < rows_.end()) {
      files_.fail_at(range_, block_offset_ + bad_byte_, options_.bad_encoding());
    }
    if (options_.fits_ragged_rows) return;
    if (rows_.width() != header_.width) fail_ragged();
    for (std::size_t field = header_.names.size(); field < header_.width; ++field) {
      if (!trimmed(rows_.value(field)).empty()) fail_unnamed(field);
    }
  }

  [[noreturn]] void fail_ragged() const {
    fail_row(formatted(
        "has {}, but line {} has {}. If the delimiter is not {}, set {}; if the header is on "
        "another line, set {}; or set {}=fit to fill short rows with nulls and cut long ones",
        counted(rows_.width(), "field"), header_.line, header_.width,
        shown_delimiter(header_.dialect.delimiter), keys::kRowsDelimiter.name,
        keys::kRowsHeader.name, keys::kRowsRagged.name));
  }

  [[noreturn]] void fail_unnamed(std::size_t field) const {
    fail_row(formatted(
        "has a value in column {}, which has no name in line {}; name it there, or set {}=fit to "
        "leave it out",
        field + 1, header_.line, keys::kRowsRagged.name));
  }

  [[noreturn]] void fail_row(std::string_view problem) const {
    files_.fail_at(range_, block_offset_ + rows_.start(), problem);
  }

  const CsvFiles& files_;
  const CsvOptions& options_;
  FileRange range_;
  CsvHeader header_;
  RowLayout layout_;
  std::unique_ptr<LineBlockSource> blocks_;
  CsvRows rows_;
  std::size_t frame_bytes_;  // What a line may need besides its values.
  std::uint64_t block_offset_ = 0;
  std::size_t bad_byte_ = kNotFound;  // In the block.
};

class CsvFormat final : public RowFormat {
 public:
  CsvFormat(const Configuration& conf, InputContext& context)
      : RowFormat(conf, context.spec()),
        context_(context),
        files_(conf, context),
        spread_(context, [this](const FileRange& file) {
          return std::make_unique<CsvBlocks>(files_, file);
        }) {}

  SplitRules prepare(const std::vector<FileStatus>& files, const Configuration& /*conf*/,
                     InputSpec& spec) override {
    for (std::size_t index = 0; needs_first_columns() && index < files.size(); ++index) {
      fix_columns(files_.header_of(whole_file(files[index])).names, spec);
      if (!spec.row_columns.empty()) break;
    }
    return {.splittable = files_.options().encoding.is_splittable()};
  }

  std::unique_ptr<RecordReader> open(const FileRange& range) override {
    if (is_share(range)) {
      const FileRange from_start{range.path, 0, range.start + range.length};
      return reader_of(from_start, files_.header_of(range), spread_.open(range));
    }
    auto blocks = std::make_unique<CsvBlocks>(files_, range);
    const CsvHeader& header = blocks->header();
    return reader_of(range, header, std::move(blocks));
  }

  void check_start(const FileRange& range) override {
    // bzip2 gives no byte until it has decoded a whole block.
    const Codec* codec = codec_of_file(range.path);
    if (range.start == 0 && (codec == nullptr || !codec->splittable)) {
      layout_of(range, files_.header_of(range));
    }
  }

  [[nodiscard]] bool can_spread() const override { return true; }
  [[nodiscard]] bool spreads_by_default() const override { return true; }

 private:
  /// Whether the range may be only a part of a file that is decompressed from its start.
  [[nodiscard]] bool is_share(const FileRange& range) const {
    const Codec* codec = codec_of_file(range.path);
    if (codec == nullptr || codec->splittable) return false;
    const std::optional<FileVersion> version = context_.file_systems().pinned(range.path);
    return !version || version->length != range.length;
  }

  RowLayout layout_of(const FileRange& range, const CsvHeader& header) const {
    if (header.width == 0) return {};
    return layout_for(header.names, "'" + printable(Path(range.path).shown()) + "'");
  }

  std::unique_ptr<RecordReader> reader_of(const FileRange& range, const CsvHeader& header,
                                          std::unique_ptr<LineBlockSource> blocks) const {
    return std::make_unique<CsvReader>(files_, range, header, layout_of(range, header),
                                       std::move(blocks));
  }

  InputContext& context_;
  CsvFiles files_;
  SpreadFiles spread_;
};

}  // namespace

std::unique_ptr<FileFormat> make_csv_format(const Configuration& conf, InputContext& context) {
  return std::make_unique<CsvFormat>(conf, context);
}

}  // namespace quern
