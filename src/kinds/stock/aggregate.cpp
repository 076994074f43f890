#include "kinds/stock/aggregate.hpp"

#include <strings.h>

#include <cmath>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "kinds/stock/native_stage.hpp"
#include "kinds/stock/value_counts.hpp"
#include "record/java_number.hpp"

namespace quern {
namespace {

enum class Function {
  kLongSum,
  kLongMax,
  kLongMin,
  kDoubleSum,
  kStringMax,
  kStringMin,
  kUniqueCount,
  kHistogram,
};

constexpr std::array<std::string_view, 8> kFunctionNames{
    "LongValueSum",   "LongValueMax",   "LongValueMin",   "DoubleValueSum",
    "StringValueMax", "StringValueMin", "UniqValueCount", "ValueHistogram"};

Function function_of(std::string_view key) {
  const std::size_t colon = key.find(':');
  for (std::size_t index = 0; index < kFunctionNames.size(); ++index) {
    const std::string_view name = kFunctionNames[index];
    if (name.size() == colon && ::strncasecmp(name.data(), key.data(), colon) == 0) {
      return static_cast<Function>(index);
    }
  }
  const std::vector<std::string> names(kFunctionNames.begin(), kFunctionNames.end());
  fail("for aggregate, the key {} must start with a function and a colon; there are {}",
       in_quotes(key), joined(names, ", "));
}

double parse_double(std::string_view value, std::string_view key) {
  const std::string text(trimmed(value));
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  const std::string_view rest =
      std::string_view(text).substr(static_cast<std::size_t>(end - text.data()));
  const bool is_java_suffix = rest.size() == 1 && rest.find_first_of("dDfF") == 0;
  if (rest.size() == text.size() || !(rest.empty() || is_java_suffix)) {
    fail("the value {} of the key {} is not a number", in_quotes(value), in_quotes(key));
  }
  return number;
}

/// Java compares UTF-16 units, which puts U+E000 to U+FFFF after the characters beyond them.
bool precedes_in_java(std::string_view left, std::string_view right) {
  const auto rank = [](char byte) {
    const unsigned value = static_cast<unsigned char>(byte);
    return value == 0xee || value == 0xef ? value + 0x100 : value;
  };
  return std::ranges::lexicographical_compare(left, right, {}, rank, rank);
}

/// A combiner gets no share of the task's memory, so its counts go to disk beyond this size.
constexpr std::size_t kCombinerMemory = 1 << 20;

/// One key's values so far.
class KeyAggregate {
 public:
  KeyAggregate(RecordSink& output, bool combines, TaskContext& context)
      : output_(output),
        combines_(combines),
        context_(context),
        memory_(std::max(context.stage_memory, kCombinerMemory)),
        counts_(context, memory_ / 2) {}

  void start(std::string_view key) {
    function_ = function_of(key);
    is_first_ = true;
    whole_ = 0;
    real_ = 0;
  }

  void add(std::string_view key, std::string_view value) {
    const bool is_first = std::exchange(is_first_, false);
    switch (function_) {
      case Function::kLongSum: {
        const std::int64_t number = parse_long(value, key);
        // Later values may bring the sum back into range, so a combiner passes it on in parts.
        if (combines_ && !fits_in<std::int64_t>(whole_ + number)) {
          finish(key);
          whole_ = 0;
        }
        whole_ += number;
        break;
      }
      case Function::kLongMax:
      case Function::kLongMin: {
        const std::int64_t number = parse_long(value, key);
        if (is_first || (number > whole_) == (function_ == Function::kLongMax)) whole_ = number;
        break;
      }
      case Function::kDoubleSum:
        real_ += parse_double(value, key);
        // Rounding depends on the order of adding, so only the reducer adds, in input order.
        if (combines_) output_.add(key, value);
        break;
      case Function::kStringMax:
      case Function::kStringMin:
        if (is_first || precedes_in_java(text_, value) == (function_ == Function::kStringMax)) {
          text_ = value;
        }
        break;
      case Function::kUniqueCount:
        counts_.add(value, 1);
        break;
      case Function::kHistogram: {
        const std::size_t tab = value.rfind('\t');
        counts_.add(value.substr(0, tab),
                    tab == std::string_view::npos ? 1 : parse_long(value.substr(tab + 1), key));
      }
    }
  }

