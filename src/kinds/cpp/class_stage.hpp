#pragma once

#include <quern/detail/user_class.hpp>

#include "task/stage.hpp"

namespace quern {

/// How a reducer's keys are grouped: by so many of their parts, or whole if that is 0.
struct KeyGrouping {
  detail::GroupLength length = nullptr;
  std::size_t parts = 0;

  [[nodiscard]] std::string_view group_of(std::string_view key) const {
    return parts == 0 ? key : key.substr(0, length(key, parts));
  }
};

inline RecordTypes stored_types(const detail::RecordInfo& info) {
  return {info.key.stored_as, info.value.stored_as};
}

/// The parts of a type, as a sequence file names them.
inline std::string part_types_of(const detail::TypeInfo& type) {
  std::string types;
  if (type.name_parts != nullptr) type.name_parts("", types);
  return types;
}

/// The parts of an output's key and value. Each list is empty unless that field is stored as bytes.
inline PartTypes output_parts_of(const detail::RecordInfo& info) {
  return {info.key.stored_as == FieldType::kBytes ? part_types_of(info.key) : "",
          info.value.stored_as == FieldType::kBytes ? part_types_of(info.value) : ""};
}

/// Throws, naming `reader`, unless records of the `given` types can be read as the `wanted` ones.
void require_readable(std::string_view reader, const detail::RecordInfo& wanted, RecordTypes given);

/// A user's class as a stage. Only a reducer has a grouping.
std::unique_ptr<Stage> make_class_stage(const detail::UserClass& user, StageRole role,
                                        KeyGrouping grouping = {});

/// `stage`, with those fields of its output that are not Writables turned into text.
std::unique_ptr<Stage> with_fields_shown(std::unique_ptr<Stage> stage,
                                         const detail::RecordInfo& output);

}  // namespace quern
