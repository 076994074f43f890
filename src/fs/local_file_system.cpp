#include "fs/local_file_system.hpp"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <map>
#include <mutex>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/file_appender.hpp"
#include "base/folders.hpp"
#include "base/system.hpp"
#include "base/thread_pool.hpp"
#include "fs/local_source.hpp"
#include "fs/local_trash.hpp"

namespace quern {
namespace {

class LocalSink final : public ByteSink {
 public:
  LocalSink(Descriptor file, Durability durability)
      : file_(std::move(file)), durability_(durability) {}

  void write(std::string_view bytes) override {
    constexpr std::uint64_t kWriteBackStep = 8 << 20;
    file_.append(bytes);
    const std::uint64_t whole_steps = file_.length() / kWriteBackStep * kWriteBackStep;
    if (durability_ == Durability::kBuffered || whole_steps == written_back_) return;
    // The disk works while the rest is being made. The sync that follows reports any failure.
    ::sync_file_range(file_.file().get(), static_cast<off_t>(written_back_),
                      static_cast<off_t>(whole_steps - written_back_), SYNC_FILE_RANGE_WRITE);
    written_back_ = whole_steps;
  }

  void close() override {
    Descriptor file = file_.finish();
    if (durability_ == Durability::kSynced) file.sync();
    file.close();
  }

 private:
  FileAppender file_;
  Durability durability_;
  std::uint64_t written_back_ = 0;
};

/// Others may append to the file at the same time.
class AppendingSink final : public ByteSink {
 public:
  explicit AppendingSink(const Path& path)
      : file_(Descriptor::open(path.path(), O_WRONLY | O_APPEND)) {}

  void write(std::string_view bytes) override { file_.write(bytes); }

  void close() override {
    file_.sync();
    file_.close();
  }

