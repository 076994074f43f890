#include "kinds/stock/stock_rules.hpp"

#include "base/error.hpp"
#include "config/class_name.hpp"
#include "config/keys/job.hpp"
#include "config/keys/shuffle.hpp"
#include "kinds/stock/key_field_partitioner.hpp"
#include "shuffle/sort/key_field_order.hpp"

namespace quern {
namespace {

std::unique_ptr<Partitioner> stock_partitioner(const Configuration& conf, FieldType key_type) {
  const std::string name = keys::kPartitioner.get(conf);
  if (stock_class_name(name) == "HashPartitioner") return make_hash_partitioner(key_type);
  if (stock_class_name(name) != "KeyFieldBasedPartitioner") {
    fail(
        "the partitioner {} is a Java class with no native version; Quern has HashPartitioner and "
        "KeyFieldBasedPartitioner",
        in_quotes(name));
  }
  return make_key_field_partitioner(key_type, partitioner_ranges(conf),
                                    keys::kKeyFieldSeparator.get(conf));
}

}  // namespace

std::unique_ptr<SortOrder> stock_order(const Configuration& conf, FieldType key_type) {
  const std::string name = keys::kComparator.get(conf);
  const std::string_view stock = stock_class_name(name);
  if (stock.empty() || stock == "Text$Comparator" || stock == "LongWritable$Comparator") return {};
  if (stock == "LongWritable$DecreasingComparator" && key_type == FieldType::kLong) {
    return make_descending_order();
  }
  if (stock != "KeyFieldBasedComparator" || key_type != FieldType::kText) {
    fail(
        "the comparator {} has no native version for this job's keys; Quern has "
        "KeyFieldBasedComparator for text and LongWritable$DecreasingComparator for longs",
        in_quotes(name));
  }
  std::vector<KeyRange> ranges = comparator_ranges(conf);
  if (ranges.empty()) return {};
  return make_key_field_order(std::move(ranges), keys::kKeyFieldSeparator.get(conf));
}

std::vector<KeyRange> comparator_ranges(const Configuration& conf) {
  return parse_key_ranges(keys::kComparatorOptions.name, keys::kComparatorOptions.get(conf), conf);
}

std::vector<KeyRange> partitioner_ranges(const Configuration& conf) {
  if (!keys::kPartitionerFields.is_set(conf)) {
    return parse_key_ranges(keys::kPartitionerOptions.name, keys::kPartitionerOptions.get(conf),
                            conf);
  }
  const int fields = keys::kPartitionerFields.get(conf);
  if (fields <= 0) return {};
  return {KeyRange{.last_field = static_cast<std::size_t>(fields)}};
}

ShuffleRules stock_shuffle_rules(const Configuration& conf, RecordTypes types) {
  const auto reducers =
      static_cast<std::uint32_t>(keys::kReducers.get_within(conf, 0, kMostReducers));
  if (reducers == 0) return {types, 0};
  return {types, reducers, stock_partitioner(conf, types.key), stock_order(conf, types.key)};
}

}  // namespace quern
