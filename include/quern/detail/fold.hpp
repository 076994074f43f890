#pragma once

#include <cstddef>
#include <quern/detail/record.hpp>
#include <span>

namespace quern::detail {

/// A record to add to the total so far of its key.
struct FoldStep {
  char* total;
  const Record* record;
};

/// A fold whose result is exactly the same however the values are ordered and grouped.
struct IntegerFold {
  enum Operation { kPlus, kMultiplies, kAnd, kOr, kXor };

  Operation operation;
  std::size_t size;
  bool is_signed;
};

/// A combiner that makes one value out of two, where all values have one size.
class Fold {
 public:
  Fold() = default;
  Fold(const Fold&) = delete;
  Fold& operator=(const Fold&) = delete;
  virtual ~Fold() = default;

  /// Takes the steps in order and says how many. Fewer than all means that the next cannot be
  /// folded; the job's ordinary combiner then takes over.
  virtual std::size_t apply(std::span<const FoldStep> steps) = 0;
};

}  // namespace quern::detail
