#pragma once

#include "task/pipeline.hpp"

/// LongSumReducer and IntSumReducer. Besides the Writables that Hadoop's take, they take what a
/// command writes: decimal text, or typed integers. Those are summed as longs.
namespace quern {

std::unique_ptr<Stage> make_sum_stage();

/// Gives the pipeline a combiner that folds by adding, and has its mapper's values turned into
/// numbers as they are written. Call it before the shuffle's types are settled.
void fold_by_sum(Pipeline& pipeline);

}  // namespace quern
