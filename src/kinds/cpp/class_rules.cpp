#include "kinds/cpp/class_rules.hpp"

#include <atomic>
#include <mutex>

#include "base/error.hpp"
#include "config/keys/shuffle.hpp"
#include "kinds/cpp/registry.hpp"
#include "kinds/stock/stock_rules.hpp"
#include "record/field.hpp"
#include "shuffle/sort/key_field_order.hpp"

namespace quern {
namespace {

/// A user's function, made when a task first needs it: the driver builds the pipeline too, to
/// check it, and must not run the user's code.
template <class Function>
class MadeInTask {
 public:
  MadeInTask(Function (*make)(const Configuration&), Configuration conf)
      : make_(make), conf_(std::move(conf)) {}

  const Function& get() const {
    if (is_made_.load(std::memory_order_acquire)) return function_;
    const std::lock_guard lock(mutex_);
    if (!function_) function_ = make_(conf_);
    is_made_.store(true, std::memory_order_release);
    return function_;
  }

 private:
  Function (*make_)(const Configuration&);
  Configuration conf_;
  mutable std::mutex mutex_;
  mutable Function function_;
  mutable std::atomic<bool> is_made_ = false;
};

class ClassPartitioner final : public Partitioner {
 public:
  ClassPartitioner(const detail::UserClass& user, const Configuration& conf)
      : function_(user.make_partitioner, conf) {}

  void assign(RecordSpan records, std::uint32_t count, std::uint32_t* partitions) const override {
    const detail::CallScope scope;
    function_.get()(records, static_cast<int>(count), partitions);
    for (const std::uint32_t partition : std::span(partitions, records.size())) {
      if (partition < count) continue;
      fail("the partitioner returned {}, but must return 0 to {}", static_cast<int>(partition),
           count - 1);
    }
  }

 private:
  MadeInTask<detail::PartitionBatch> function_;
};

class ClassOrder final : public SortOrder {
 public:
  ClassOrder(const detail::UserClass& user, const Configuration& conf)
      : function_(user.make_sort_keys, conf) {}

  void append_sort_keys(RecordSpan records, Buffer& to, std::size_t* ends) const override {
    std::string keys(to.size(), '\0');
    const detail::CallScope scope;
    function_.get()(records, keys, ends);
    to.append(std::string_view(keys).substr(to.size()));
  }

 private:
  MadeInTask<detail::SortKeyBatch> function_;
};

/// A group of one part goes where Hadoop would send that part as a key of its own.
class GroupPartitioner final : public Partitioner {
 public:
  GroupPartitioner(const detail::TypeInfo& key, KeyGrouping grouping)
      : key_(key), grouping_(grouping) {}

  void assign(RecordSpan records, std::uint32_t count, std::uint32_t* partitions) const override {
    detail::Scratch scratch;
    for (const Record& record : records) {
      const std::int32_t hash =
          grouping_.parts == 1
              ? field_hash(key_.first_stored_as, key_.first_part(record.key, scratch))
              : field_hash(FieldType::kBytes, grouping_.group_of(record.key));
      *partitions++ = partition_of_hash(hash, count);
    }
  }

 private:
  detail::TypeInfo key_;
  KeyGrouping grouping_;
};

/// The order of keys that are cut to their groups.
class GroupOrder final : public SortOrder {
 public:
  GroupOrder(const SortOrder* order, KeyGrouping grouping) : order_(order), grouping_(grouping) {}

  void append_sort_keys(RecordSpan records, Buffer& to, std::size_t* ends) const override {
    std::vector<Record> groups(records.begin(), records.end());
    for (Record& record : groups) record.key = grouping_.group_of(record.key);
    if (order_ != nullptr) return order_->append_sort_keys(groups, to, ends);
    for (const Record& record : groups) {
      to.append(record.key);
      *ends++ = to.size();
    }
  }

 private:
  const SortOrder* order_;
  KeyGrouping grouping_;
};

/// A class's group is a run of equal keys, which keys that the comparator ties would break up.
std::unique_ptr<SortOrder> comparator_then_whole_key(const Configuration& conf) {
  std::vector<KeyRange> ranges = comparator_ranges(conf);
  ranges.emplace_back();
  return make_key_field_order(std::move(ranges), keys::kKeyFieldSeparator.get(conf));
}

}  // namespace

std::unique_ptr<SortOrder> make_group_order(const SortOrder* order, KeyGrouping grouping) {
  return grouping.parts > 0 ? std::make_unique<GroupOrder>(order, grouping) : nullptr;
}

KeyGrouping key_grouping(const JobSpec& spec, const detail::TypeInfo& key) {
  const auto parts = std::size_t{spec.group_parts};
  if (parts > 0 && parts >= key.parts) {
    fail("secondary_sort({}) needs keys that are pairs, tuples or structs of at least {} parts",
         parts, parts + 1);
  }
  return {key.group_length, parts};
}

ShuffleRules cpp_shuffle_rules(const JobPlan& plan, RecordTypes types,
                               const detail::TypeInfo& key) {
  const Configuration& conf = plan.settings;
  const JobSpec& spec = plan.spec;
  ShuffleRules rules = stock_shuffle_rules(conf, types);
  if (rules.partitions == 0) return rules;
  const KeyGrouping grouping = key_grouping(spec, key);
  const bool takes_groups =
      find_class(spec, detail::Role::kReducer) || find_class(spec, detail::Role::kCombiner);
  if (rules.order && types.key == FieldType::kText && takes_groups) {
    rules.order = comparator_then_whole_key(conf);
  }
  if (spec.descending) rules.order = make_descending_order();
  if (const auto sort_key = find_class(spec, detail::Role::kSortKey)) {
    if (grouping.parts > 0 || spec.descending) {
      fail("sort_by goes with neither secondary_sort nor sort_descending; use Descending<T>");
    }
    rules.order = std::make_unique<ClassOrder>(*sort_key, conf);
  }
  if (const auto partitioner = find_class(spec, detail::Role::kPartitioner)) {
    if (spec.total_order || spec.sample_ranges > 0)
      fail("a job with total_order cannot have a partitioner too");
    rules.partitioner = std::make_unique<ClassPartitioner>(*partitioner, conf);
  } else if (grouping.parts > 0) {
    rules.partitioner = std::make_unique<GroupPartitioner>(key, grouping);
  }
  return rules;
}

}  // namespace quern
