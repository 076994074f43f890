#include "fs/file_system.hpp"

#include "base/error.hpp"
#include "fs/trail.hpp"

namespace quern {
namespace {

[[noreturn]] void refuse_operation(std::string_view what, const Path& path) {
  throw SystemError(ENOTSUP, formatted("cannot {} {}", what, in_quotes(path.shown())));
}

}  // namespace

std::vector<BlockLocation> FileSystem::block_locations(const FileStatus& file) {
  if (file.length == 0) return {};
  return {{0, file.length, {"localhost"}, {"localhost:9866"}, {}}};
}

std::unique_ptr<ByteSource> FileSystem::open_version(const Path& path, const FileVersion& version,
                                                     std::uint64_t offset,
                                                     std::uint64_t likely_length) {
  std::unique_ptr<ByteSource> source = open(path, offset, likely_length);
  require_remote_version(path, version, status(path));
  return source;
}

std::unique_ptr<ByteSink> FileSystem::create_restricted(const Path& path, unsigned /*allowed*/) {
  refuse_operation("create", path);
}

void FileSystem::make_restricted_folder(const Path& folder, unsigned /*allowed*/) {
  refuse_operation("create", folder);
}

std::string FileSystem::group_for_new_files(const Path& folder) {
  return status(folder).value_or(FileStatus{}).group;
}

void FileSystem::replace(const Path& /*from*/, const Path& to) { refuse_operation("replace", to); }

bool FileSystem::remove_if_empty(const Path& folder) { refuse_operation("remove", folder); }

void FileSystem::set_times(const Path& path, std::optional<std::int64_t> /*modified_ms*/,
                           std::optional<std::int64_t> /*accessed_ms*/) {
  refuse_operation("change the times of", path);
}

std::unique_ptr<ByteSink> FileSystem::append(const Path& path) {
  refuse_operation("append to", path);
}

bool FileSystem::truncate(const Path& path, std::uint64_t /*length*/) {
  refuse_operation("truncate", path);
}

Capacity FileSystem::capacity(const Path& path) { refuse_operation("measure the room on", path); }

void FileSystem::change_acl(const Path& path, AclChange /*change*/,
                            const std::string& /*entries*/) {
  refuse_operation("change the access control list of", path);
}

bool FileSystem::allows(const Path& path, Access /*access*/) {
  refuse_operation("check access to", path);
}

TreeSummary FileSystem::summarise(const FileStatus& top) {
  TreeSummary summary;
  for (std::vector<std::pair<FileStatus, Trail>> pending{{top, {}}}; !pending.empty();) {
    const auto [next, trail] = std::move(pending.back());
    pending.pop_back();
    if (next.is_folder) {
      ++summary.folders;
      const Trail inside = trail.into(next);
      for (FileStatus& child : entries(next.path)) {
        if (child.link_error == 0) pending.emplace_back(std::move(child), inside);
      }
    } else {
      ++summary.files;
      summary.bytes += next.length;
      summary.stored_bytes += next.length * static_cast<std::uint64_t>(next.replication);
    }
  }
  return summary;
}

Path FileSystem::trash_for(const Path& path) { refuse_operation("find the trash for", path); }

void fail_changed(const Path& path, std::string_view how) {
  fail("{} {} while it was being read; run this again once the file has stopped changing",
       in_quotes(path.shown()), how);
}

FileVersion remote_version(const FileStatus& file) {
  return {.id = file.id, .length = file.length, .modified = file.modified_ms};
}

void require_remote_version(const Path& path, const FileVersion& version,
                            const std::optional<FileStatus>& now) {
  if (!now) fail_changed(path, "was removed");
  if (now->id != version.id) fail_changed(path, "was replaced");
  if (now->length < version.length) fail_changed(path, "was truncated");
  // Without an id, as on an object store, a longer file may well be another file.
  const bool was_appended_to = now->length > version.length && version.id != 0;
  if (!was_appended_to && remote_version(*now) != version) fail_changed(path, "was modified");
}

}  // namespace quern
