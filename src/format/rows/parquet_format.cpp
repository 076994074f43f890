#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/thread_pool.hpp"
#include "format/rows/parquet_file.hpp"
#include "format/rows/parquet_lines.hpp"
#include "format/rows/row_format.hpp"
#include "format/stock_inputs.hpp"

namespace quern {
namespace {

/// A batch of about this size stays in the CPU cache. A footer gives only the mean size of a row,
/// and may understate that, so batches start small and grow while their rows do not.
constexpr std::size_t kParquetBatchBytes = 512 << 10;
constexpr std::size_t kFirstParquetBatchRows = 8;
constexpr std::size_t kMostParquetBatchRows = 4096;
/// A reader's batch and lines, and what the library's codecs keep.
constexpr std::uint64_t kParquetReaderOverhead = 3 << 20;

std::vector<std::size_t> places_in(const RowLayout& layout) {
  std::vector<std::size_t> places(layout.columns.size());
  std::ranges::transform(layout.columns, places.begin(), &RowLayout::Column::place);
  return places;
}

std::size_t rows_in_batch(std::uint64_t row_bytes) {
  return std::clamp<std::size_t>(kParquetBatchBytes / std::max<std::uint64_t>(row_bytes, 1), 1,
                                 kMostParquetBatchRows);
}

bool is_within(const FileRange& range, std::uint64_t position) {
  return position >= range.start && position - range.start < range.length;
}

class ParquetReader final : public RowReader {
 public:
  ParquetReader(std::unique_ptr<ParquetFile> file, const RowLayout& layout, FileRange range)
      : file_(std::move(file)),
        range_(std::move(range)),
        groups_(file_->choose(places_in(layout))),
        lines_(layout, file_->subject()) {}

  [[nodiscard]] std::uint64_t bytes_read() const override { return file_->bytes_read(); }

 private:
  std::uint64_t write_rows(Buffer& to) override {
    std::uint64_t count = 0;
    for (; to.size() < kEnoughBytes && (row_ < batch_.rows || load_batch()); ++count) {
      lines_.write(row_++, to);
    }
    return count;
  }

  bool load_batch() {
    if (rows_left_ == 0 && !start_group()) return false;
    const parquet_plugin::RowGroup& group = groups_[next_group_ - 1];
    batch_ = file_->next(std::min(batch_rows_, rows_in_batch(group.bytes / group.rows)));
    row_ = 0;
    if (batch_.rows == 0 || batch_.rows > rows_left_) {
      fail("{} is damaged: row group {} does not have the {} that the footer gives it",
           file_->subject(), next_group_, counted(group.rows, "row"));
    }
    rows_left_ -= batch_.rows;
    lines_.use(batch_.columns);
    batch_rows_ = std::min(4 * batch_rows_, rows_in_batch(batch_.bytes / batch_.rows));
    return true;
  }

  bool start_group() {
    while (next_group_ < groups_.size()) {
      const parquet_plugin::RowGroup& group = groups_[next_group_++];
      if (group.rows == 0 || !is_within(range_, group.middle)) continue;
      file_->start(next_group_ - 1);
      rows_left_ = group.rows;
      return true;
    }
    return false;
  }

  std::unique_ptr<ParquetFile> file_;
  FileRange range_;
  std::vector<parquet_plugin::RowGroup> groups_;
  ParquetLines lines_;
  std::size_t next_group_ = 0;
  std::uint64_t rows_left_ = 0;  // In the row group, past the batch.
  std::size_t batch_rows_ = kFirstParquetBatchRows;
  parquet_plugin::Batch batch_;
  std::size_t row_ = 0;
};

class ParquetFormat final : public RowFormat {
 public:
  ParquetFormat(const Configuration& conf, InputContext& context)
      : RowFormat(conf, context.spec()), context_(context) {}

  /// Reads every footer, so a file that lacks a column or is not Parquet stops the job at once.
  SplitRules prepare(const std::vector<FileStatus>& files, const Configuration& /*conf*/,
                     InputSpec& spec) override {
    for (std::size_t index = 0; needs_first_columns() && index < files.size(); ++index) {
      fix_columns(ParquetFile(context_, files[index].path.uri()).names(), spec);
      if (!spec.row_columns.empty()) break;
    }
    constexpr int kRequestsAtOnce = 16;
    const bool is_local = files.empty() || files[0].path.is_local();
    std::vector<std::vector<parquet_plugin::RowGroup>> groups(files.size());
    parallel_for(files.size(), is_local ? context_.threads() : kRequestsAtOnce,
                 [&](std::size_t index) {
                   ParquetFile file(context_, files[index].path.uri());
                   groups[index] = file.choose(places_in(layout_of(file)));
                 });
    for (std::size_t index = 0; index < files.size(); ++index) {
      note_groups(files[index], groups[index], spec);
    }
    return {};
  }

  [[nodiscard]] bool has_records(const FileRange& range) const override {
    const std::vector<std::uint64_t>& middles = middles_.at(range.path);
    const auto next = std::ranges::lower_bound(middles, range.start);
    return next != middles.end() && is_within(range, *next);
  }

  std::unique_ptr<RecordReader> open(const FileRange& range) override {
    auto file = std::make_unique<ParquetFile>(context_, range.path);
    const RowLayout layout = layout_of(*file);
    return std::make_unique<ParquetReader>(std::move(file), layout, range);
  }

 private:
  [[nodiscard]] RowLayout layout_of(const ParquetFile& file) const {
    return file.size() == 0 ? RowLayout() : layout_for(file.names(), file.subject());
  }

  void note_groups(const FileStatus& file, std::span<const parquet_plugin::RowGroup> groups,
                   InputSpec& spec) {
    std::vector<std::uint64_t>& middles = middles_[file.path.uri()];
    for (const parquet_plugin::RowGroup& group : groups) {
      if (group.rows == 0) continue;
      middles.push_back(group.middle);
      spec.decoder_memory = std::max(spec.decoder_memory, group.memory + kParquetReaderOverhead);
    }
    std::ranges::sort(middles);
  }

  InputContext& context_;
  std::map<std::string, std::vector<std::uint64_t>> middles_;  // By file. Only planning has them.
};

}  // namespace

std::unique_ptr<FileFormat> make_parquet_format(const Configuration& conf, InputContext& context) {
  return std::make_unique<ParquetFormat>(conf, context);
}

}  // namespace quern