  void finish(std::string_view key) {
    if (!combines_) {
      output_.add(key.substr(key.find(':') + 1), report(key));
    } else if (function_ == Function::kUniqueCount) {
      counts_.drain([&](std::string_view value, ExactSum /*count*/) { output_.add(key, value); });
    } else if (function_ == Function::kHistogram) {
      counts_.drain([&](std::string_view value, ExactSum count) {
        output_.add(key, formatted("{}\t{}", value, as_long(count, key)));
      });
    } else if (function_ != Function::kDoubleSum) {
      output_.add(key, report(key));
    }
  }

  void flush() { output_.flush(); }

 private:
  [[nodiscard]] std::int64_t as_long(ExactSum sum, std::string_view key) const {
    if (!fits_in<std::int64_t>(sum)) report_overflow(context_.spec().plan.settings, key, 64);
    return static_cast<std::int64_t>(sum);
  }

  std::string report(std::string_view key) {
    switch (function_) {
      case Function::kDoubleSum:
        return java_text(real_);
      case Function::kStringMax:
      case Function::kStringMin:
        return text_;
      case Function::kUniqueCount: {
        std::uint64_t distinct = 0;
        counts_.drain([&](std::string_view /*value*/, ExactSum /*count*/) { ++distinct; });
        return std::to_string(distinct);
      }
      case Function::kHistogram:
        return describe_counts(key);
      default:
        return std::to_string(as_long(whole_, key));
    }
  }

  /// How many values there are; then the least, middle, greatest and mean of their counts, and
  /// their standard deviation.
  std::string describe_counts(std::string_view key) {
    ValueCounts sorted(context_, memory_ / 2);
    std::uint64_t size = 0;
    ExactSum total = 0;
    counts_.drain([&](std::string_view /*value*/, ExactSum count) {
      std::array<char, sizeof(std::int64_t)> ordered{};
      store_ordered(as_long(count, key), ordered.data());
      sorted.add({ordered.data(), ordered.size()}, 1);
      total += count;
      ++size;
    });
    const double mean = static_cast<double>(total) / static_cast<double>(size);
    std::int64_t least = 0;
    std::int64_t middle = 0;
    std::int64_t greatest = 0;
    double squares = 0;
    std::uint64_t seen = 0;
    sorted.drain([&](std::string_view ordered, ExactSum times) {
      greatest = load_ordered<std::int64_t>(ordered.data());
      if (seen == 0) least = greatest;
      if (seen <= size / 2) middle = greatest;
      // Java rounds the product before it adds, where a compiler might fuse the two.
      const double deviation = static_cast<double>(greatest) - mean;
      const volatile double square = deviation * deviation;
      for (; times > 0; --times, ++seen) squares += square;
    });
    return formatted("{}\t{}\t{}\t{}\t{}\t{}", size, least, middle, greatest, java_text(mean),
                     java_text(std::sqrt(squares / static_cast<double>(size))));
  }

  RecordBatcher output_;
  bool combines_;
  TaskContext& context_;
  std::size_t memory_;
  Function function_ = Function::kLongSum;
  bool is_first_ = true;
  ExactSum whole_ = 0;
  double real_ = 0;
  std::string text_;
  ValueCounts counts_;
};

class AggregateStage final : public Stage {
 public:
  explicit AggregateStage(bool combines) : combines_(combines) {}

  [[nodiscard]] StageTraits traits() const override {
    return {.needs_sorted_keys = false, .holds_values = true};
  }

  [[nodiscard]] RecordTypes output_types(RecordTypes input) const override {
    if (input != RecordTypes{})
      fail("aggregate needs a mapper that writes keys and values of text");
    return input;
  }

  void run(RecordSource& input, RecordSink& output, TaskContext& context) const override {
    KeyAggregate aggregation(output, combines_, context);
    context.count_groups(reduce_groups(input, aggregation, context.order));
    aggregation.flush();
  }

 private:
  bool combines_;
};

}  // namespace

std::unique_ptr<Stage> make_aggregate_reducer() { return std::make_unique<AggregateStage>(false); }
std::unique_ptr<Stage> make_aggregate_combiner() { return std::make_unique<AggregateStage>(true); }

}  // namespace quern
