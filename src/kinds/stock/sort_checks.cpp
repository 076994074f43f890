#include "kinds/stock/sort_checks.hpp"

#include <algorithm>
#include <utility>

#include "config/checks.hpp"
#include "config/class_name.hpp"
#include "config/keys/shuffle.hpp"
#include "config/keys/streaming.hpp"
#include "kinds/stock/stock_rules.hpp"

namespace quern {
namespace {

constexpr std::string_view kUseFieldPartitioner =
    "-partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";

class SortCheck {
 public:
  explicit SortCheck(const JobPlan& plan)
      : conf_(plan.settings),
        has_reducer_command_(!plan.reducer.command.empty()),
        separator_(keys::kMapOutputSeparator.get(conf_)),
        key_separator_(keys::kKeyFieldSeparator.get(conf_)) {
    if (!plan.mapper.command.empty() && lowercase(keys::kMapOutputProtocol.get(conf_)) == "text") {
      fields_ = static_cast<std::size_t>(std::max(keys::kMapOutputKeyFields.get(conf_), 1));
    }
  }

  void check_comparator() const {
    if (!keys::kComparatorOptions.is_set_by_job(conf_)) return;
    const std::vector<KeyRange> ranges = comparator_ranges(conf_);
    if (!has_field_comparator() && !is_byte_order(ranges)) {
      fail_half(
          formatted("{} does nothing without -D "
                    "{}=org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
                    keys::kComparatorOptions.name, keys::kComparator.name));
    }
    check_key_fields(keys::kComparatorOptions, ranges);
  }

  void check_partitioner() const {
    const bool has_class =
        stock_class_name(keys::kPartitioner.get(conf_)) == "KeyFieldBasedPartitioner";
    const bool counts_fields = keys::kPartitionerFields.is_set(conf_);
    const DeclaredSetting& given =
        counts_fields ? static_cast<const DeclaredSetting&>(keys::kPartitionerFields)
                      : keys::kPartitionerOptions;
    if (!given.is_set(conf_)) return check_whole_key_is_meant(has_class);
    if (!given.is_set_by_job(conf_)) return;
    const std::vector<KeyRange> ranges = partitioner_ranges(conf_);
    if (!has_class && !is_whole_key(ranges)) {
      fail_half(formatted("{} does nothing without {}", given.name, kUseFieldPartitioner));
    }
    check_key_fields(given, ranges);
  }

 private:
  void fail_half(const std::string& what) const {
    fail_check(conf_, "half a secondary sort: " + what);
  }

  [[nodiscard]] bool has_field_comparator() const {
    return stock_class_name(keys::kComparator.get(conf_)) == "KeyFieldBasedComparator";
  }

  /// The last field of the leading fields that the ranges take in order and whole, or none if they
  /// take anything else. SIZE_MAX stands for the end of the key.
  static std::optional<std::size_t> leading_fields(std::span<const KeyRange> ranges) {
    std::size_t last = 0;
    for (const KeyRange& range : ranges) {
      if (range.first_field - 1 > last || range.first_byte != 1 || range.last_byte != 0) return {};
      last = std::max(last, range.last_field == 0 ? SIZE_MAX : range.last_field);
    }
    return ranges.empty() ? SIZE_MAX : last;
  }

  [[nodiscard]] bool is_whole_key(std::span<const KeyRange> ranges) const {
    const bool counts_same_fields = fields_ && separator_ == key_separator_;
    return leading_fields(ranges) >= (counts_same_fields ? *fields_ : SIZE_MAX);
  }

  /// Sorting whole keys sorts their leading fields too, since a tab comes before all text.
  [[nodiscard]] bool is_byte_order(std::span<const KeyRange> ranges) const {
    return leading_fields(ranges) && key_separator_ == "\t" &&
           std::ranges::none_of(
               ranges, [](const KeyRange& range) { return range.numeric || range.reversed; });
  }

  /// Options such as -k2,2n see only the key, cut at a separator of their own.
  void check_key_fields(const SettingInfo& options, std::span<const KeyRange> ranges) const {
    if (ranges.empty() || !fields_) return;
    const std::size_t wanted = std::ranges::max(ranges, {}, &KeyRange::first_field).first_field;
    if (separator_ == key_separator_) {
      if (wanted <= *fields_) return;
      fail_half(formatted("{} names field {}, but the key has only {}. Add -D {}={}", options.name,
                          wanted, counted(*fields_, "field"), keys::kMapOutputKeyFields.name,
                          wanted));
    } else if (*fields_ > 1 && !keys::kKeyFieldSeparator.is_set(conf_) &&
               (wanted > 1 || leading_fields(ranges).value_or(SIZE_MAX) < *fields_)) {
      fail_half(
          formatted("{} counts fields between tabs, but the key's are between {}. Add -D {}={}",
                    options.name, in_quotes(separator_), keys::kKeyFieldSeparator.name,
                    printable(shell_quoted(separator_))));
    }
  }

  /// For a job with no partitioner options. A key of several fields is often meant as a whole, so
  /// the check fails only on a further sign of a secondary sort: the job names the partitioner's
  /// class, or sorts by the first field and then by others.
  void check_whole_key_is_meant(bool has_class) const {
    if (fields_.value_or(1) == 1 || !has_reducer_command_) return;
    if (std::cmp_greater_equal(keys::kReduceOutputKeyFields.get(conf_), *fields_)) return;
    const std::vector<KeyRange> order =
        has_field_comparator() ? comparator_ranges(conf_) : std::vector<KeyRange>();
    const bool sorts_within_first = order.size() > 1 && order[0].first_field == 1;
    if (!has_class && (!sorts_within_first || keys::kPartitioner.is_set_by_job(conf_))) return;
    fail_half(formatted(
        "all {0} fields of the key choose the reducer, so records that share only the first go to "
        "different ones. If they belong together, add {1}-D {2}=-k1,1; if not, -k1,{0}",
        *fields_, has_class ? "" : formatted("{} ", kUseFieldPartitioner),
        keys::kPartitionerOptions.name));
  }

  const Configuration& conf_;
  bool has_reducer_command_;
  std::string separator_;
  std::string key_separator_;
  /// How many fields a key has. That is known only of keys that are cut from a command's lines.
  std::optional<std::size_t> fields_;
};

}  // namespace

void check_secondary_sort(const JobPlan& plan) {
  if (plan.reducers == 0) return;
  const SortCheck check(plan);
  check.check_comparator();
  if (plan.reducers > 1 && !plan.spec.total_order) check.check_partitioner();
}

}  // namespace quern
