#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "fs/file_systems.hpp"

namespace quern::planning {

/// Indexes of interned names and nodes: a layout stores each once, however many replicas name it.
using TextId = std::uint32_t;
using NodeId = std::uint32_t;

/// Whether a file's suffix names a codec that cannot be split, and which releases know that codec.
enum class WholeFileCodec {
  kNone,
  kInEveryRelease,  ///< `.gz`, `.deflate` or `.snappy`.
  kSinceHadoop1,    ///< `.lz4`, `.zst`, or any of the five with a capital letter.
  kOnlyInQuern,     ///< `.xz` or `.sz`, on a real file. In a plan for Hadoop such a file is plain.
};

struct LayoutFile {
  std::string path;
  std::uint64_t length = 0;
  std::uint64_t block_size = 0;
  WholeFileCodec codec = WholeFileCodec::kNone;
  std::size_t first_block = 0;
  std::size_t block_count = 0;

  /// The path for people to read: printable, and with no `file:`.
  [[nodiscard]] std::string shown() const;
};

struct LayoutBlock {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::size_t first_id = 0;  ///< Where its hosts, then nodes, then names are kept.
  std::uint16_t host_count = 0;
  std::uint16_t node_count = 0;
  std::uint16_t name_count = 0;
  bool has_topology = false;

  [[nodiscard]] std::uint64_t end() const { return offset + length; }
  /// How many of its bytes lie in [start, stop).
  [[nodiscard]] std::uint64_t bytes_within(std::uint64_t start, std::uint64_t stop) const {
    return std::clamp(end(), start, stop) - std::clamp(offset, start, stop);
  }
};

/// A DataNode: `/rack/host:port`, in its parts.
struct Node {
  TextId path = 0;
  TextId rack = 0;
  TextId host = 0;
  std::size_t depth = 0;
};

/// Files and the places of their blocks, in some seventy bytes a block.
class Layout {
 public:
  Layout() = default;
  Layout(Layout&&) = default;
  Layout& operator=(Layout&&) = default;

  /// Sizes must fit Hadoop's signed 64 bits.
  void add_file(std::string path, std::uint64_t length, std::uint64_t block_size);
  /// A file that a job of Quern's would read.
  void add_file(const FileStatus& file);
  /// To the last file, whose blocks must come by rising offset. An empty block is left out.
  void add_block(const BlockLocation& block);
  /// For a reader that may meet a file's blocks before its name and sizes.
  void describe_last_file(std::string path, std::uint64_t length, std::uint64_t block_size);

  [[nodiscard]] std::span<const LayoutFile> files() const { return files_; }
  [[nodiscard]] std::span<const LayoutBlock> blocks(const LayoutFile& file) const {
    return std::span(blocks_).subspan(file.first_block, file.block_count);
  }

  [[nodiscard]] std::span<const TextId> hosts(const LayoutBlock& block) const {
    return {ids_.data() + block.first_id, block.host_count};
  }
  /// Its topology paths or, if it has none, its hosts on the default rack.
  [[nodiscard]] std::span<const NodeId> nodes(const LayoutBlock& block) const {
    return {ids_.data() + block.first_id + block.host_count, block.node_count};
  }
  [[nodiscard]] std::span<const TextId> names(const LayoutBlock& block) const {
    return {ids_.data() + block.first_id + block.host_count + block.node_count, block.name_count};
  }

  [[nodiscard]] std::string_view text(TextId id) const { return texts_[id]; }
  [[nodiscard]] const Node& node(NodeId id) const { return nodes_[id]; }
  [[nodiscard]] std::size_t text_count() const { return texts_.size(); }
  [[nodiscard]] std::size_t node_count() const { return nodes_.size(); }

 private:
  TextId text_id(const std::string& text);
  NodeId node_id(const std::string& path);

  std::vector<LayoutFile> files_;
  std::vector<LayoutBlock> blocks_;
  std::vector<std::uint32_t> ids_;
  std::vector<std::string_view> texts_;  ///< Views of the keys of `text_ids_`.
  std::vector<Node> nodes_;
  std::unordered_map<std::string, TextId> text_ids_;
  std::unordered_map<std::string, NodeId> node_ids_;
};

/// The files with no blocks, which is enough to cut them.
Layout layout_without_blocks(std::span<const FileStatus> files);

/// Asks the files' file systems for their blocks. The result is in the order of `files`.
std::vector<std::vector<BlockLocation>> blocks_of_each(std::span<const FileStatus> files,
                                                       FileSystems& file_systems);

/// The files, with their blocks as their file systems report them.
Layout locate_blocks(std::span<const FileStatus> files, FileSystems& file_systems);

}  // namespace quern::planning
