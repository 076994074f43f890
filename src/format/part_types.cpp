#include "format/part_types.hpp"

#include <vector>

#include "base/error.hpp"
#include "config/checks.hpp"

namespace quern {
namespace {

/// Bytes and Text are stored alike.
std::vector<std::string> stored_forms(std::string_view types) {
  std::vector<std::string> parts;
  for (const std::string& part : split(types, ',')) {
    std::string& form = parts.emplace_back(trimmed(part));
    if (const std::size_t at = form.find("Bytes"); at != std::string::npos) {
      form.replace(at, std::string_view("Bytes").size(), "Text");
    }
  }
  return parts;
}

/// A job may read any field as Bytes, and a final None skips the remaining parts.
bool can_read_as(std::string_view stored_types, std::string_view wanted_types) {
  if (stored_types == wanted_types || wanted_types == "Bytes") return true;
  std::vector<std::string> stored = stored_forms(stored_types);
  const std::vector<std::string> wanted = stored_forms(wanted_types);
  if (wanted.back() == "None" && stored.size() >= wanted.size()) {
    stored.resize(wanted.size());
    stored.back() = "None";
  }
  return stored == wanted;
}

struct Field {
  std::string_view name;
  std::string PartTypes::*types;
};

std::string match_field(const Field& field, std::span<const FileStatus> files,
                        std::span<const PartTypes> found, const PartTypes& read_as,
                        const Configuration& conf) {
  std::string wanted = read_as.*field.types;
  const bool is_copied = wanted.empty();
  for (std::size_t index = 0; index < files.size(); ++index) {
    const std::string& stored = found[index].*field.types;
    if (stored.empty()) continue;
    if (wanted.empty()) wanted = stored;
    if (is_copied ? stored_forms(stored) == stored_forms(wanted) : can_read_as(stored, wanted)) {
      continue;
    }
    fail_check(conf,
               formatted("{} holds {} of the types ({}), but {} ({}); read each file as the types "
                         "that it was written with",
                         in_quotes(files[index].path.shown()), field.name, printable(stored),
                         is_copied ? "an earlier file holds" : "the job reads them as",
                         printable(wanted)));
    break;
  }
  return is_copied ? wanted : "";
}

}  // namespace

PartTypes match_part_types(std::span<const FileStatus> files, std::span<const PartTypes> found,
                           const PartTypes& read_as, const Configuration& conf) {
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (found[index].format == PartTypes::kFormat) continue;
    fail("{} holds composites in format {}, which needs a later release of Quern",
         in_quotes(files[index].path.shown()), printable(found[index].format));
  }
  return {match_field({"keys", &PartTypes::key}, files, found, read_as, conf),
          match_field({"values", &PartTypes::value}, files, found, read_as, conf)};
}

}  // namespace quern
