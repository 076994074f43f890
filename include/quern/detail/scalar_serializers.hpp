#pragma once

#include <array>
#include <quern/detail/ordered_bytes.hpp>
#include <quern/detail/record.hpp>
#include <quern/detail/scratch.hpp>
#include <quern/types.hpp>
#include <string>

/// What a Serializer is, and those of text, numbers and None. Include serializer.hpp, which adds
/// the other types.
namespace quern::detail {

inline constexpr std::size_t kVariableSize = ~std::size_t{0};

[[noreturn]] void fail_to_decode();
char* put_inner_text(std::string_view text, char* to);
std::string_view take_inner_text(std::string_view& from, Scratch& scratch);
/// As text output shows a field of this type.
void append_text(FieldType type, std::string_view field, std::string& to);
void append_part_type(std::string_view order, std::string_view type, std::string& to);

/// Each specialisation has:
///   kType       the Writable that it is stored as, and kIsWritable if it shows and hashes as that
///   kSize       the size of every encoding, or kVariableSize
///   bound       at least the size of one encoding
///   put, take   where kLast says that nothing follows
///   show        appends its text
///   name        appends the types of its parts, as a sequence file names them
template <class T>
struct Serializer;

template <class T>
concept Encodable = requires { Serializer<T>::kType; };

template <class T>
concept TextLike =
    std::same_as<T, Text> || std::same_as<T, std::string> || std::same_as<T, std::string_view> ||
    std::same_as<T, Bytes> || std::same_as<T, BytesView>;

inline std::string_view view_of(std::string_view text) { return text; }
inline std::string_view view_of(BytesView bytes) { return bytes.view; }

inline std::string_view take_bytes(std::string_view& from, std::size_t size) {
  if (from.size() < size) fail_to_decode();
  const std::string_view taken(from.data(), size);
  from.remove_prefix(size);
  return taken;
}

template <TextLike T>
struct Serializer<T> {
  static constexpr FieldType kType = std::same_as<T, Bytes> ? FieldType::kBytes : FieldType::kText;
  static constexpr bool kIsWritable = true;
  static constexpr std::size_t kSize = kVariableSize;

  template <bool kLast>
  static std::size_t bound(const T& text) {
    return kLast ? view_of(text).size() : 2 * view_of(text).size() + 2;
  }
  template <bool kLast>
  static char* put(const T& text, char* to) {
    const std::string_view bytes = view_of(text);
    return kLast ? to + bytes.copy(to, bytes.size()) : put_inner_text(bytes, to);
  }
  template <bool kLast>
  static T take(std::string_view& from, auto& scratch) {
    const std::string_view text =
        kLast ? take_bytes(from, from.size()) : take_inner_text(from, scratch);
    if constexpr (std::same_as<T, Text>) {
      return text_of(text, scratch);
    } else if constexpr (std::same_as<T, Bytes>) {
      return {text_of(text, scratch)};
    } else {
      return T(text);
    }
  }
  static void show(const T& text, std::string& to) { append_text(kType, view_of(text), to); }
  static void name(std::string_view order, std::string& to) {
    append_part_type(order, kType == FieldType::kBytes ? "Bytes" : "Text", to);
  }
};

template <class T>
  requires Number<T> || std::same_as<T, bool>
struct Serializer<T> {
  using Stored = std::conditional_t<std::same_as<T, bool>, unsigned char, T>;
  static constexpr FieldType kType = std::same_as<T, bool>     ? FieldType::kBoolean
                                     : std::same_as<T, float>  ? FieldType::kFloat
                                     : std::same_as<T, double> ? FieldType::kDouble
                                     : std::is_unsigned_v<T>   ? FieldType::kBytes
                                     : sizeof(T) == 1          ? FieldType::kByte
                                     : sizeof(T) == 2          ? FieldType::kShort
                                     : sizeof(T) == 4          ? FieldType::kInt
                                                               : FieldType::kLong;
  static constexpr bool kIsWritable = kType != FieldType::kBytes;
  static constexpr std::size_t kSize = sizeof(T);

  template <bool kLast>
  static std::size_t bound(T /*number*/) {
    return kSize;
  }
  template <bool kLast>
  static char* put(T number, char* to) {
    store_ordered(static_cast<Stored>(number), to);
    return to + kSize;
  }
  template <bool kLast>
  static T take(std::string_view& from, Scratch& /*scratch*/) {
    return static_cast<T>(load_ordered<Stored>(take_bytes(from, kSize).data()));
  }
  static void show(T number, std::string& to) {
    if constexpr (kIsWritable) {
      std::array<char, kSize> field;
      put<true>(number, field.data());
      append_text(kType, {field.data(), kSize}, to);
    } else {
      to += std::to_string(number);
    }
  }
  static void name(std::string_view order, std::string& to) {
    const std::string integer = (std::is_signed_v<T> ? "int" : "uint") + std::to_string(8 * kSize);
    append_part_type(order,
                     kType == FieldType::kBoolean  ? "bool"
                     : kType == FieldType::kFloat  ? "float"
                     : kType == FieldType::kDouble ? "Double"
                     : kType == FieldType::kInt    ? "Int"
                     : kType == FieldType::kLong   ? "Long"
                                                   : integer,
                     to);
  }
};

template <>
struct Serializer<None> {
  static constexpr FieldType kType = FieldType::kNull;
  static constexpr bool kIsWritable = true;
  static constexpr std::size_t kSize = 0;

  template <bool kLast>
  static std::size_t bound(None /*none*/) {
    return 0;
  }
  template <bool kLast>
  static char* put(None /*none*/, char* to) {
    return to;
  }
  template <bool kLast>
  static None take(std::string_view& from, Scratch& /*scratch*/) {
    if (kLast) from = {};
    return {};
  }
  static void show(None /*none*/, std::string& /*to*/) {}
  static void name(std::string_view order, std::string& to) { append_part_type(order, "None", to); }
};

}  // namespace quern::detail
