#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/wire.hpp"

namespace quern {

class FileSystems;

struct FileRange {
  std::string path;  ///< Qualified, as Path::uri gives it.
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  QUERN_FIELDS(path, start, length)
};

/// What one map task reads: a range of one file, or of several for formats that combine files.
struct InputSplit {
  std::vector<FileRange> ranges;
  std::vector<std::string> hosts;
  /// The split's place in the planner's order, which is the order of one key's values.
  std::uint64_t order = 0;
  /// The object that a Java format made, in base64. Then `ranges` only describes it.
  std::string serialized;

  [[nodiscard]] std::uint64_t length() const;
  /// For messages: "'/data/a.txt' bytes 0-1024".
  [[nodiscard]] std::string describe() const;
  QUERN_FIELDS(ranges, hosts, order, serialized)
};

std::uint64_t total_length(std::span<const InputSplit> splits);

/// A split travels to another process with its files' pinned versions, which reading it pins there.
void write_split(WireWriter& to, const InputSplit& split, const FileSystems& file_systems);
InputSplit read_split(WireReader& from, FileSystems& file_systems);

}  // namespace quern
