#pragma once

#include <functional>
#include <optional>
#include <quern/detail/loops.hpp>
#include <quern/reader.hpp>
#include <typeinfo>

/// A user's classes with their types erased. Each is registered before `main`, so a task's process
/// can find it by a name that travels in the job's plan, without running the driver's code.
namespace quern::detail {

/// What the engine needs to know of a key or value type.
struct TypeInfo {
  const std::type_info* identity = nullptr;
  FieldType stored_as = FieldType::kNull;
  std::size_t size = 0;
  void (*name_parts)(std::string_view order, std::string& to) = nullptr;
  /// Null for a Writable, which the engine can show itself.
  void (*show)(std::string_view field, std::string& to) = nullptr;

  /// For composites: the length of the first so many parts, and the first as a field of its own.
  std::size_t parts = 0;
  GroupLength group_length = nullptr;
  std::string_view (*first_part)(std::string_view field, Scratch& scratch) = nullptr;
  FieldType first_stored_as = FieldType::kBytes;
};

/// Text, strings and views are stored alike, so each may read what another wrote.
template <class T>
struct Stored {
  using Type = std::conditional_t<std::same_as<T, std::string> || std::same_as<T, std::string_view>,
                                  Text, T>;
};
template <class... Parts>
struct Stored<std::tuple<Parts...>> {
  using Type = std::tuple<typename Stored<Parts>::Type...>;
};
template <class First, class Second>
struct Stored<std::pair<First, Second>> : Stored<std::tuple<First, Second>> {};

template <class Item>
struct Stored<std::vector<Item>> {
  using Type = std::vector<typename Stored<Item>::Type>;
};
template <class Item>
struct Stored<std::optional<Item>> {
  using Type = std::optional<typename Stored<Item>::Type>;
};

template <class Left, class Right>
concept StoredAlike = std::same_as<typename Stored<Left>::Type, typename Stored<Right>::Type>;

template <Composite T>
std::size_t length_of_parts(std::string_view field, std::size_t parts) {
  std::string_view rest = field;
  Scratch scratch;
  T unused{};
  Serializer<T>::template for_each_part<true>(unused, [&]<class Part, class Last>(Part&, Last) {
    if (parts == 0) return;
    Serializer<Part>::template take<Last::value>(rest, scratch);
    --parts;
  });
  return field.size() - rest.size();
}

template <class T>
TypeInfo type_info_of() {
  TypeInfo info{&typeid(typename Stored<T>::Type), Serializer<T>::kType, Serializer<T>::kSize,
                Serializer<T>::name};
  if constexpr (!Serializer<T>::kIsWritable) {
    info.show = [](std::string_view field, std::string& to) {
      Scratch scratch;
      Serializer<T>::show(decode<T>(field, scratch), to);
    };
  }
  if constexpr (Composite<T>) {
    using First = std::remove_cvref_t<std::tuple_element_t<0, typename Serializer<T>::Parts>>;
    info.parts = Serializer<T>::kParts;
    info.group_length = length_of_parts<T>;
    info.first_stored_as = Serializer<First>::kType;
    info.first_part = [](std::string_view field, [[maybe_unused]] Scratch& scratch) {
      if constexpr (TextLike<First>) {
        return take_inner_text(field, scratch);
      } else {
        return field.substr(0, length_of_parts<T>(field, 1));
      }
    };
  }
  return info;
}

struct RecordInfo {
  TypeInfo key;
  TypeInfo value;
};

template <class Key, class Value>
RecordInfo record_info_of() {
  return {type_info_of<Key>(), type_info_of<Value>()};
}

/// Each of these works on a batch. The first two are shared by threads.
using PartitionBatch = std::function<void(RecordSpan, int count, std::uint32_t* partitions)>;
using SortKeyBatch = std::function<void(RecordSpan, std::string& to, std::size_t* ends)>;
/// Appends a key and a value, and notes where the first ends. False at the end.
using ReadRecord = std::function<bool(std::string& to, std::size_t& key_end)>;

/// Only the members that fit its role are set.
struct UserClass {
  const std::type_info* identity = nullptr;
  RecordInfo input;
  RecordInfo output;
  void (*run)(Host&) = nullptr;
  std::unique_ptr<Fold> (*make_fold)(Host&) = nullptr;
  PartitionBatch (*make_partitioner)(const Configuration&) = nullptr;
  SortKeyBatch (*make_sort_keys)(const Configuration&) = nullptr;
  ReadRecord (*make_reader)(SplitInput&) = nullptr;
  bool splittable = false;
};

/// Returns a number by which any process of this executable can find the class.
std::size_t register_class(UserClass (*describe)()) noexcept;

template <UserClass (*kDescribe)()>
inline const std::size_t kClassNumber = register_class(kDescribe);

template <class T>
UserClass describe_stage(void (*run)(Host&)) {
  return {&typeid(T), record_info_of<typename T::InKey, typename T::InValue>(),
          record_info_of<typename T::OutKey, typename T::OutValue>(), run};
}

template <class T>
UserClass describe_mapper() {
  return describe_stage<T>(run_mapper<T>);
}

template <class T>
UserClass describe_reducer() {
  return describe_stage<T>(run_reducer<T>);
}

template <class FoldClass>
std::unique_ptr<Fold> make_fold(Host& host) {
  return std::make_unique<FoldClass>(host);
}

template <class T>
UserClass describe_combiner() {
  UserClass user = describe_reducer<T>();
  if constexpr (FoldsInPairs<T>) user.make_fold = make_fold<PairFold<T>>;
  return user;
}

template <class Key, class Value, class Function>
UserClass describe_fold() {
  UserClass user = describe_reducer<FoldingReducer<Key, Value, Function>>();
  if constexpr (Serializer<Value>::kSize != kVariableSize) {
    user.make_fold = make_fold<FunctionFold<Value, Function>>;
  }
  return user;
}

template <class Function>
Function configured(const Configuration& conf) {
  Function function{};
  if constexpr (Configurable<Function>) function.setup(conf);
  return function;
}

template <class Key, class Value, class Function>
UserClass describe_partitioner() {
  UserClass user{&typeid(Function), record_info_of<Key, Value>()};
  user.make_partitioner = [](const Configuration& conf) -> PartitionBatch {
    return
        [function = configured<Function>(conf)](RecordSpan records, int count, std::uint32_t* to) {
          Scratch scratch;
          for (const Record& record : records) {
            *to++ = static_cast<std::uint32_t>(function(
                decode<Key>(record.key, scratch), decode<Value>(record.value, scratch), count));
          }
        };
  };
  return user;
}

template <class Key, class Value, class Function>
UserClass describe_sort_key() {
  UserClass user{&typeid(Function), record_info_of<Key, Value>()};
  user.make_sort_keys = [](const Configuration& conf) -> SortKeyBatch {
    return [function = configured<Function>(conf)](RecordSpan records, std::string& to,
                                                   std::size_t* ends) {
      Scratch scratch;
      for (const Record& record : records) {
        const Key key = decode<Key>(record.key, scratch);
        // The key itself breaks ties, which keeps each key's records together.
        encode(std::pair(function(key), record.key), to);
        *ends++ = to.size();
      }
    };
  };
  return user;
}

template <class Key, class Value>
UserClass describe_output() {
  return {&typeid(NamedOutput<Key, Value>), {}, record_info_of<Key, Value>()};
}

template <class T>
UserClass describe_reader() {
  UserClass user{&typeid(T), {}, record_info_of<typename T::Key, typename T::Value>()};
  user.splittable = T::kSplittable;
  user.make_reader = [](SplitInput& input) -> ReadRecord {
    const auto reader = std::make_shared<T>();
    reader->setup(input);
    return [reader, &input](std::string& to, std::size_t& key_end) {
      const std::optional<typename T::Record> record = reader->next(input);
      if (!record) return false;
      encode(record->first, to);
      key_end = to.size();
      encode(record->second, to);
      return true;
    };
  };
  return user;
}

}  // namespace quern::detail
