#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/buffer.hpp"
#include "base/descriptor.hpp"

namespace quern {

/// Blocks that hold one partition's records in sorted order: in memory, or sealed in a file. A
/// segment owns neither the memory nor the file.
struct Segment {
  const char* memory = nullptr;
  const Descriptor* file = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::uint64_t largest_block = 0;  ///< See footprint_of.
};

/// What one sort produced: a segment for each partition that had records. It lasts as long as the
/// RunStore that holds its bytes.
struct Run {
  struct Slice {
    std::uint32_t partition;
    std::uint32_t largest_block;
    std::uint64_t end;
  };

  const char* memory = nullptr;
  const Descriptor* file = nullptr;
  std::uint64_t start = 0;
  std::vector<Slice> slices;

  [[nodiscard]] std::uint64_t length() const {
    return slices.empty() ? 0 : slices.back().end - start;
  }

  /// Appends the partition's segment, if there is one.
  void append_segment(std::uint32_t partition, std::vector<Segment>& to) const {
    const auto slice = std::ranges::lower_bound(slices, partition, {}, &Slice::partition);
    if (slice == slices.end() || slice->partition != partition) return;
    const std::uint64_t offset = slice == slices.begin() ? start : std::prev(slice)->end;
    to.push_back({memory, file, offset, slice->end - offset, slice->largest_block});
  }
};

}  // namespace quern