 private:
  Descriptor file_;
};

/// The account functions keep their results in static storage.
std::mutex account_mutex;

std::pair<std::string, std::string> account_names(uid_t user_id, gid_t group_id) {
  static std::map<std::pair<uid_t, gid_t>, std::pair<std::string, std::string>> known;
  const std::lock_guard lock(account_mutex);
  const auto [names, is_new] = known.try_emplace({user_id, group_id});
  if (is_new) {
    const passwd* user = ::getpwuid(user_id);
    const group* team = ::getgrgid(group_id);
    names->second = {user != nullptr ? user->pw_name : std::to_string(user_id),
                     team != nullptr ? team->gr_name : std::to_string(group_id)};
  }
  return names->second;
}

template <class Account>
id_t account_id(const std::string& name, Account* (*look_up)(const char*), id_t Account::*id) {
  if (name.empty()) return static_cast<id_t>(-1);
  const std::lock_guard lock(account_mutex);
  if (const Account* account = look_up(name.c_str())) return account->*id;
  if (const auto number = parse_number<id_t>(name)) return *number;
  fail("there is no user or group {}", in_quotes(name));
}

std::int64_t milliseconds_of(timespec time) {
  return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
}

timespec time_of(std::optional<std::int64_t> milliseconds) {
  if (!milliseconds) return {0, UTIME_OMIT};
  const std::int64_t part = (*milliseconds % 1000 + 1000) % 1000;
  return {(*milliseconds - part) / 1000, part * 1'000'000};
}

void throw_on(const std::error_code& error, std::string_view what, const Path& path) {
  if (error) throw SystemError(error.value(), formatted("{} {}", what, in_quotes(path.path())));
}

bool means_absent(int code) { return code == ENOENT || code == ENOTDIR; }

/// Whether the entry is a link that leads nowhere. Throws if it is unknown where it leads.
bool leads_nowhere(const FileStatus& entry) {
  if (entry.link_error == 0 || means_absent(entry.link_error)) return entry.link_error != 0;
  throw SystemError(entry.link_error, "cannot look at " + in_quotes(entry.path.path()));
}

}  // namespace

bool has_access_list(const std::string& path) {
  return ::getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
}

std::optional<FileStatus> LocalFileSystem::status(const Path& path) {
  std::optional<FileStatus> file = entry(path);
  if (file && leads_nowhere(*file)) file.reset();
  return file;
}

std::vector<FileStatus> LocalFileSystem::list(const Path& folder) {
  std::vector<FileStatus> children = entries(folder);
  std::erase_if(children, leads_nowhere);
  return children;
}

std::optional<FileStatus> LocalFileSystem::entry(const Path& path) {
  return entry_at(AT_FDCWD, path.path(), path);
}

std::optional<FileStatus> LocalFileSystem::entry_at(int folder, const std::string& name,
                                                    const Path& path) const {
  struct stat facts {};
  if (::fstatat(folder, name.c_str(), &facts, AT_SYMLINK_NOFOLLOW) != 0) {
    if (means_absent(errno)) return std::nullopt;
    fail_errno("cannot look at", path.path());
  }
  const bool is_link = S_ISLNK(facts.st_mode);
  if (is_link && ::fstatat(folder, name.c_str(), &facts, 0) != 0) {
    const int code = errno;
    return FileStatus{.path = path, .is_link = true, .link_error = code};
  }
  auto [owner, group] = account_names(facts.st_uid, facts.st_gid);
  return FileStatus{.path = path,
                    .is_folder = S_ISDIR(facts.st_mode),
                    .length = static_cast<std::uint64_t>(facts.st_size),
                    .block_size = block_size_,
                    .modified_ms = milliseconds_of(facts.st_mtim),
                    .accessed_ms = milliseconds_of(facts.st_atim),
                    .permissions = facts.st_mode & 01777,
                    .owner = std::move(owner),
                    .group = std::move(group),
                    .inode = {facts.st_dev, facts.st_ino},
                    .modified_ns = nanoseconds_of(facts.st_mtim),
                    .changed_ns = nanoseconds_of(facts.st_ctim),
                    .is_special = !S_ISDIR(facts.st_mode) && !S_ISREG(facts.st_mode),
                    .is_link = is_link};
}

std::vector<FileStatus> LocalFileSystem::entries(const Path& folder) {
  std::vector<std::string> names = names_in_existing(folder.path());
  std::ranges::sort(names);
  const Descriptor opened = Descriptor::open(folder.path(), O_PATH | O_DIRECTORY);

  constexpr std::size_t kNamesPerThread = 1000;
  const int threads = names.size() > kNamesPerThread ? usable_cores() : 1;
  std::vector<FileStatus> children(names.size());
  parallel_for(names.size() / kNamesPerThread + 1, threads, [&](std::size_t batch) {
    const std::size_t end = std::min(names.size(), (batch + 1) * kNamesPerThread);
    for (std::size_t at = batch * kNamesPerThread; at < end; ++at) {
      auto child = entry_at(opened.get(), names[at], folder / names[at]);
      if (child) children[at] = std::move(*child);
    }
  });
  // Like Hadoop, leave out a child that has just gone.
  std::erase_if(children, [](const FileStatus& child) { return child.path.path().empty(); });
  return children;
}

std::unique_ptr<ByteSource> LocalFileSystem::open(const Path& path, std::uint64_t offset,
                                                  std::uint64_t /*likely_length*/) {
  return open_local(path, offset);
}

FileVersion LocalFileSystem::pin(const FileStatus& file) { return pin_local(file.path); }

std::unique_ptr<ByteSource> LocalFileSystem::open_version(const Path& path,
                                                          const FileVersion& version,
                                                          std::uint64_t offset,
                                                          std::uint64_t /*likely_length*/) {
  return open_local_version(path, version, offset);
}

std::unique_ptr<ByteSink> LocalFileSystem::create(const Path& path, Durability durability) {
  make_folders(path.parent());
  return std::make_unique<LocalSink>(Descriptor::open(path.path(), O_WRONLY | O_CREAT | O_EXCL),
                                     durability);
}

void LocalFileSystem::make_folders(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder.path(), error);
  throw_on(error, "cannot create the folder", folder);
}

bool LocalFileSystem::rename(const Path& from, const Path& to) {
  const char* source = from.path().c_str();
  const char* target = to.path().c_str();
  if (::renameat2(AT_FDCWD, source, AT_FDCWD, target, RENAME_NOREPLACE) == 0) return true;
  // NFS refuses the flag. A plain rename still never replaces a folder that holds anything.
  if (errno == EINVAL) {
    if (entry(to)) return false;
    if (std::rename(source, target) == 0) return true;
  }
  if (errno == EEXIST || errno == ENOTEMPTY) return false;
  const int code = errno;
  throw SystemError(code,
                    formatted("cannot rename {} to {}", in_quotes(source), in_quotes(target)));
}

