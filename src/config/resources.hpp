#pragma once

#include <optional>
#include <quern/configuration.hpp>
#include <string>

#include "base/budget.hpp"

namespace quern {

/// The budget that `quern.memory` and `quern.threads` give this process.
Budget budget_of(const Configuration& conf);

/// The local folder for spills and other temporary files.
std::string temporary_folder(const Configuration& conf);

/// The folder of the site's `*-site.xml` files, where Hadoop's scripts look for it:
/// HADOOP_CONF_DIR, or else inside HADOOP_HOME. It need not exist.
std::optional<std::string> site_folder();

}  // namespace quern
