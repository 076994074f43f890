#pragma once

#include <vector>

#include "fs/file_system.hpp"

namespace quern {

/// Puts each replica's host name in its topology path, where HDFS has an address.
void name_nodes_by_host(BlockLocation& block);

/// Applies name_nodes_by_host to a file's blocks. A NameNode shuffles the replicas for each caller,
/// so this also puts them in an order that favours no node, but is the same on every call.
std::vector<BlockLocation> with_settled_replicas(std::vector<BlockLocation> blocks,
                                                 const Path& file);

}  // namespace quern