bool LocalFileSystem::remove(const Path& path) {
  // These are a user's files, so a read-only folder is an error. remove_tree would force it open.
  std::error_code error;
  const std::uintmax_t removed = std::filesystem::remove_all(path.path(), error);
  throw_on(error, "cannot remove", path);
  return removed > 0;
}

void LocalFileSystem::sync_folder(const Path& folder) { quern::sync_folder(folder.path()); }

void LocalFileSystem::make_synced_folders(const Path& folder) {
  Path existing = folder;
  while (!entry(existing)) existing = existing.parent();
  make_folders(folder);
  for (Path made = folder; made != existing; made = made.parent()) sync_folder(made.parent());
}

void LocalFileSystem::set_permissions(const Path& path, unsigned permissions) {
  if (::chmod(path.path().c_str(), permissions) != 0) {
    fail_errno("cannot change the permissions of", path.path());
  }
}

void LocalFileSystem::set_owner(const Path& path, const std::string& owner,
                                const std::string& group) {
  if (::chown(path.path().c_str(), account_id(owner, ::getpwnam, &passwd::pw_uid),
              account_id(group, ::getgrnam, &group::gr_gid)) != 0) {
    fail_errno("cannot change the owner of", path.path());
  }
}

std::string LocalFileSystem::working_folder() { return std::filesystem::current_path(); }

std::unique_ptr<ByteSink> LocalFileSystem::create_restricted(const Path& path, unsigned allowed) {
  return std::make_unique<LocalSink>(
      Descriptor::open(path.path(), O_WRONLY | O_CREAT | O_EXCL, 0666 & allowed),
      Durability::kSynced);
}

void LocalFileSystem::make_restricted_folder(const Path& folder, unsigned allowed) {
  if (::mkdir(folder.path().c_str(), 0777 & allowed) != 0) {
    fail_errno("cannot create the folder", folder.path());
  }
}

std::string LocalFileSystem::group_for_new_files(const Path& folder) {
  struct stat facts {};
  const bool is_inherited =
      ::stat(folder.path().c_str(), &facts) == 0 && (facts.st_mode & S_ISGID) != 0;
  return account_names(::geteuid(), is_inherited ? facts.st_gid : ::getegid()).second;
}

void LocalFileSystem::replace(const Path& from, const Path& to) {
  if (std::rename(from.path().c_str(), to.path().c_str()) != 0)
    fail_errno("cannot replace", to.path());
}

bool LocalFileSystem::remove_if_empty(const Path& folder) {
  if (::rmdir(folder.path().c_str()) == 0) return true;
  if (errno != ENOTEMPTY && errno != EEXIST) fail_errno("cannot remove", folder.path());
  return false;
}

void LocalFileSystem::set_times(const Path& path, std::optional<std::int64_t> modified_ms,
                                std::optional<std::int64_t> accessed_ms) {
  const std::array times{time_of(accessed_ms), time_of(modified_ms)};
  if (::utimensat(AT_FDCWD, path.path().c_str(), times.data(), 0) != 0) {
    fail_errno("cannot change the times of", path.path());
  }
}

std::unique_ptr<ByteSink> LocalFileSystem::append(const Path& path) {
  return std::make_unique<AppendingSink>(path);
}

bool LocalFileSystem::truncate(const Path& path, std::uint64_t length) {
  const Descriptor file = Descriptor::open(path.path(), O_WRONLY);
  if (::ftruncate(file.get(), static_cast<off_t>(length)) != 0) {
    fail_errno("cannot truncate", path.path());
  }
  file.sync();
  return true;
}

Capacity LocalFileSystem::capacity(const Path& path) {
  struct statvfs volume {};
  if (::statvfs(path.path().c_str(), &volume) != 0) fail_errno("cannot look at", path.path());
  return {.size = volume.f_blocks * volume.f_frsize,
          .used = (volume.f_blocks - volume.f_bfree) * volume.f_frsize,
          .available = volume.f_bavail * volume.f_frsize};
}

bool LocalFileSystem::allows(const Path& path, Access access) {
  return ::access(path.path().c_str(), access == Access::kRead ? R_OK : W_OK) == 0;
}

Path LocalFileSystem::trash_for(const Path& path) { return local_trash_for(path); }

}  // namespace quern
