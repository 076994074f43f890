#pragma once

#include <algorithm>
#include <optional>
#include <quern/detail/scalar_serializers.hpp>
#include <quern/types.hpp>
#include <string>
#include <vector>

/// Keys and values as bytes that compare, unsigned, as they do. A composite is its parts one after
/// another. Text that something follows has ff after each 00, and ends in 00 01.
namespace quern::detail {

template <Encodable T>
struct Serializer<Descending<T>> {
  static constexpr FieldType kType = FieldType::kBytes;
  static constexpr bool kIsWritable = false;
  static constexpr std::size_t kSize = Serializer<T>::kSize;

  template <bool kLast>
  static std::size_t bound(const Descending<T>& item) {
    return Serializer<T>::template bound<false>(item.value);
  }
  template <bool kLast>
  static char* put(const Descending<T>& item, char* to) {
    char* const end = Serializer<T>::template put<false>(item.value, to);
    return std::transform(to, end, to, invert);
  }
  template <bool kLast>
  static Descending<T> take(std::string_view& from, auto& scratch) {
    std::string fixed;
    std::string& upright = kSize == kVariableSize ? scratch.emplace_front() : fixed;
    upright = from.substr(0, kSize);
    std::ranges::transform(upright, upright.begin(), invert);
    std::string_view rest = upright;
    Descending<T> item{Serializer<T>::template take<false>(rest, scratch)};
    from.remove_prefix(upright.size() - rest.size());
    return item;
  }
  static void show(const Descending<T>& item, std::string& to) {
    Serializer<T>::show(item.value, to);
  }
  static void name(std::string_view order, std::string& to) {
    Serializer<T>::name(std::string(order) + "descending ", to);
  }

 private:
  static char invert(char byte) { return static_cast<char>(~byte); }
};

template <class T>
concept HasFields = !std::same_as<decltype(kFields<T>), const None>;

template <class T>
inline constexpr bool kIsTuple = false;
template <class... Parts>
inline constexpr bool kIsTuple<std::tuple<Parts...>> = sizeof...(Parts) > 0;
template <class First, class Second>
inline constexpr bool kIsTuple<std::pair<First, Second>> = true;

template <class T>
concept Composite = HasFields<T> || kIsTuple<T>;

/// References to the parts of a composite.
template <class T>
auto parts_of(T& whole) {
  using Plain = std::remove_const_t<T>;
  if constexpr (HasFields<Plain>) {
    return std::apply([&](auto... member) { return std::tie(whole.*member...); }, kFields<Plain>);
  } else {
    return std::apply([](auto&... part) { return std::tie(part...); }, whole);
  }
}

template <class Part>
using SerializerOf = Serializer<std::remove_cvref_t<Part>>;

template <Composite T>
struct Serializer<T> {
  using Parts = decltype(parts_of(std::declval<T&>()));
  static constexpr std::size_t kParts = std::tuple_size_v<Parts>;
  static constexpr FieldType kType = FieldType::kBytes;
  static constexpr bool kIsWritable = false;
  static constexpr std::size_t kSize = []<class... Part>(std::tuple<Part...>*) {
    return ((SerializerOf<Part>::kSize == kVariableSize) || ...)
               ? kVariableSize
               : (SerializerOf<Part>::kSize + ...);
  }(static_cast<Parts*>(nullptr));

  /// Calls `visit(part, is_last)` for each part in order, where `is_last` is a std::bool_constant.
  template <bool kLast, class Whole, class Visit>
  static void for_each_part(Whole& whole, Visit visit) {
    const auto parts = parts_of(whole);
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      (visit(std::get<kIndex>(parts), std::bool_constant<(kLast && kIndex + 1 == kParts)>()), ...);
    }(std::make_index_sequence<kParts>());
  }

