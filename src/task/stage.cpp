#include "task/stage.hpp"

namespace quern {
namespace {

class IdentityStage final : public Stage {
 public:
  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override { return input; }

  void run(RecordSource& input, RecordSink& output, TaskContext& /*context*/) const override {
    if (const LineStyle* style = output.line_style()) {
      for (Lines lines; (lines = input.next_lines(*style)).records != 0;) output.write_lines(lines);
    } else {
      for (RecordSpan batch; !(batch = input.next()).empty();) output.write(batch);
    }
  }
};

}  // namespace

std::unique_ptr<Stage> make_identity_stage() { return std::make_unique<IdentityStage>(); }

Aggregation choose_aggregation(const StageTraits& mapper,
                               const std::optional<StageTraits>& combiner, bool has_sort_order) {
  using Table = Aggregation::Table;
  if (combiner && (combiner->fold_size || !combiner->needs_sorted_keys)) {
    return {.table = combiner->fold_size ? Table::kTotals : Table::kLists,
            .total_size = combiner->fold_size.value_or(0),
            .keeps_full_table = !has_sort_order};
  }
  if (combiner && combiner->needs_every_record && !has_sort_order) {
    return {.table = Table::kLists, .is_exhaustive = true};
  }
  const bool can_count =
      mapper.writes_lines && (!combiner || combiner->writes_lines) && !has_sort_order;
  return {.table = can_count ? Table::kCounts : Table::kNone,
          .combines_sorted = combiner.has_value(),
          .keeps_full_table = can_count};
}

}  // namespace quern
