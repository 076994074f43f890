#pragma once

#include "config/setting.hpp"

/// How a job's files become its output.
namespace quern::keys {

QUERN_SETTING<std::string> kOutputExists(
    {.name = "quern.output.exists",
     .fallback = "fail",
     .help = "What happens if the output folder exists: `fail` stops the job, and `replace` swaps "
             "an earlier job's output for the new one once that is whole."});

}  // namespace quern::keys
