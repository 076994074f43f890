#pragma once

#include "format/input_format.hpp"
#include "task/plan.hpp"

namespace quern {

/// The input of a total order's sampling job: a few records from each of a hundred or more places,
/// spread evenly over what `whole` would read.
std::unique_ptr<InputFormat> make_sample_input(std::unique_ptr<InputFormat> whole,
                                               const JobPlan& plan);

}  // namespace quern
