#include "format/combined_splits.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace quern {
namespace {

constexpr const char* kRackOfUnplacedHosts = "/default-rack";

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

}  // namespace

std::size_t SplitCombiner::Places::note(const std::string& name, std::size_t piece) {
  const auto [entry, is_new] = numbers.try_emplace(name, all.size());
  if (is_new) all.emplace_back();
  all[entry->second].pieces.push_back(piece);
  return entry->second;
}

void SplitCombiner::add(const FileStatus& file, const std::vector<BlockLocation>& blocks,
                        bool splittable) {
  const std::string path = file.path.uri();
  if (!splittable || blocks.empty()) {
    add_piece({path, 0, file.length}, blocks.empty() ? BlockLocation{} : blocks[0]);
    return;
  }
  for (const BlockLocation& block : blocks) {
    for (std::uint64_t done = 0; done < block.length;) {
      const std::uint64_t left = block.length - done;
      std::uint64_t length = left;
      // Halving the last stretch avoids a tiny tail.
      if (rules_.full != 0 && left > rules_.full) length = std::min(left / 2, rules_.full);
      add_piece({path, block.offset + done, length}, block);
      done += length;
    }
  }
}

void SplitCombiner::add_piece(FileRange range, const BlockLocation& block) {
  const std::size_t number = pieces_.size();
  Piece& piece = pieces_.emplace_back(Piece{std::move(range)});
  if (block.hosts.empty()) racks_.note(kRackOfUnplacedHosts, number);
  for (std::size_t replica = 0; replica < block.hosts.size(); ++replica) {
    const std::string& host = block.hosts[replica];
    add_once(nodes_.all[nodes_.note(host, number)].hosts, host);
    std::string rack = kRackOfUnplacedHosts;
    if (replica < block.topology_paths.size()) {
      rack = block.topology_paths[replica].substr(0, block.topology_paths[replica].rfind('/'));
    }
    const std::size_t rack_number = racks_.note(rack, number);
    // Being on the default rack says nothing of where a host is.
    if (rack == kRackOfUnplacedHosts) continue;
    piece.racks.push_back(rack_number);
    add_once(racks_.all[rack_number].hosts, host);
  }
}

std::vector<InputSplit> SplitCombiner::finish() {
  take_turns(nodes_, [&](const Place& node, const Group& rest) {
    if (rules_.least_per_node != 0 && rest.bytes >= rules_.least_per_node && !node.has_split) {
      emit(rest, node.hosts);
    } else {
      for (const std::size_t piece : rest.pieces) pieces_[piece].taken = false;
    }
  });
  std::vector<std::size_t> overflow;
  take_turns(racks_, [&](const Place& rack, const Group& rest) {
    if (rules_.least_per_rack != 0 && rest.bytes >= rules_.least_per_rack) {
      emit(rest, rack.hosts);
    } else {
      overflow.insert(overflow.end(), rest.pieces.begin(), rest.pieces.end());
    }
  });
  for (const std::size_t piece : overflow) pieces_[piece].taken = false;
  Place anywhere{.pieces = std::move(overflow)};
  for (Group group; !(group = gather(anywhere)).pieces.empty();) emit(group, hosts_of_racks(group));
  return std::move(splits_);
}

bool SplitCombiner::is_full(const Group& group) const {
  return rules_.full != 0 && group.bytes >= rules_.full;
}

SplitCombiner::Group SplitCombiner::gather(Place& place) {
  Group group;
  while (place.passed < place.pieces.size() && !is_full(group)) {
    const std::size_t number = place.pieces[place.passed++];
    if (std::exchange(pieces_[number].taken, true)) continue;
    group.pieces.push_back(number);
    group.bytes += pieces_[number].range.length;
  }
  return group;
}

/// Goes round the places, making one full split from each. When a place cannot fill another, its
/// remaining pieces go to `leftover`.
template <class Leftover>
void SplitCombiner::take_turns(Places& places, Leftover leftover) {
  std::vector<Place*> playing;
  playing.reserve(places.all.size());
  for (Place& place : places.all) playing.push_back(&place);
  while (!playing.empty()) {
    for (Place* place : std::exchange(playing, {})) {
      const Group group = gather(*place);
      if (is_full(group)) {
        emit(group, place->hosts);
        place->has_split = true;
        playing.push_back(place);
      } else if (!group.pieces.empty()) {
        leftover(*place, group);
      }
    }
  }
}

void SplitCombiner::emit(const Group& group, std::vector<std::string> hosts) {
  InputSplit& split = splits_.emplace_back(InputSplit{.hosts = std::move(hosts)});
  split.ranges.reserve(group.pieces.size());
  for (const std::size_t piece : group.pieces) {
    split.ranges.push_back(std::move(pieces_[piece].range));
  }
}

std::vector<std::string> SplitCombiner::hosts_of_racks(const Group& group) const {
  std::set<std::size_t> racks;
  for (const std::size_t piece : group.pieces) {
    racks.insert(pieces_[piece].racks.begin(), pieces_[piece].racks.end());
  }
  std::vector<std::string> hosts;
  for (const std::size_t rack : racks) {
    hosts.insert(hosts.end(), racks_.all[rack].hosts.begin(), racks_.all[rack].hosts.end());
  }
  return hosts;
}

}  // namespace quern
