#include "base/system.hpp"

#include <fcntl.h>
#include <pwd.h>
#include <sched.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/folders.hpp"

namespace quern {
namespace {

/// A control group that sets limits on this process.
struct ControlGroup {
  std::string folder;
  bool is_version_2;  ///< The two versions give their files different names.
};

/// The text of a file of the kernel's, or none if this system lacks the file.
std::string kernel_file(const std::string& path) {
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  return text;
}

/// This process's group for `controller` and that group's ancestors, whose limits bind the process
/// too. Version 1 has a tree for each controller; version 2 has one for all the others.
std::vector<ControlGroup> control_groups(std::string_view controller) {
  static const std::string listing = kernel_file("/proc/self/cgroup");
  std::optional<std::string> path;
  bool is_version_2 = true;
  for (const std::string& line : split(listing, '\n')) {
    // A line is "number:controllers:path", and the path may hold colons too.
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::vector<std::string> names = split(fields[1], ',');
    if (!names.empty() && std::ranges::find(names, controller) == names.end()) continue;
    path = joined(std::span(fields).subspan(2), ":");
    is_version_2 = names.empty();
    if (!is_version_2) break;
  }
  std::vector<ControlGroup> groups;
  if (!path) return groups;
  if (*path == "/") path->clear();
  for (;; path->resize(path->rfind('/'))) {
    groups.push_back(
        {formatted("/sys/fs/cgroup/{}{}", is_version_2 ? "" : controller, *path), is_version_2});
    if (path->find('/') == std::string::npos) return groups;
  }
}

/// The positive numbers that a file starts with: none for "max", "-1" or a missing file.
std::vector<std::int64_t> limits_in(const std::string& path) {
  std::vector<std::int64_t> limits;
  for (const std::string& word : split(trimmed(kernel_file(path)), ' ')) {
    const std::int64_t limit = parse_number<std::int64_t>(word).value_or(0);
    if (limit <= 0) break;
    limits.push_back(limit);
  }
  return limits;
}

/// How many cores' time the group may use, rounded up, if it has a quota.
std::optional<std::int64_t> cores_of(const ControlGroup& group) {
  std::vector<std::int64_t> share =
      limits_in(group.folder + (group.is_version_2 ? "/cpu.max" : "/cpu.cfs_quota_us"));
  if (share.size() == 1 && !group.is_version_2) {
    std::ranges::copy(limits_in(group.folder + "/cpu.cfs_period_us"), std::back_inserter(share));
  }
  if (share.size() != 2) return std::nullopt;
  return (share[0] + share[1] - 1) / share[1];
}

/// Root under `sudo -E` could make the folder in another user's home, but must not.
bool is_or_can_be_own_folder(const std::string& path) {
  struct stat facts {};
  if (::lstat(path.c_str(), &facts) == 0) return is_own_folder(path);
  std::filesystem::path above = std::filesystem::absolute(path).parent_path();
  while (::stat(above.c_str(), &facts) != 0) {
    if (errno != ENOENT || !above.has_relative_path()) return false;
    above = above.parent_path();
  }
  return S_ISDIR(facts.st_mode) && (facts.st_uid == ::geteuid() || facts.st_uid == 0) &&
         ::faccessat(AT_FDCWD, above.c_str(), W_OK | X_OK, AT_EACCESS) == 0;
}

}  // namespace

std::optional<std::string> environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

const std::string& user_name() {
  static const std::string name = [] {
    std::array<char, 16 << 10> storage;
    passwd entry{};
    passwd* found = nullptr;
    ::getpwuid_r(::geteuid(), &entry, storage.data(), storage.size(), &found);
    return found != nullptr ? std::string(entry.pw_name) : std::to_string(::geteuid());
  }();
  return name;
}

std::string xdg_folder(const char* variable, std::string_view under_home) {
  std::optional<std::string> folder;
  if (const auto base = environment_value(variable); base && base->starts_with('/')) {
    folder = *base + "/quern";
  } else if (const auto home = environment_value("HOME")) {
    folder = formatted("{}/{}/quern", *home, under_home);
  }
  return folder && is_or_can_be_own_folder(*folder) ? *folder : homeless_folder(under_home);
}

std::string homeless_folder(std::string_view under_home) {
  const std::array<std::string, 3> bases{"/var/tmp", environment_value("TMPDIR").value_or("/tmp"),
                                         "/tmp"};
  for (const std::string& base : bases) {
    const std::string folder = formatted("{}/quern-{}", base, user_name());
    if (::access(base.c_str(), F_OK) != 0) continue;
    try {
      // Anyone may have taken the name first, perhaps with a link.
      if (claim_private_folder(folder)) return formatted("{}/{}", folder, under_home);
    } catch (const SystemError&) {
      continue;
    }
  }
  fail("Quern has no folder to keep things in; set HOME or TMPDIR to a writable one of your own");
}

std::string executable_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

int usable_cores() {
  static const int cores = [] {
    cpu_set_t allowed;
    std::int64_t count = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? CPU_COUNT(&allowed)
                             : ::sysconf(_SC_NPROCESSORS_ONLN);
    for (const ControlGroup& group : control_groups("cpu")) {
      count = std::min(count, cores_of(group).value_or(count));
    }
    return static_cast<int>(std::max<std::int64_t>(count, 1));
  }();
  return cores;
}

std::uint64_t usable_memory() {
  static const std::int64_t memory = [] {
    std::int64_t bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
    const auto keep_within = [&](const std::string& file) {
      for (const std::int64_t limit : limits_in(file)) bytes = std::min(bytes, limit);
    };
    for (const ControlGroup& group : control_groups("memory")) {
      keep_within(group.folder + (group.is_version_2 ? "/memory.max" : "/memory.limit_in_bytes"));
      if (group.is_version_2) keep_within(group.folder + "/memory.high");
    }
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
      rlimit limit{};
      if (::getrlimit(resource, &limit) == 0 && std::cmp_less(limit.rlim_cur, bytes)) {
        bytes = static_cast<std::int64_t>(limit.rlim_cur);
      }
    }
    return bytes;
  }();
  return static_cast<std::uint64_t>(memory);
}

std::string random_token() {
  std::uint64_t bits = 0;
  if (::getentropy(&bits, sizeof bits) != 0) fail_errno("cannot get random bytes");
  return formatted("{:016x}", bits);
}

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double epoch_seconds() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::int64_t epoch_milliseconds() { return static_cast<std::int64_t>(1000 * epoch_seconds()); }

std::string local_time(std::int64_t epoch_ms, const char* pattern) {
  const std::time_t seconds = epoch_ms / 1000;
  std::tm parts{};
  ::localtime_r(&seconds, &parts);
  std::array<char, 128> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &parts)};
}

}  // namespace quern
