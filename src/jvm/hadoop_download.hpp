#pragma once

#include <string>

namespace quern {

/// Where `fetch_hadoop_jars` puts them. It exists only once they are all there.
std::string fetched_jars_folder();

/// Has Maven fetch Hadoop's client, its examples and all that they need. Throws if it cannot.
void fetch_hadoop_jars();

}  // namespace quern
