#include "fs/file_systems.hpp"

#include <array>

#include "base/error.hpp"
#include "config/keys/job.hpp"
#include "fs/hdfs_stand_in.hpp"
#include "fs/local_file_system.hpp"
#include "fs/s3/s3.hpp"
#include "fs/webhdfs/webhdfs_file_system.hpp"

namespace quern {
namespace {

struct Scheme {
  std::string_view name;
  std::unique_ptr<FileSystem> (*open)(const Path&, const Configuration&);
};

/// The remote file systems that Quern reaches without a JVM. A row is all that local jobs and side
/// files need. Java code, and jobs on YARN, use Hadoop's connector for the scheme.
constexpr std::array kSchemes{
    Scheme{"hdfs", open_webhdfs}, Scheme{"webhdfs", open_webhdfs}, Scheme{"swebhdfs", open_webhdfs},
    Scheme{"s3a", open_s3},       Scheme{"s3", open_s3},           Scheme{"s3n", open_s3},
};

}  // namespace

Path default_file_system(const Configuration& conf) {
  const std::string uri(trimmed(keys::kDefaultFileSystem.get(conf)));
  // Hadoop still takes two old spellings: `local`, and a NameNode's `host:port`.
  if (uri.empty() || uri == "local") return Path(keys::kDefaultFileSystem.fallback);
  const bool is_address = uri.find('/') == std::string::npos && uri.find(':') != std::string::npos;
  return Path(is_address ? "hdfs://" + uri : uri);
}

FileSystems::FileSystems(Configuration conf, Opener remote)
    : conf_(std::move(conf)), remote_(std::move(remote)) {
  default_ = default_file_system(conf_);
  if (default_.scheme().empty()) {
    fail("{} is {}, which is not a URI such as hdfs://host:8020", keys::kDefaultFileSystem.name,
         in_quotes(keys::kDefaultFileSystem.get(conf_)));
  }
}

Path FileSystems::qualify(const Path& path) {
  const std::string& scheme = path.scheme().empty() ? default_.scheme() : path.scheme();
  const bool on_default = path.authority().empty() && scheme == default_.scheme();
  Path root(scheme, on_default ? default_.authority() : path.authority(), "/");
  if (!root.authority().empty() && is_on_stand_in(root, conf_)) root = Path("hdfs:///");
  if (path.is_absolute()) return {root.scheme(), root.authority(), path.path()};
  return Path(root.scheme(), root.authority(), of(root).working_folder()) / path.path();
}

Path FileSystems::qualify_as_local(const Path& path) {
  return qualify(path.scheme().empty() ? Path("file", "", path.path()) : path);
}

FileSystem& FileSystems::of(const Path& qualified) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<FileSystem>& opened = opened_[{qualified.scheme(), qualified.authority()}];
  if (!opened) opened = open(qualified);
  return *opened;
}

FileVersion FileSystems::pin(const std::string& uri, const FileVersion& version) {
  const std::lock_guard lock(mutex_);
  return pinned_.try_emplace(uri, version).first->second;
}

std::optional<FileVersion> FileSystems::pinned(const std::string& uri) const {
  const std::lock_guard lock(mutex_);
  const auto found = pinned_.find(uri);
  return found == pinned_.end() ? std::nullopt : std::optional(found->second);
}

std::unique_ptr<FileSystem> FileSystems::open(const Path& path) {
  if (path.is_local()) {
    if (!path.authority().empty() && path.authority() != "localhost") {
      fail("{} names a host; a local file is written file:///path", in_quotes(path.uri()));
    }
    return std::make_unique<LocalFileSystem>(
        static_cast<std::uint64_t>(keys::kLocalBlockSize.get_within(conf_, 1)));
  }
  if (remote_) return remote_(path);
  if (is_on_stand_in(path, conf_)) return open_stand_in(conf_);
  std::string known = "file:";
  for (const Scheme& scheme : kSchemes) {
    if (scheme.name == path.scheme()) return scheme.open(path, conf_);
    known += formatted(", {}:", scheme.name);
  }
  fail("{} is on a file system that Quern cannot read; it reads {}", in_quotes(path.uri()), known);
}

}  // namespace quern
