#include "split/layout.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/thread_pool.hpp"
#include "codec/codec.hpp"

namespace quern::planning {
namespace {

WholeFileCodec whole_file_codec_of(std::string_view path) {
  const Codec* codec = codec_of_file(path);
  if (codec == nullptr || codec->splittable || codec->class_name.empty())
    return WholeFileCodec::kNone;
  // Hadoop 1 also minds the letter case of a suffix.
  return codec->is_in_hadoop1 && path.ends_with(codec->suffix) ? WholeFileCodec::kInEveryRelease
                                                               : WholeFileCodec::kSinceHadoop1;
}

void require_signed(std::uint64_t size, std::string_view what) {
  if (size > INT64_MAX) fail("{} is {}, and Hadoop's sizes end at {}", what, size, INT64_MAX);
}

std::uint16_t replica_count(const std::vector<std::string>& replicas) {
  if (replicas.size() > UINT16_MAX) {
    fail("a block has {} replicas, and the most is {}", replicas.size(), UINT16_MAX);
  }
  return static_cast<std::uint16_t>(replicas.size());
}

}  // namespace

std::string LayoutFile::shown() const {
  constexpr std::string_view kLocal = "file:";
  return printable(std::string_view(path).substr(path.starts_with(kLocal) ? kLocal.size() : 0));
}

void Layout::add_file(std::string path, std::uint64_t length, std::uint64_t block_size) {
  require_signed(length, "a file's length");
  require_signed(block_size, "a file's block size");
  files_.push_back({.first_block = blocks_.size()});
  describe_last_file(std::move(path), length, block_size);
}

void Layout::add_file(const FileStatus& file) {
  add_file(file.path.uri(), file.length, file.block_size);
  const Codec* codec = codec_of_file(files_.back().path);
  if (codec != nullptr && codec->class_name.empty())
    files_.back().codec = WholeFileCodec::kOnlyInQuern;
}

void Layout::describe_last_file(std::string path, std::uint64_t length, std::uint64_t block_size) {
  LayoutFile& file = files_.back();
  file.codec = whole_file_codec_of(path);
  file.path = std::move(path);
  file.length = length;
  file.block_size = block_size;
}

void Layout::add_block(const BlockLocation& block) {
  if (files_.empty()) fail("a block needs a file: call add_file first");
  require_signed(block.offset, "a block's offset");
  require_signed(block.length, "a block's length");
  if (block.length == 0) return;
  if (files_.back().block_count > 0 && block.offset < blocks_.back().offset) {
    fail("the block at offset {} comes after that at {}; list blocks by rising offset",
         block.offset, blocks_.back().offset);
  }
  const bool has_topology = !block.topology_paths.empty();
  blocks_.push_back({block.offset, block.length, ids_.size(), replica_count(block.hosts),
                     replica_count(has_topology ? block.topology_paths : block.hosts),
                     replica_count(block.names), has_topology});
  ++files_.back().block_count;

  for (const std::string& host : block.hosts) ids_.push_back(text_id(host));
  for (const std::string& path : block.topology_paths) ids_.push_back(node_id(path));
  if (!has_topology) {
    for (const std::string& host : block.hosts) ids_.push_back(node_id("/default-rack/" + host));
  }
  for (const std::string& name : block.names) ids_.push_back(text_id(name));
}

TextId Layout::text_id(const std::string& text) {
  const auto [entry, is_new] = text_ids_.try_emplace(text, static_cast<TextId>(texts_.size()));
  if (is_new) texts_.emplace_back(entry->first);
  return entry->second;
}

NodeId Layout::node_id(const std::string& path) {
  const auto [entry, is_new] = node_ids_.try_emplace(path, static_cast<NodeId>(nodes_.size()));
  if (is_new) {
    const std::size_t name_at = path.rfind('/') + 1;
    nodes_.push_back({.path = text_id(path),
                      .rack = text_id(path.substr(0, name_at > 1 ? name_at - 1 : name_at)),
                      .host = text_id(path.substr(name_at, path.find(':', name_at) - name_at)),
                      .depth = static_cast<std::size_t>(std::ranges::count(path, '/'))});
  }
  return entry->second;
}

Layout layout_without_blocks(std::span<const FileStatus> files) {
  Layout layout;
  for (const FileStatus& file : files) layout.add_file(file);
  return layout;
}

std::vector<std::vector<BlockLocation>> blocks_of_each(std::span<const FileStatus> files,
                                                       FileSystems& file_systems) {
  // Each remote file costs a round trip, so several are asked for at once.
  constexpr int kRequestsAtOnce = 8;
  const bool is_remote = !files.empty() && !files[0].path.is_local();
  std::vector<std::vector<BlockLocation>> blocks(files.size());
  parallel_for(files.size(), is_remote ? kRequestsAtOnce : 1, [&](std::size_t index) {
    blocks[index] = file_systems.of(files[index].path).block_locations(files[index]);
  });
  return blocks;
}

Layout locate_blocks(std::span<const FileStatus> files, FileSystems& file_systems) {
  // A BlockLocation is far larger than a layout's block, so only one batch of them is held.
  constexpr std::size_t kBatch = 1024;
  Layout layout;
  while (!files.empty()) {
    const auto batch = files.first(std::min(files.size(), kBatch));
    files = files.subspan(batch.size());
    const auto located = blocks_of_each(batch, file_systems);
    for (std::size_t at = 0; at < batch.size(); ++at) {
      layout.add_file(batch[at]);
      for (const BlockLocation& block : located[at]) layout.add_block(block);
    }
  }
  return layout;
}

}  // namespace quern::planning
