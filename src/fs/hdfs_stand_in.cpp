#include "fs/hdfs_stand_in.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/system.hpp"
#include "config/keys/cluster.hpp"
#include "config/keys/hadoop_command.hpp"
#include "config/keys/job.hpp"
#include "fs/file_systems.hpp"
#include "fs/local_file_system.hpp"

namespace quern {
namespace {

constexpr ByteSize kHdfsBlockSize{128 << 20};

bool names_stand_in(const Path& path, std::string_view aliases) {
  const auto is_its_address = [&](const auto& alias) { return trimmed(alias) == path.authority(); };
  return path.scheme() == "hdfs" &&
         (path.authority().empty() || std::ranges::any_of(split(aliases, ','), is_its_address));
}

bool names_a_cluster(const Configuration& conf, std::string_view aliases) {
  const Path root = default_file_system(conf);
  return (!root.is_local() && !names_stand_in(root, aliases)) ||
         trimmed(keys::kFramework.get(conf)) == "yarn" || !keys::kNameServices.get(conf).empty() ||
         conf.contains("dfs.namenode.rpc-address") || conf.contains("dfs.namenode.http-address");
}

class HdfsStandIn final : public FileSystem {
 public:
  explicit HdfsStandIn(const Configuration& conf)
      : disk_(keys::kBlockSize.find(conf).value_or(kHdfsBlockSize).bytes),
        root_("file", "",
              std::filesystem::weakly_canonical(std::filesystem::absolute(stand_in_folder(conf)))
                  .native()),
        home_("hdfs", "", "/user/" + environment_value("HADOOP_USER_NAME").value_or(user_name())) {
    if (root_.is_root()) fail("{} cannot be the root folder", keys::kStandInFolder.name);
    // Scripts take for granted that a cluster has these.
    disk_.make_synced_folders(on_disk(home_));
    disk_.make_synced_folders(on_disk(Path("/tmp")));
  }

  std::optional<FileStatus> status(const Path& path) override {
    std::optional<FileStatus> file = disk_.status(on_disk(path));
    if (file) describe_as_hdfs(*file, path);
    return file;
  }

  std::vector<FileStatus> list(const Path& folder) override {
    std::vector<FileStatus> children = entries(folder);
    std::erase_if(children, [](const FileStatus& child) { return child.link_error != 0; });
    return children;
  }

  std::optional<FileStatus> entry(const Path& path) override {
    std::optional<FileStatus> file = disk_.entry(on_disk(path));
    if (file) describe_as_hdfs(*file, path);
    return file;
  }

  std::vector<FileStatus> entries(const Path& folder) override {
    std::vector<FileStatus> children = disk_.entries(on_disk(folder));
    for (FileStatus& child : children) {
      if (child.is_link && child.link_error == 0 && !holds(child.path)) {
        child = {.path = child.path, .is_link = true, .link_error = EPERM};
      }
      describe_as_hdfs(child, folder / child.path.name());
    }
    return children;
  }

