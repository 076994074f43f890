#include "split/planner.hpp"

#include <utility>

#include "base/error.hpp"
#include "split/host_ranker.hpp"

namespace quern::planning {
namespace {

/// Drops from `rest` the blocks that end before the split, and returns those that it meets.
std::span<const LayoutBlock> blocks_met(std::span<const LayoutBlock>& rest,
                                        const PlacedSplit& split) {
  while (!rest.empty() && rest.front().end() <= split.start) rest = rest.subspan(1);
  std::size_t count = 0;
  while (count < rest.size() && rest[count].offset < split.end()) ++count;
  return rest.first(count);
}

/// The split's blocks must hold each of its bytes before `end` exactly once.
void require_whole(const PlacedSplit& split, std::uint64_t end) {
  std::uint64_t covered = split.start;
  std::uint64_t gap_end = split.end();
  for (const LayoutBlock& block : split.blocks) {
    if (block.offset > covered || block.offset >= end) {
      gap_end = block.offset;
      break;
    }
    if (&block != split.blocks.data() && block.offset < covered) {
      fail("in {}, the block at offset {} overlaps the block before it, which ends at {}",
           in_quotes(split.file->path), block.offset, covered);
    }
    covered = block.end();
  }
  if (covered < end) {
    fail("in {}, no block holds offsets {} to {}, which the split at {} needs",
         in_quotes(split.file->path), covered, gap_end, split.start);
  }
}

/// A ranked split keeps as many hosts as its last block has nodes. Hadoop crashes if that block has
/// none, so the last block that has any is used.
std::size_t hosts_to_keep(std::span<const LayoutBlock> blocks) {
  while (blocks.size() > 1 && blocks.back().node_count == 0)
    blocks = blocks.first(blocks.size() - 1);
  return blocks.back().node_count;
}

class Placer {
 public:
  Placer(const Layout& layout, const Cutter& cutter)
      : layout_(layout), cutter_(cutter), ranker_(layout) {}

  void find_hosts(PlacedSplit& split) {
    split.rule = rule_for(split);
    split.hosts = {};
    split.first_node.reset();
    if (split.rule == HostRule::kEmptyFile) return;
    const bool needs_all = cutter_.settings().api == JobApi::kMapred;
    require_whole(split, needs_all ? split.end() : split.start + 1);
    if (split.rule == HostRule::kRanked) return rank(split);

    const LayoutBlock& block = split.rule == HostRule::kFirstBlock
                                   ? split.blocks.front()
                                   : layout_.blocks(*split.file).back();
    split.hosts = layout_.hosts(block);
    if (!split.hosts.empty()) split.first_node = layout_.nodes(block).front();
  }

 private:
  [[nodiscard]] HostRule rule_for(const PlacedSplit& split) const {
    if (split.length == 0) return HostRule::kEmptyFile;
    const SplitSettings& settings = cutter_.settings();
    if (settings.release == HadoopRelease::k1 && split.end() == split.file->length &&
        cutter_.can_cut(*split.file)) {
      return HostRule::kLastBlockOfFile;
    }
    return settings.api == JobApi::kMapred && split.blocks.size() > 1 ? HostRule::kRanked
                                                                      : HostRule::kFirstBlock;
  }

  void rank(PlacedSplit& split) {
    require_one_depth(split);
    const auto best =
        ranker_.rank(split.blocks, split.start, split.end(), hosts_to_keep(split.blocks));
    ranked_hosts_.clear();
    for (const RankedNode& entry : best) ranked_hosts_.push_back(layout_.node(entry.node).host);
    split.hosts = ranked_hosts_;
    if (!best.empty()) split.first_node = best.front().node;
  }

  /// Hadoop builds one tree of all the nodes that it ranks, with every leaf at one level.
  void require_one_depth(const PlacedSplit& split) {
    for (const LayoutBlock& block : split.blocks) {
      for (const NodeId id : layout_.nodes(block)) {
        const Node& node = layout_.node(id);
        if (first_ranked_ == nullptr) first_ranked_ = &node;
        if (node.depth == first_ranked_->depth) continue;
        fail(
            "in {}, the block at offset {} is on {}, but another is on {}: Hadoop cannot rank "
            "hosts whose topology paths differ in depth",
            in_quotes(split.file->path), block.offset, in_quotes(layout_.text(node.path)),
            in_quotes(layout_.text(first_ranked_->path)));
      }
    }
  }

  const Layout& layout_;
  const Cutter& cutter_;
  HostRanker ranker_;
  std::vector<TextId> ranked_hosts_;
  const Node* first_ranked_ = nullptr;
};

}  // namespace

void for_each_split(const Layout& layout, const Cutter& cutter,
                    const std::function<void(const PlacedSplit&)>& visit) {
  Placer placer(layout, cutter);
  PlacedSplit split;
  for (const LayoutFile& file : cutter.files()) {
    const FileCut cut = cutter.cut(file);
    std::span<const LayoutBlock> rest = layout.blocks(file);
    split.file = &file;
    for (std::uint64_t index = 0; index < cut.count; ++index, ++split.number) {
      split.start = index * cut.size;
      split.length = cut.length_of(index);
      split.blocks = blocks_met(rest, split);
      placer.find_hosts(split);
      visit(split);
    }
  }
}

TaskNumbers::TaskNumbers(const Cutter& cutter) {
  for (const LayoutFile& file : cutter.files()) {
    const FileCut cut = cutter.cut(file);
    if (cut.count > 1) next_by_length_[cut.size] += cut.count - 1;
    ++next_by_length_[cut.last_length];
  }
  std::uint64_t longer = 0;
  for (auto& [length, next] : next_by_length_) {
    const std::uint64_t count = std::exchange(next, longer);
    longer += count;
  }
}

}  // namespace quern::planning
