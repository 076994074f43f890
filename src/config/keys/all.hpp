#pragma once

// Including a header of keys declares them, so this one makes every setting known.
#include "config/keys/cluster.hpp"
#include "config/keys/commit.hpp"
#include "config/keys/format.hpp"
#include "config/keys/hadoop_command.hpp"
#include "config/keys/history.hpp"
#include "config/keys/job.hpp"
#include "config/keys/rows.hpp"
#include "config/keys/s3.hpp"
#include "config/keys/shuffle.hpp"
#include "config/keys/side_files.hpp"
#include "config/keys/split.hpp"
#include "config/keys/streaming.hpp"
