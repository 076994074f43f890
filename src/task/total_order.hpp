#pragma once

#include "task/pipeline.hpp"

namespace quern {

/// A total order across reducers. A small job first runs the mapper on a sample of the input and
/// finds the keys that cut its output into equal ranges; the real job partitions by those.
///
/// Adapts a pipeline, which has no output yet, to the sampling job or the real one, as `spec` says.
/// A job with no total order is left as it is.
void apply_total_order(Pipeline& pipeline, const JobSpec& spec);

}  // namespace quern
