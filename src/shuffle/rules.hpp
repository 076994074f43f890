#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "record/record.hpp"
#include "shuffle/aggregation.hpp"

namespace quern {

/// Chooses reducers. One object serves every thread.
class Partitioner : public Interface {
 public:
  /// Gives each record a partition below `count`.
  virtual void assign(RecordSpan records, std::uint32_t count, std::uint32_t* partitions) const = 0;
};

/// An order other than that of the keys' own bytes. One object serves every thread.
class SortOrder : public Interface {
 public:
  /// Appends for each record bytes that compare, unsigned, in this order, and notes the size of
  /// `to` after each.
  virtual void append_sort_keys(RecordSpan records, Buffer& to, std::size_t* ends) const = 0;
};

/// How a job's map output is divided and ordered.
struct ShuffleRules {
  RecordTypes types;
  std::uint32_t partitions = 1;
  std::unique_ptr<Partitioner> partitioner;
  std::unique_ptr<SortOrder> order;  ///< Null for the order of the keys' bytes.
  Aggregation aggregation;
  /// How many bytes at the start of each key give its partition, where the mapper has chosen that.
  std::size_t partition_size = 0;
  /// Whether the mapper sorts its records and the reducer merges them, in an order that only they
  /// know. The shuffle then keeps runs apart: see RecordSink::end_run and Shuffle::open_runs.
  bool is_presorted = false;

  [[nodiscard]] bool counts_repeats() const {
    return aggregation.table == Aggregation::Table::kCounts;
  }
};

/// As Hadoop turns a hash code into a partition.
inline std::uint32_t partition_of_hash(std::int32_t hash, std::uint32_t count) {
  return (static_cast<std::uint32_t>(hash) & 0x7fffffff) % count;
}

/// Hadoop's HashPartitioner, for keys of this type.
std::unique_ptr<Partitioner> make_hash_partitioner(FieldType key_type);

}  // namespace quern