  std::unique_ptr<ByteSource> open(const Path& path, std::uint64_t offset,
                                   std::uint64_t likely_length) override {
    return disk_.open(on_disk(path), offset, likely_length);
  }
  FileVersion pin(const FileStatus& file) override { return disk_.pin({on_disk(file.path)}); }
  std::unique_ptr<ByteSource> open_version(const Path& path, const FileVersion& version,
                                           std::uint64_t offset,
                                           std::uint64_t likely_length) override {
    return disk_.open_version(on_disk(path), version, offset, likely_length);
  }
  std::unique_ptr<ByteSink> create_restricted(const Path& path, unsigned allowed) override {
    return disk_.create_restricted(on_disk(path), allowed);
  }
  void make_restricted_folder(const Path& folder, unsigned allowed) override {
    disk_.make_restricted_folder(on_disk(folder), allowed);
  }
  std::string group_for_new_files(const Path& folder) override {
    return disk_.group_for_new_files(on_disk(folder));
  }
  void sync_folder(const Path& folder) override { disk_.sync_folder(on_disk(folder)); }
  void make_synced_folders(const Path& folder) override {
    disk_.make_synced_folders(on_disk(folder));
  }
  std::optional<Path> local_path(const Path& path) override { return on_disk(path); }
  std::unique_ptr<ByteSink> create(const Path& path, Durability durability) override {
    return disk_.create(on_disk(path), durability);
  }
  void make_folders(const Path& folder) override { disk_.make_folders(on_disk(folder)); }
  bool rename(const Path& from, const Path& to) override {
    return disk_.rename(on_disk(from), on_disk(to));
  }
  void replace(const Path& from, const Path& to) override {
    disk_.replace(on_disk(from), on_disk(to));
  }
  bool remove(const Path& path) override {
    if (path.is_root()) throw SystemError(EPERM, "cannot remove " + in_quotes(path.uri()));
    return disk_.remove(on_disk(path));
  }
  bool remove_if_empty(const Path& folder) override {
    return disk_.remove_if_empty(on_disk(folder));
  }
  void set_permissions(const Path& path, unsigned permissions) override {
    disk_.set_permissions(on_disk(path), permissions);
  }
  void set_owner(const Path& path, const std::string& owner, const std::string& group) override {
    disk_.set_owner(on_disk(path), owner, group);
  }
  void set_times(const Path& path, std::optional<std::int64_t> modified_ms,
                 std::optional<std::int64_t> accessed_ms) override {
    disk_.set_times(on_disk(path), modified_ms, accessed_ms);
  }
  std::unique_ptr<ByteSink> append(const Path& path) override {
    return disk_.append(on_disk(path));
  }
  bool truncate(const Path& path, std::uint64_t length) override {
    return disk_.truncate(on_disk(path), length);
  }
  Capacity capacity(const Path& path) override { return disk_.capacity(on_disk(path)); }
  bool allows(const Path& path, Access access) override {
    return disk_.allows(on_disk(path), access);
  }
  Path trash_for(const Path& /*path*/) override { return home_ / ".Trash"; }
  std::string working_folder() override { return home_.path(); }

 private:
  /// Whether a local path, with its links followed, is inside the folder.
  [[nodiscard]] bool holds(const Path& local) const {
    std::error_code error;
    const std::string real = std::filesystem::weakly_canonical(local.path(), error);
    if (error) throw SystemError(error.value(), "cannot look at " + in_quotes(local.path()));
    return is_within(Path(real), root_);
  }

  /// A qualified Path has no `..` left in it, so only a link could lead out.
  [[nodiscard]] Path on_disk(const Path& path) const {
    Path local = root_ / path.path();
    if (!holds(local)) {
      fail("{} leads out of {} through a link", in_quotes(path.uri()), in_quotes(root_.path()));
    }
    return local;
  }

  /// Makes a local file's status look as HDFS would give it.
  static void describe_as_hdfs(FileStatus& file, const Path& path) {
    struct stat facts {};
    if (::stat(file.path.path().c_str(), &facts) == 0) {
      // Inode numbers are used again, unlike HDFS's ids.
      file.id = facts.st_ino << 32 ^ static_cast<std::uint64_t>(facts.st_ctim.tv_nsec);
    }
    file.path = path;
    if (!file.is_folder) return;
    file.length = 0;
    file.block_size = 0;
    file.replication = 0;
  }

  LocalFileSystem disk_;
  Path root_;
  Path home_;
};

}  // namespace

std::string stand_in_folder(const Configuration& conf) {
  std::string given = keys::kStandInFolder.get(conf);
  if (!given.empty()) return given;
  // This is how a Streaming task sees its job's setting, so `quern fs` in a task finds the folder.
  return environment_value("quern_hdfs_dir")
      .value_or(xdg_folder("XDG_DATA_HOME", ".local/share") + "/hdfs");
}

std::string stand_in_aliases(const Configuration& conf) {
  return keys::kStandInAliases.find(conf).value_or(
      environment_value("quern_hdfs_aliases").value_or(""));
}

bool is_on_stand_in(const Path& path, const Configuration& conf) {
  const std::string aliases = stand_in_aliases(conf);
  if (!names_stand_in(path, aliases) || names_a_cluster(conf, aliases)) return false;
  const auto site = environment_value("HADOOP_CONF_DIR");
  if (site && !std::filesystem::is_directory(*site)) {
    fail("HADOOP_CONF_DIR is {}, which is not a folder, so it is unknown where {} is",
         in_quotes(*site), in_quotes(path.uri()));
  }
  return !names_a_cluster(Configuration::from_site_files(), aliases);
}

std::unique_ptr<FileSystem> open_stand_in(const Configuration& conf) {
  return std::make_unique<HdfsStandIn>(conf);
}

}  // namespace quern
