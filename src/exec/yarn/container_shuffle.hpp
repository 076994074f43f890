#pragma once

#include <map>
#include <string>

#include "base/heartbeat.hpp"
#include "jvm/bridge_channel.hpp"
#include "shuffle/shuffle.hpp"

/// Map output on its way through Hadoop's shuffle. A map's file holds a range for each reducer,
/// which is empty or else: the split's place in the input as eight bytes, what export_partition
/// writes, and a CRC-32 of both that the bridge checks and drops. Numbers are big-endian.
namespace quern::yarn {

/// Writes a map's file where the NodeManager will serve it, and has Hadoop index it.
void publish_map_output(Shuffle& shuffle, std::uint64_t split_order, BridgeChannel& channel,
                        Heartbeat& heartbeat);

using FetchedFiles = std::map<std::string, Descriptor>;

/// Adds to `shuffle` the map output that Hadoop has fetched for this reducer. The result keeps the
/// files open, and must last until the partition has been read.
FetchedFiles import_fetched(Shuffle& shuffle, std::uint32_t partition, BridgeChannel& channel);

}  // namespace quern::yarn
