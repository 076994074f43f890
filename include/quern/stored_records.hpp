#pragma once

#include <iterator>
#include <memory>
#include <quern/detail/user_class.hpp>
#include <quern/formats.hpp>
#include <quern/text.hpp>

namespace quern {
namespace detail {

/// The part of StoredRecords that does not depend on its types.
class StoredBytes {
 public:
  /// `is_number` says whether the key and the value are numbers, which the files may hold as text.
  StoredBytes(const Configuration& conf, std::string_view paths, const InputChoice& format,
              RecordInfo wanted, std::pair<bool, bool> is_number);
  StoredBytes(const StoredBytes&) = delete;
  StoredBytes& operator=(const StoredBytes&) = delete;
  ~StoredBytes();

  [[nodiscard]] RecordTypes types() const;
  /// Null at the end. A record lasts until the next call.
  const Record* next();
  [[noreturn]] void fail_to_parse(std::string_view text) const;

 private:
  class Files;
  std::unique_ptr<Files> files_;
};

}  // namespace detail

/// The records of files on any of Quern's file systems, such as a job's output, for a driver to
/// read once, in order, and without holding them all:
///
///     for (const auto& [word, count] : StoredRecords<Text, Long>(conf, "counts")) ...
///
/// Paths and types are those that a mapper could be given with that format. Besides, a number may
/// be read from text. A composite needs a sequence file. Any failure throws an Error.
template <class Key, class Value>
class StoredRecords {
 public:
  using Record = std::pair<Key, Value>;

  class Iterator {
   public:
    using value_type = Record;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(StoredRecords& records) : records_(&records) {}
    const Record& operator*() const { return *records_->current_; }
    Iterator& operator++() {
      records_->advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !records_->current_; }

   private:
    StoredRecords* records_;
  };

  StoredRecords(const Configuration& conf, std::string_view paths,
                const InputChoice& format = read_as::key_value_text())
      : bytes_(conf, paths, format, detail::record_info_of<Key, Value>(),
               {detail::Number<Key>, detail::Number<Value>}) {
    advance();
  }

  Iterator begin() { return Iterator(*this); }
  std::default_sentinel_t end() { return {}; }

 private:
  void advance() {
    current_.reset();
    scratch_.clear();
    if (const detail::Record* record = bytes_.next()) {
      current_ = std::make_unique<Record>(field<Key>(record->key, bytes_.types().key),
                                          field<Value>(record->value, bytes_.types().value));
    }
  }

  template <class T>
  T field(std::string_view bytes, [[maybe_unused]] detail::FieldType stored_as) {
    if constexpr (detail::Number<T>) {
      if (stored_as == detail::FieldType::kText) {
        const std::optional<T> number = to_number<T>(bytes);
        if (!number) bytes_.fail_to_parse(bytes);
        return *number;
      }
    }
    return detail::decode<T>(bytes, scratch_);
  }

  detail::StoredBytes bytes_;
  detail::Scratch scratch_;
  std::unique_ptr<Record> current_;  ///< On the heap, where a Text owns its bytes.
};

}  // namespace quern
