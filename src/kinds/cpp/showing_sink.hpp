#pragma once

#include <quern/detail/user_class.hpp>
#include <string>
#include <vector>

#include "record/record.hpp"

namespace quern {

/// Passes records on, with those fields that have a `show` turned into text.
class ShowingSink final : public RecordSink {
 public:
  ShowingSink(const detail::RecordInfo& types, RecordSink& next) : types_(types), next_(next) {}

  void write(RecordSpan records) override {
    text_.clear();
    ends_.clear();
    for (const Record& record : records) {
      add(types_.key, record.key);
      add(types_.value, record.value);
    }
    text_.append(Memory::kPadding, '\0');
    shown_.clear();
    const char* start = text_.data();
    for (std::size_t index = 0; index < ends_.size(); index += 2) {
      const char* const key_end = text_.data() + ends_[index];
      const char* const end = text_.data() + ends_[index + 1];
      shown_.push_back({{std::exchange(start, end), key_end}, {key_end, end}});
    }
    next_.write(shown_);
  }

 private:
  void add(const detail::TypeInfo& type, std::string_view field) {
    if (type.show != nullptr) {
      type.show(field, text_);
    } else {
      text_ += field;
    }
    ends_.push_back(text_.size());
  }

  detail::RecordInfo types_;
  RecordSink& next_;
  std::string text_;
  std::vector<std::size_t> ends_;
  std::vector<Record> shown_;
};

/// The types that a ShowingSink passes on.
inline RecordTypes shown_types(const detail::RecordInfo& info, RecordTypes stored) {
  return {info.key.show != nullptr ? FieldType::kText : stored.key,
          info.value.show != nullptr ? FieldType::kText : stored.value};
}

}  // namespace quern
