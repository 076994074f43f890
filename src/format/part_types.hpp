#pragma once

#include <quern/configuration.hpp>
#include <span>
#include <string>
#include <string_view>

#include "base/fields.hpp"
#include "fs/file_system.hpp"

namespace quern {

/// What the BytesWritable keys and values of a sequence file hold, if a C++ job wrote them: the
/// types of their parts, as in "Text, descending Double". Each is empty if the file does not say.
struct PartTypes {
  /// The version of the composite format that this release writes.
  static constexpr std::string_view kFormat = "2";

  std::string key;
  std::string value;
  std::string format{kFormat};
  QUERN_FIELDS(key, value)
};

/// Fails a check if a file's types in `found` differ from `read_as`, the types that the job reads.
/// Returns the types of the fields that `read_as` leaves empty, which the job copies unread.
PartTypes match_part_types(std::span<const FileStatus> files, std::span<const PartTypes> found,
                           const PartTypes& read_as, const Configuration& conf);

}  // namespace quern
