#pragma once

#include <string>
#include <vector>

#include "shuffle/fold_table.hpp"
#include "shuffle/rules.hpp"

namespace quern {

/// Mappers that count things write one value, such as 1, with the same keys over and over. For as
/// long as a task does that, this passes on each key once, with a count: see with_count. From the
/// first other value, or if keys hardly repeat, it stands aside, so each key's order is kept.
class RepeatCounter {
 public:
  RepeatCounter(const ShuffleRules& rules, std::size_t memory, RecordSink& next);

  void write(RecordSpan records);
  /// Passes on what it holds, and starts afresh for the next task.
  void flush();

  /// Adds to each partition's total the bytes that counting has spared it so far.
  void add_spared_bytes(std::vector<std::uint64_t>& totals) const;

 private:
  bool count(RecordSpan batch);
  void pass_on();

  const ShuffleRules& rules_;
  RecordSink& next_;
  FoldTable table_;
  std::string value_;
  std::uint64_t counted_ = 0;  ///< Records that the table stands for.
  bool stands_aside_ = false;
  std::vector<std::uint64_t> spared_bytes_;
};

}  // namespace quern
