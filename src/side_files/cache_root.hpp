#pragma once

#include <quern/configuration.hpp>
#include <string>

/// Where the node cache lies, and the checks that its folders are safe to use.
namespace quern {

/// The absolute path of `quern.cache.dir` or of its default, whether or not that exists.
std::string cache_root(const Configuration& conf);

/// Throws if `root` belongs to a NodeManager, whose cache has folders of the same names.
void refuse_node_manager_folder(const Configuration& conf, const std::string& root);

/// Makes a folder of the cache if it is missing. Throws unless it is the user's own.
void require_own_folder(const std::string& path);
/// The same, and closes the folder to all other users.
void require_private_folder(const std::string& path);

}  // namespace quern
