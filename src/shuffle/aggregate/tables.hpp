#pragma once

#include <memory>

#include "shuffle/aggregate/key_table.hpp"
#include "shuffle/aggregation.hpp"

namespace quern {

/// A KeyTable, and one way to hold all of a key's values beside it: see Aggregation::Table.
class AggregateTable : public Interface {
 public:
  [[nodiscard]] const KeyTable& keys() const { return keys_; }
  /// Whether it has room for the batch's values. Room for keys is the KeyTable's matter.
  [[nodiscard]] virtual bool has_room_for(RecordSpan /*batch*/) const { return true; }
  /// As in KeyTable. The table holds no earlier value of these records' keys.
  RecordSpan take_missed() { return keys_.take_missed(); }

  /// Takes a batch for which it has room, and returns the records that this kind of table cannot
  /// hold. Those come after all that it holds of their keys, and it takes no more.
  virtual RecordSpan add(RecordSpan batch, Combiner& combiner) = 0;
  /// Writes all that it holds, in the order in which the keys arrived.
  virtual void drain(Combiner& combiner, RecordSink& to) = 0;

 protected:
  AggregateTable(std::size_t value_size, std::size_t memory) : keys_(value_size, memory) {}

  KeyTable keys_;
};

std::unique_ptr<AggregateTable> make_table(const Aggregation& aggregation, RecordTypes types,
                                           std::size_t memory);

}  // namespace quern
