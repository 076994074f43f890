#pragma once

#include <memory>
#include <string>
#include <vector>

#include "shuffle/rules.hpp"
#include "shuffle/sort/key_ranges.hpp"

namespace quern {

/// Sends each record where Hadoop's KeyFieldBasedPartitioner would. With no ranges, the whole key
/// decides.
std::unique_ptr<Partitioner> make_key_field_partitioner(FieldType key_type,
                                                        std::vector<KeyRange> ranges,
                                                        std::string separator);

}  // namespace quern