  template <bool kLast>
  static std::size_t bound(const T& whole) {
    std::size_t size = 0;
    for_each_part<kLast>(whole, [&]<class Part, class Last>(const Part& part, Last) {
      size += Serializer<Part>::template bound<Last::value>(part);
    });
    return size;
  }
  template <bool kLast>
  static char* put(const T& whole, char* to) {
    for_each_part<kLast>(whole, [&]<class Part, class Last>(const Part& part, Last) {
      to = Serializer<Part>::template put<Last::value>(part, to);
    });
    return to;
  }
  template <bool kLast>
  static T take(std::string_view& from, auto& scratch) {
    T whole{};
    for_each_part<kLast>(whole, [&]<class Part, class Last>(Part& part, Last) {
      part = Serializer<Part>::template take<Last::value>(from, scratch);
    });
    return whole;
  }
  static void show(const T& whole, std::string& to) {
    for_each_part<true>(whole, [&]<class Part, class Last>(const Part& part, Last) {
      Serializer<Part>::show(part, to);
      if (!Last::value) to += '\t';
    });
  }
  static void name(std::string_view order, std::string& to) {
    [&]<class... Part>(std::tuple<Part...>*) {
      (SerializerOf<Part>::name(order, to), ...);
    }(static_cast<Parts*>(nullptr));
  }
};

/// How many columns of text a field of this type has.
template <class T>
inline constexpr std::size_t kColumns = 1;
template <class T>
inline constexpr std::size_t kColumns<Descending<T>> = kColumns<T>;
template <class T>
inline constexpr std::size_t kColumns<std::optional<T>> = kColumns<T>;
template <Composite T>
inline constexpr std::size_t kColumns<T> = []<class... Part>(std::tuple<Part...>*) {
  return (kColumns<std::remove_cvref_t<Part>> + ...);
}(static_cast<typename Serializer<T>::Parts*>(nullptr));

/// Items, each after the byte 01, and then 00. So a list sorts before any longer one that starts
/// with it, and an empty optional before any value.
template <class List, class Item>
struct ListSerializer {
  static constexpr FieldType kType = FieldType::kBytes;
  static constexpr bool kIsWritable = false;
  static constexpr std::size_t kSize = kVariableSize;
  static constexpr bool kIsOptional = std::same_as<List, std::optional<Item>>;

  template <bool kLast>
  static std::size_t bound(const List& list) {
    std::size_t size = 1;
    for_each(list,
             [&](const Item& item) { size += 1 + Serializer<Item>::template bound<false>(item); });
    return size;
  }
  template <bool kLast>
  static char* put(const List& list, char* to) {
    for_each(list, [&](const Item& item) {
      *to = '\1';
      to = Serializer<Item>::template put<false>(item, to + 1);
    });
    *to = '\0';
    return to + 1;
  }
  template <bool kLast>
  static List take(std::string_view& from, auto& scratch) {
    List list;
    while (take_bytes(from, 1)[0] != '\0') {
      if constexpr (kIsOptional) {
        list.emplace(Serializer<Item>::template take<false>(from, scratch));
      } else {
        list.push_back(Serializer<Item>::template take<false>(from, scratch));
      }
    }
    return list;
  }
  static void show(const List& list, std::string& to) {
    std::string_view separator;
    for_each(list, [&](const Item& item) {
      to += std::exchange(separator, ",");
      Serializer<Item>::show(item, to);
    });
    // An optional composite keeps its columns, so that those after it do not move.
    if constexpr (kIsOptional) {
      if (!list) to.append(kColumns<Item> - 1, '\t');
    }
  }
  static void name(std::string_view order, std::string& to) {
    std::string item;
    Serializer<Item>::name("", item);
    append_part_type(order, (kIsOptional ? "optional<" : "vector<") + item + ">", to);
  }

 private:
  static void for_each(const List& list, auto visit) {
    if constexpr (kIsOptional) {
      if (list) visit(*list);
    } else {
      for (const auto& item : list) visit(item);
    }
  }
};

template <Encodable Item>
struct Serializer<std::vector<Item>> : ListSerializer<std::vector<Item>, Item> {};
template <Encodable Item>
struct Serializer<std::optional<Item>> : ListSerializer<std::optional<Item>, Item> {};

/// Appends a whole field.
template <class T>
void encode(const T& item, std::string& to) {
  const std::size_t start = to.size();
  to.resize(start + Serializer<T>::template bound<true>(item));
  to.resize(
      static_cast<std::size_t>(Serializer<T>::template put<true>(item, &to[start]) - to.data()));
}

template <class T>
[[gnu::always_inline]] inline T decode(std::string_view field, auto& scratch) {
  T item = Serializer<T>::template take<true>(field, scratch);
  if (!field.empty()) fail_to_decode();
  return item;
}

}  // namespace quern::detail
