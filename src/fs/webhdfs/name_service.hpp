#pragma once

#include <quern/configuration.hpp>
#include <string>
#include <vector>

#include "fs/path.hpp"

namespace quern {

/// The web addresses, such as `http://host:9870`, of the NameNodes behind an `hdfs:`, `webhdfs:` or
/// `swebhdfs:` path: several if its authority is a name service with failover, or if no port is
/// known.
std::vector<std::string> name_node_urls(const Path& path, const Configuration& conf);

/// The host of `host`, `host:port` or `[address]:port`.
std::string host_of(std::string_view authority);

/// A host's numeric addresses in a family such as AF_INET; none if its name does not resolve.
std::vector<std::string> addresses_of(const std::string& host, int family);

}  // namespace quern
