#include "split/located_files.hpp"

#include "fs/file_systems.hpp"
#include "fs/replicas.hpp"

namespace quern::planning {
namespace {

BlockLocation location_of(const LayoutBlock& block, const Layout& layout) {
  BlockLocation location{block.offset, block.length, {}, {}, {}};
  for (const TextId host : layout.hosts(block)) location.hosts.emplace_back(layout.text(host));
  for (const TextId name : layout.names(block)) location.names.emplace_back(layout.text(name));
  if (!block.has_topology) return location;
  for (const NodeId node : layout.nodes(block)) {
    location.topology_paths.emplace_back(layout.text(layout.node(node).path));
  }
  return location;
}

bool has_addresses(const Layout& layout) {
  for (NodeId node = 0; node < layout.node_count(); ++node) {
    const std::string_view host = layout.text(layout.node(node).host);
    if (host.find_first_not_of("0123456789.") == std::string_view::npos) return true;
  }
  return false;
}

}  // namespace

LocatedFiles locate_files(std::vector<FileStatus> files, FileSystems& file_systems) {
  auto blocks = blocks_of_each(files, file_systems);
  return {std::move(files), std::move(blocks)};
}

LocatedFiles located_files_of(const Layout& layout) {
  LocatedFiles located;
  for (const LayoutFile& file : layout.files()) {
    located.files.push_back(
        {.path = Path(file.path), .length = file.length, .block_size = file.block_size});
    std::vector<BlockLocation>& blocks = located.blocks.emplace_back();
    for (const LayoutBlock& block : layout.blocks(file))
      blocks.push_back(location_of(block, layout));
  }
  return located;
}

Layout with_nodes_named_by_host(Layout layout) {
  if (!has_addresses(layout)) return layout;
  Layout named;
  for (const LayoutFile& file : layout.files()) {
    named.add_file(file.path, file.length, file.block_size);
    for (const LayoutBlock& block : layout.blocks(file)) {
      BlockLocation location = location_of(block, layout);
      name_nodes_by_host(location);
      named.add_block(location);
    }
  }
  return named;
}

}  // namespace quern::planning
