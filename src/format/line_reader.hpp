#pragma once

#include <array>
#include <memory>
#include <optional>

#include "base/scan.hpp"
#include "format/input_format.hpp"
#include "format/line_blocks.hpp"

namespace quern {

/// Cuts blocks of lines into records: an offset and a line or, given `key_separator`, what stands
/// before and after its first occurrence in the line.
class LineReader final : public RecordReader {
 public:
  LineReader(std::unique_ptr<LineBlockSource> blocks, LineRules rules,
             std::optional<char> key_separator = std::nullopt);

  [[nodiscard]] RecordTypes types() const override {
    return {key_separator_ ? FieldType::kText : FieldType::kLong, FieldType::kText};
  }
  RecordSpan next() override;
  Lines next_lines(const LineStyle& style) override;
  [[nodiscard]] std::uint64_t bytes_read() const override { return blocks_->bytes_read(); }

 private:
  /// A batch ends between windows, so it can run over by one window's lines.
  static constexpr std::size_t kRoom = kBatchRecords + Window::kSize;

  bool load_block();
  RecordSpan cut_batch();
  /// The places of about a batch of the block's next CRs and LFs.
  std::span<const std::size_t> find_line_ends();
  std::size_t cut_at_line_ends();
  std::size_t cut_at_delimiters();
  void give_keys(std::span<Record> records);

  std::unique_ptr<LineBlockSource> blocks_;
  LineRules rules_;
  std::optional<char> key_separator_;
  LineBlock block_;
  std::size_t line_start_ = 0;  // In the block.
  std::size_t searched_ = 0;    // How much of the block has been searched for line ends.
  std::array<std::size_t, kRoom> line_ends_;
  std::array<Record, kRoom> records_;
  std::array<char, kRoom * sizeof(std::int64_t) + Memory::kPadding> keys_;
  Buffer text_;
};

}  // namespace quern
