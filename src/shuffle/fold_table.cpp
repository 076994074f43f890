#include "shuffle/fold_table.hpp"

namespace quern {

std::size_t FoldTable::insert(RecordSpan batch, FoldStep* steps) {
  if (!keys_) {
    keys_ = std::make_unique<KeyTable>(shape_);
    finder_ = std::make_unique<KeyTable::Finder>(*keys_);
  }
  FoldStep* step = steps;
  finder_->find(
      batch,
      [&](const Record& record, KeyTable::Number, char* total) {
        *step++ = {total, &record};
      },
      [](const Record& record, KeyTable::Number, char* total) { put_bytes(record.value, total); });
  const auto count = static_cast<std::size_t>(step - steps);
  size_ += batch.size() - count;
  return count;
}

RecordSpan FoldTable::read(std::size_t& done, std::span<Record> space) const {
  space = space.first(std::min(space.size(), size_ - done));
  for (Record& record : space) record = keys_->record(++done);
  return space;
}

void FoldTable::clear() { *this = FoldTable(shape_.value_size, shape_.memory); }

}  // namespace quern
