#pragma once

#include <memory>
#include <vector>

#include "shuffle/fold_table.hpp"

namespace quern {

/// Sorted records, with all the values of each key folded into one.
class FoldedRecords final : public RecordSource {
 public:
  /// `fold` must never decline a step.
  FoldedRecords(RecordSource& source, std::unique_ptr<Fold> fold)
      : source_(source), fold_(std::move(fold)) {}

  [[nodiscard]] RecordTypes types() const override { return source_.types(); }
  RecordSpan next() override;

 private:
  void keep_only_the_last();
  void fold_in(RecordSpan batch);

  RecordSource& source_;
  std::unique_ptr<Fold> fold_;
  /// The last may go on in the source's next batch, so it is held back and then comes first.
  std::vector<Record> groups_;
  Buffer first_key_;
  Buffer totals_;
  std::vector<FoldStep> steps_;
  bool has_ended_ = false;
};

}  // namespace quern
