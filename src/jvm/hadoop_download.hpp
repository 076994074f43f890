#pragma once

#include <string>

namespace quern {

/// The folder that `fetch_hadoop_jars` fills. It exists only once all the jars are there.
std::string fetched_jars_folder();

/// Has Maven fetch Hadoop's client, its examples and all that they need. Throws if it cannot.
void fetch_hadoop_jars();

}  // namespace quern
