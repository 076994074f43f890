#pragma once

#include <quern/detail/memory_run.hpp>
#include <quern/detail/user_class.hpp>
#include <vector>

/// For unit tests: runs your classes on values in memory, in the calling thread. Their exceptions
/// pass through.
namespace quern::in_memory {

template <class Key, class Value>
using Records = std::vector<std::pair<Key, Value>>;

namespace steps {

template <class Key, class Value>
Records<Key, Value> decode_all(const std::vector<detail::Record>& records,
                               detail::Scratch& scratch) {
  Records<Key, Value> decoded;
  for (const detail::Record& record : records) {
    decoded.emplace_back(detail::decode<Key>(record.key, scratch),
                         detail::decode<Value>(record.value, scratch));
  }
  return decoded;
}

}  // namespace steps

template <class Key, class Value>
struct Result {
  Records<Key, Value> records;
  Counters counters;
  /// Owns the bytes of any std::string_view among the records.
  std::shared_ptr<detail::MemoryRun> storage;

  /// What was written to a named output.
  template <class NamedKey, class NamedValue>
  [[nodiscard]] Records<NamedKey, NamedValue> records_of(
      const NamedOutput<NamedKey, NamedValue>& output) const {
    return steps::decode_all<NamedKey, NamedValue>(
        storage->named_records[std::string(output.name())], storage->scratch);
  }
};

struct Options {
  Configuration configuration{};
  /// As for Job::secondary_sort; 0 groups by whole keys.
  std::size_t group_parts = 0;
};

namespace steps {

template <class T>
using InputOf = Records<typename T::InKey, typename T::InValue>;

template <class T>
auto start(const InputOf<T>& input, const Options& options) {
  auto run = std::make_shared<detail::MemoryRun>(options.configuration);
  for (const auto& [key, value] : input) {
    std::string key_bytes;
    std::string value_bytes;
    detail::encode(key, key_bytes);
    detail::encode(value, value_bytes);
    run->add(std::move(key_bytes), std::move(value_bytes));
  }
  return run;
}

template <class T>
void map(detail::MemoryRun& run) {
  static_assert(detail::check_mapper<T>());
  run.run(detail::run_mapper<T>);
}

template <class T>
void sort_and_reduce(detail::MemoryRun& run, const Options& options) {
  static_assert(detail::check_reducer<T>());
  const auto group_length = detail::type_info_of<typename T::InKey>().group_length;
  run.sort();
  run.run(detail::run_reducer<T>, options.group_parts > 0 ? group_length : nullptr,
          options.group_parts);
}

template <class T>
auto finish(std::shared_ptr<detail::MemoryRun> run) {
  using Key = typename T::OutKey;
  using Value = typename T::OutValue;
  return Result<Key, Value>{decode_all<Key, Value>(run->records, run->scratch), run->counters, run};
}

}  // namespace steps

/// What the mapper writes, in that order.
template <class MapperClass>
auto map(const steps::InputOf<MapperClass>& input, const Options& options = {}) {
  const auto run = steps::start<MapperClass>(input, options);
  steps::map<MapperClass>(*run);
  return steps::finish<MapperClass>(run);
}

/// What the reducer writes for these records, once they are sorted and grouped.
template <class ReducerClass>
auto reduce(const steps::InputOf<ReducerClass>& input, const Options& options = {}) {
  const auto run = steps::start<ReducerClass>(input, options);
  steps::sort_and_reduce<ReducerClass>(*run, options);
  return steps::finish<ReducerClass>(run);
}

/// Both in turn, as a job with one reducer.
template <class MapperClass, class ReducerClass>
auto map_reduce(const steps::InputOf<MapperClass>& input, const Options& options = {}) {
  static_assert(
      detail::StoredAlike<typename MapperClass::OutKey, typename ReducerClass::InKey> &&
          detail::StoredAlike<typename MapperClass::OutValue, typename ReducerClass::InValue>,
      "the mapper's output types differ from the reducer's input types");
  const auto run = steps::start<MapperClass>(input, options);
  steps::map<MapperClass>(*run);
  steps::sort_and_reduce<ReducerClass>(*run, options);
  return steps::finish<ReducerClass>(run);
}

}  // namespace quern::in_memory
