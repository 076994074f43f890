#include "kinds/stock/sum_stages.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "config/class_name.hpp"
#include "kinds/stock/native_stage.hpp"
#include "record/field.hpp"
#include "record/writable.hpp"

namespace quern {
namespace {

FieldType type_of_sum(FieldType value) {
  if (value == FieldType::kInt) return value;
  for (const FieldType summable : {FieldType::kText, FieldType::kTypedBytes, FieldType::kLong,
                                   FieldType::kVInt, FieldType::kVLong}) {
    if (value == summable) return FieldType::kLong;
  }
  fail("a sum reducer cannot add values of the class {}", stock_class_name(writable_class(value)));
}

/// Reads the values of one type as numbers.
class NumberReader {
 public:
  explicit NumberReader(RecordTypes types) : types_(types) {}

  std::int64_t operator()(std::string_view key, std::string_view value) {
    if (types_.value == FieldType::kText) {
      if (value.size() == 1 && value[0] >= '0' && value[0] <= '9') return value[0] - '0';
    } else if (types_.value != FieldType::kTypedBytes) {
      return integer_in(types_.value, value);
    }
    const std::string_view digits = as_text(types_.value, value, value_text_);
    if (const auto number = parse_number<std::int64_t>(digits)) return *number;
    return parse_long(digits, as_text(types_.key, key, key_text_));
  }

 private:
  RecordTypes types_;
  Buffer key_text_;
  Buffer value_text_;
};

/// One key's sum so far.
template <class Number>
struct Sum {
  NumberReader number_in;
  RecordBatcher output;
  bool combines;
  FieldType key_type;
  TaskContext& context;
  ExactSum sum = 0;

  void start(std::string_view /*key*/) { sum = 0; }

  void add(std::string_view key, std::string_view value) {
    const std::int64_t number = number_in(key, value);
    // Later values may bring the sum back into range, so a combiner passes it on in parts.
    if (combines && !fits_in<Number>(sum + number)) finish(key);
    sum += number;
  }

  void finish(std::string_view key) {
    if (Buffer text; !fits_in<Number>(sum)) {
      report_overflow(context.spec().plan.settings, as_text(key_type, key, text),
                      8 * sizeof(Number));
    }
    std::array<char, sizeof(Number)> field{};
    store_ordered(static_cast<Number>(std::exchange(sum, 0)), field.data());
    output.add(key, {field.data(), field.size()});
  }
};

template <class Number>
class SumFold final : public Fold {
 public:
  std::size_t apply(std::span<const FoldStep> steps) override {
    for (std::size_t done = 0; done < steps.size(); ++done) {
      const auto [total, record] = steps[done];
      Number sum = 0;
      if (__builtin_add_overflow(load_ordered<Number>(total),
                                 load_ordered<Number>(record->value.data()), &sum)) {
        return done;
      }
      store_ordered(sum, total);
    }
    return steps.size();
  }
};

class SumStage final : public Stage {
 public:
  /// A combiner is told the type of its values, which must be that of their sums.
  explicit SumStage(std::optional<FieldType> combined = {}) : combined_(combined) {}

  [[nodiscard]] StageTraits traits() const override {
    if (!combined_) return {};
    return {.needs_sorted_keys = false, .fold_size = combined_ == FieldType::kInt ? 4 : 8};
  }

  std::unique_ptr<Fold> make_fold(TaskContext& /*context*/) const override {
    if (combined_ == FieldType::kInt) return std::make_unique<SumFold<std::int32_t>>();
    return std::make_unique<SumFold<std::int64_t>>();
  }

  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override {
    return {input.key, type_of_sum(input.value)};
  }

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    input.types().value == FieldType::kInt ? add_up<std::int32_t>(input, output, context)
                                           : add_up<std::int64_t>(input, output, context);
  }

 private:
  template <class Number>
  void add_up(RecordSource& input, RecordSink& output, TaskContext& context) const {
    Sum<Number> sum{NumberReader(input.types()), RecordBatcher(output), combined_.has_value(),
                    input.types().key, context};
    context.count_groups(reduce_groups(input, sum, context.order));
    sum.output.flush();
  }

  std::optional<FieldType> combined_;
};

class LongValueSink final : public RecordSink {
 public:
  LongValueSink(RecordTypes types, RecordSink& to) : number_in_(types), to_(to) {}

  void write(RecordSpan records) override {
    while (!records.empty()) {
      const std::size_t count = std::min(records.size(), kBatchRecords);
      for (std::size_t index = 0; index < count; ++index) {
        const Record& record = records[index];
        char* const number = numbers_.data() + index * sizeof(std::int64_t);
        store_ordered(number_in_(record.key, record.value), number);
        converted_[index] = {record.key, {number, sizeof(std::int64_t)}};
      }
      to_.write({converted_.data(), count});
      records = records.subspan(count);
    }
  }

 private:
  NumberReader number_in_;
  RecordSink& to_;
  std::array<Record, kBatchRecords> converted_;
  std::array<char, kBatchRecords * sizeof(std::int64_t) + Memory::kPadding> numbers_;
};

class WithLongValues final : public WrappedStage {
 public:
  using WrappedStage::WrappedStage;

  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override {
    return {inner().output_types(input).key, FieldType::kLong};
  }

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    LongValueSink sink(inner().output_types(input.types()), output);
    inner().run(input, sink, context);
  }
};

}  // namespace

std::unique_ptr<Stage> make_sum_stage() { return std::make_unique<SumStage>(); }

void fold_by_sum(Pipeline& pipeline) {
  const FieldType value = pipeline.mapper->output_types(pipeline.input->types()).value;
  if (type_of_sum(value) != value) {
    pipeline.mapper = std::make_unique<WithLongValues>(std::move(pipeline.mapper));
  }
  pipeline.combiner = std::make_unique<SumStage>(type_of_sum(value));
}

}  // namespace quern
