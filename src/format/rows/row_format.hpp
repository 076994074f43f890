#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "format/file_format.hpp"
#include "format/rows/escapes.hpp"

/// What the formats of tables share. Each row is a record with no key, whose value is one line.
namespace quern {

inline constexpr RecordTypes kRowTypes{FieldType::kNull, FieldType::kText};

/// Which of one file's columns its rows have, and the text round their values.
struct RowLayout {
  struct Column {
    std::size_t place;   ///< Among the file's columns.
    std::string prefix;  ///< What precedes its value in a line.
  };

  RowStyle style = RowStyle::kJson;
  std::vector<Column> columns;
  std::string suffix;  ///< What ends a line, with the line feed.
};

/// What precedes a member's value in a JSON object: its name in quotes, and a colon.
std::string json_member_prefix(std::string_view name);

class RowFormat : public FileFormat {
 public:
  [[nodiscard]] RecordTypes types() const final { return kRowTypes; }

 protected:
  RowFormat(const Configuration& conf, const InputSpec& spec);

  /// Tab-separated fields have no names, so all files must give the same ones. Unless the job has
  /// chosen them, `prepare` passes those of the first file to `fix_columns`.
  [[nodiscard]] bool needs_first_columns() const;
  void fix_columns(std::vector<std::string> names, InputSpec& spec);

  /// Throws if the file lacks a column that the job needs. `subject` names the file.
  [[nodiscard]] RowLayout layout_for(std::span<const std::string> names,
                                     std::string_view subject) const;

 private:
  RowStyle style_;
  std::vector<std::string> chosen_;
  std::vector<std::string> first_columns_;
};

/// A reader that makes blocks of lines, which a command gets as they are.
class RowReader : public RecordReader {
 public:
  [[nodiscard]] RecordTypes types() const final { return kRowTypes; }
  RecordSpan next() final;
  Lines next_lines(const LineStyle& style) final;

 protected:
  /// A block of this size stays in the CPU cache until it has been used.
  static constexpr std::size_t kEnoughBytes = 128 << 10;

  /// Adds lines to an empty buffer until it has enough, and returns how many: 0 at the end.
  virtual std::uint64_t write_rows(Buffer& to) = 0;

 private:
  Lines next_block();

  Buffer block_;
  std::string_view uncut_;
  std::array<Record, kBatchRecords> records_;
};

}  // namespace quern
