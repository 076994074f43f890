#pragma once

#include "config/setting.hpp"

/// Settings of the jobs' records.
namespace quern::keys {

QUERN_SETTING<std::string> kStateFolder(
    {.name = "quern.state.dir",
     .help = "Where jobs' records go. By default `quern` under `XDG_STATE_HOME` or "
             "`~/.local/state`."});
QUERN_SETTING<int> kJobsKept({.name = "quern.state.max-jobs",
                              .fallback = "100",
                              .help = "How many jobs' records are kept; 0 makes none."});

}  // namespace quern::keys
