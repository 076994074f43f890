#include "exec/yarn/stale_files.hpp"

#include <algorithm>
#include <chrono>

#include "base/error.hpp"
#include "base/system.hpp"
#include "exec/yarn/job_folder.hpp"
#include "exec/yarn/shipped_program.hpp"

namespace quern::yarn {
namespace {

/// A build is marked as used before its job is submitted, so this covers any slow submission.
constexpr std::chrono::milliseconds kBuildLife = std::chrono::days(1);
constexpr std::chrono::milliseconds kJobFolderLife = std::chrono::days(30);

bool is_hexadecimal_after(std::string_view name, std::string_view prefix, std::size_t digits) {
  return name.starts_with(prefix) && name.size() == prefix.size() + digits &&
         name.find_first_not_of("0123456789abcdef", prefix.size()) == std::string_view::npos;
}

/// The user may keep other things in the same folder, so only Quern's own forms are taken.
bool is_stale(FileSystem& file_system, const FileStatus& entry) {
  constexpr std::size_t kTokenDigits = 16;
  constexpr std::size_t kDigestDigits = 32;
  const std::string name = entry.path.name();
  const std::chrono::milliseconds age(epoch_milliseconds() - entry.modified_ms);
  // An object store may give its folders no time.
  if (!entry.is_folder || entry.modified_ms <= 0 || age < kBuildLife) return false;
  if (is_hexadecimal_after(name, JobFolder::kPrefix, kTokenDigits)) return age > kJobFolderLife;
  return is_hexadecimal_after(name, ShippedProgram::kDraftPrefix, kTokenDigits) ||
         (is_hexadecimal_after(name, "", kDigestDigits) &&
          file_system.status(entry.path / ShippedProgram::kJarLink));
}

/// The URIs of the files that this user's unfinished jobs need, one to a line.
std::string needed_files(HadoopClient& client) {
  std::string uris;
  for (Answer answer = client.call("", Call("list needed files")); answer.number() != 0;) {
    uris.append(answer.text()).push_back('\n');
  }
  return uris;
}

/// The folder is renamed before it is removed, so that no job finds half a build.
void remove_unless_used(FileSystem& file_system, const FileStatus& listed) {
  const std::optional<FileStatus> now = file_system.status(listed.path);
  if (!now || now->modified_ms != listed.modified_ms) return;
  const Path doomed =
      listed.path.parent() / formatted("{}{}", ShippedProgram::kDraftPrefix, random_token());
  if (file_system.rename(listed.path, doomed)) file_system.remove(doomed);
}

}  // namespace

void remove_stale_files(HadoopClient& client, FileSystems& file_systems, const Path& build) {
  FileSystem& file_system = file_systems.of(build);
  try {
    std::vector<FileStatus> entries = file_system.list(build.parent());
    const auto own = std::ranges::find(entries, build, &FileStatus::path);
    if (own == entries.end()) return;
    std::erase_if(entries, [&, owner = own->owner](const FileStatus& entry) {
      return entry.path == build || entry.owner != owner || !is_stale(file_system, entry);
    });
    if (entries.empty()) return;
    const std::string needed = needed_files(client);
    for (const FileStatus& entry : entries) {
      if (needed.find(formatted("/{}/", entry.path.name())) == std::string::npos)
        remove_unless_used(file_system, entry);
    }
  } catch (const Error&) {
    return;  // Another job is removing the same, or a job that was listed has just ended.
  }
}

}  // namespace quern::yarn
