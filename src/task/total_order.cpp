#include "task/total_order.hpp"

#include "base/error.hpp"
#include "shuffle/sort/sorter.hpp"

namespace quern {
namespace {

/// Any bytes can be a cut point, so long keys are cut short.
constexpr std::size_t kLongestCutPoint = 512;

/// What decides a record's range. Null stands for the bytes of its key.
const SortOrder* range_order_of(const Pipeline& pipeline) {
  return (pipeline.group_order ? pipeline.group_order : pipeline.shuffle.order).get();
}

/// Calls `use` with the range key of each record.
template <class Use>
void for_each_range_key(const SortOrder* order, RecordSpan records, Use use) {
  if (order == nullptr) {
    for (const Record& record : records) use(record.key);
    return;
  }
  Buffer keys(32 * records.size());
  std::vector<std::size_t> ends(records.size());
  order->append_sort_keys(records, keys, ends.data());
  std::size_t start = 0;
  for (const std::size_t end : ends) {
    use(keys.view().substr(start, end - start));
    start = end;
  }
}

class RangePartitioner final : public Partitioner {
 public:
  RangePartitioner(std::vector<std::string> cut_points, const SortOrder* order)
      : order_(order), cuts_(std::move(cut_points)) {
    for (const std::string& cut : cuts_) {
      prefixes_.push_back(key_prefix({(cut + std::string(8, '\0')).data(), cut.size()}));
    }
  }

  void assign(RecordSpan records, std::uint32_t /*count*/,
              std::uint32_t* partitions) const override {
    for_each_range_key(order_, records,
                       [&](std::string_view key) { *partitions++ = range_of(key); });
  }

 private:
  /// How many cut points are at or before the key. The search by prefix has no branch to
  /// mispredict.
  [[nodiscard]] std::uint32_t range_of(std::string_view key) const {
    if (cuts_.empty()) return 0;
    const std::uint64_t prefix = key_prefix(key);
    std::size_t below = 0;
    for (std::size_t count = prefixes_.size(); count > 1; count -= count / 2) {
      below += prefixes_[below + count / 2 - 1] < prefix ? count / 2 : 0;
    }
    below += prefixes_[below] < prefix ? 1U : 0U;
    if (below < cuts_.size() && prefixes_[below] == prefix) {
      below = static_cast<std::size_t>(std::ranges::upper_bound(cuts_, key) - cuts_.begin());
    }
    return static_cast<std::uint32_t>(below);
  }

  const SortOrder* order_;
  std::vector<std::string> cuts_;
  std::vector<std::uint64_t> prefixes_;
};

/// The job's mapper, writing range keys in place of its records.
class RangeKeyMapper final : public WrappedStage {
 public:
  RangeKeyMapper(std::unique_ptr<Stage> mapper, const SortOrder* order,
                 std::unique_ptr<SortOrder> sort_order)
      : WrappedStage(std::move(mapper)), order_(order), sort_order_(std::move(sort_order)) {}

  [[nodiscard]] StageTraits traits() const override {
    StageTraits traits = inner().traits();
    traits.writes_lines = false;
    return traits;
  }
  [[nodiscard]] RecordTypes output_types(RecordTypes /*input*/) const override {
    return {FieldType::kBytes, FieldType::kNull};
  }

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    Sink sink(order_, output);
    inner().run(input, sink, context);
  }

 private:
  struct Sink final : RecordSink {
    Sink(const SortOrder* of_ranges, RecordSink& sink) : order(of_ranges), next(sink) {}

    void write(RecordSpan records) override {
      for_each_range_key(order, records, [&](std::string_view key) {
        const Record record{key.substr(0, kLongestCutPoint), {}};
        next.write({&record, 1});
      });
    }

    const SortOrder* order;
    RecordSink& next;
  };

  const SortOrder* order_;
  std::unique_ptr<SortOrder> sort_order_;  ///< The job's, to which `order_` may refer.
};

/// Writes one record: the list of cut points, in the form of WireWriter::put.
class CutPointReducer final : public Stage {
 public:
  explicit CutPointReducer(std::size_t ranges) : ranges_(ranges) {}

  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override { return input; }

  void run(RecordSource& input, RecordSink& output, TaskContext& /*context*/) const override {
    // Keeps one key in every `stride`. When the list is full, half go and the stride doubles.
    const std::size_t most_kept = std::max<std::size_t>(1 << 16, 32 * ranges_);
    std::vector<std::string> kept;
    std::uint64_t seen = 0;
    std::uint64_t stride = 1;
    for (RecordSpan batch; !(batch = input.next()).empty();) {
      for (const Record& record : batch) {
        if (seen++ % stride == 0) kept.emplace_back(record.key);
        if (kept.size() < most_kept) continue;
        for (std::size_t index = 1; index < most_kept / 2; ++index)
          kept[index].swap(kept[2 * index]);
        kept.resize(most_kept / 2);
        stride *= 2;
      }
    }
    WireWriter cuts;
    cuts.number(kept.empty() ? 0 : ranges_ - 1);
    for (std::size_t range = 1; range < ranges_ && !kept.empty(); ++range) {
      cuts.text(kept[range * kept.size() / ranges_]);
    }
    const Record record{cuts.bytes(), {}};
    output.write({&record, 1});
  }

 private:
  std::size_t ranges_;
};

}  // namespace

void apply_total_order(Pipeline& pipeline, const JobSpec& spec) {
  const SortOrder* order = range_order_of(pipeline);
  if (spec.sample_ranges > 0) {
    wrap_stage<RangeKeyMapper>(pipeline.mapper, order, std::move(pipeline.shuffle.order));
    pipeline.combiner.reset();
    pipeline.shuffle = {pipeline.mapper->output_types({}), 1};
    pipeline.reducer = std::make_unique<CutPointReducer>(spec.sample_ranges);
  } else if (spec.total_order && pipeline.shuffle.partitions > 1) {
    if (!spec.cut_points)
      fail("the job's record had no room for the cut points of its total order");
    pipeline.shuffle.partitioner = std::make_unique<RangePartitioner>(*spec.cut_points, order);
  }
}

}  // namespace quern
