#include "commit/committer.hpp"

#include <fcntl.h>

#include <cstdio>
#include <filesystem>
#include <utility>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/thread_pool.hpp"
#include "base/utf8.hpp"
#include "commit/old_output.hpp"
#include "commit/s3_committer.hpp"
#include "commit/work_folder.hpp"
#include "config/keys/job.hpp"
#include "fs/local_file_system.hpp"

namespace quern {
namespace {

/// A job on a cluster may outlive its client, so its work folder has a name that nobody sweeps.
constexpr std::string_view kClusterPrefix = ".quern-cluster-";

/// Returns false if the file system cannot do that in one step, as NFS cannot.
bool exchange_folders(const Path& one, const Path& other) {
  const char* target = other.path().c_str();
  if (::renameat2(AT_FDCWD, one.path().c_str(), AT_FDCWD, target, RENAME_EXCHANGE) == 0)
    return true;
  if (errno != EINVAL && errno != ENOSYS) fail_errno("cannot replace", target);
  return false;
}

class RenamingCommitter final : public Committer {
 public:
  RenamingCommitter(FileSystems& file_systems, Path folder, const Configuration& conf)
      : file_systems_(file_systems),
        file_system_(file_systems.of(folder)),
        conf_(conf),
        replaces_(replaces_output(conf)),
        folder_(std::move(folder)) {}

  void check_place() {
    old_ = file_system_.entry(folder_);
    if (old_) require_whole_link(*old_);
    if (old_) require_replaceable(file_system_, *old_, conf_);
    // Missing folders above the output are made only at the end, so that a failure leaves none.
    for (parent_ = folder_.parent(); !old_ && !parent_.is_root(); parent_ = parent_.parent()) {
      const std::optional<FileStatus> above = file_system_.entry(parent_);
      if (!above) continue;
      require_whole_link(*above);
      break;
    }
  }

  void adopt(const Path& work_folder) {
    work_.emplace(file_system_, work_folder);
    parent_ = work_folder.parent();
    job_id_ = work_folder.name().substr(kClusterPrefix.size());
  }

  Path start(const JobPlan& plan) override {
    if (old_) require_unread(file_systems_, *old_, plan);
    job_id_ = plan.id;
    try {
      if (keys::kFramework.get(conf_) == "local") {
        work_.emplace(file_system_, parent_, job_id_);
      } else {
        const Path work_folder = parent_ / formatted("{}{}", kClusterPrefix, job_id_);
        file_system_.make_folders(work_folder);
        work_.emplace(file_system_, work_folder);
      }
      if (old_) narrow_permissions_to(*old_);  // Before any record is written.
      return work_->path();
    } catch (const SystemError& error) {
      const SystemError cause(
          error.code(), formatted("cannot make the output {} in {}", in_quotes(folder_.shown()),
                                  in_quotes(parent_.shown())));
      fail("{}; choose an output in a folder that you can write to", cause.what());
    }
  }

  void hand_over() override { work_->release(); }

  void commit_job(bool is_marked) override {
    finish_attempts(file_system_, work_->path());
    const bool marks = !is_marked && keys::kMarkSuccess.get(conf_);
    if (marks && file_system_.renames_folders_atomically()) mark_success(work_->path());
    const bool syncs = keys::kSyncOutput.get(conf_);
    if (syncs && work_->local_path()) sync_tree(work_->local_path()->path());
    try {
      put_in_place();
    } catch (const Error& error) {
      const Path kept = work_->keep_as(name_beside(""));
      fail("{}; the job's finished output is kept in '{}'{}", error.what(), printable(kept.shown()),
           file_system_.renames_folders_atomically() ? "" : ", but for any files that have moved");
    }
    if (syncs) sync_names_or_withdraw();
    work_->release();
    if (marks && !file_system_.renames_folders_atomically()) mark_success(folder_);
    if (displaced_) remove_displaced();
  }

 private:
  void require_whole_link(const FileStatus& entry) const {
    if (entry.link_error == 0) return;
    fail(
        "cannot make the output {}, since {} is a symbolic link that leads nowhere; remove the "
        "link, or choose another folder",
        in_quotes(folder_.shown()), in_quotes(entry.path.shown()));
  }

  void mark_success(const Path& folder) {
    file_system_.create(folder / kSuccessMark, Durability::kBuffered)->close();
  }

  /// A name for a folder beside the output. No job sweeps it away, and none takes it for input.
  [[nodiscard]] std::string name_beside(std::string_view suffix) const {
    constexpr std::size_t kLongestStem = 100;
    return formatted("_{}.{}{}", utf8_prefix(folder_.name(), kLongestStem), job_id_, suffix);
  }

  void put_in_place() {
    if (folder_.parent() != parent_) file_system_.make_folders(folder_.parent());
    // The folder may have come or changed while the job ran, so it is judged again.
    if (const auto old = replaces_ ? file_system_.entry(folder_) : std::nullopt) {
      require_replaceable(file_system_, *old, conf_);
      return take_place_of(*old);
    }
    rename_to_output();
  }

  void rename_to_output() {
    if (file_system_.rename(work_->path(), folder_)) return;
    fail("the output {} was made by something else while this job ran, and is untouched",
         in_quotes(folder_.shown()));
  }

  bool has_acl(const FileStatus& folder) {
    const std::optional<Path> local = file_system_.local_path(folder.path);
    return local ? has_access_list(local->path()) : folder.has_acl;
  }

  /// Whoever the old output's mode shut out is shut out of the new one.
  void narrow_permissions_to(const FileStatus& old) {
    const FileStatus fresh = file_system_.status(work_->path()).value_or(old);
    unsigned allowed = old.permissions;
    // The group's bits would apply to other users than before, so they grant only what all had.
    if (fresh.group != old.group) {
      const unsigned everyones = allowed >> 3 & allowed & 07;
      allowed = (allowed & ~077U) | everyones << 3 | everyones;
    }
    // An access control list may shut out anyone, whatever the mode says.
    if (has_acl(old) && !has_acl(fresh)) allowed &= ~077U;
    const unsigned narrowed = fresh.permissions & (allowed | 0700);
    if (narrowed != fresh.permissions) file_system_.set_permissions(work_->path(), narrowed);
  }

  void take_place_of(const FileStatus& old) {
    narrow_permissions_to(old);
    if (work_->local_path()) {
      const Path local = file_system_.local_path(folder_).value();
      displaced_lock_ = try_lock_folder(local.path());
      if (exchange_folders(*work_->local_path(), local)) {
        displaced_ = work_->path();
        return;
      }
    }
    const Path aside = folder_.parent() / name_beside(".old");
    if (!file_system_.rename(folder_, aside)) fail("{} is in the way", in_quotes(aside.shown()));
    displaced_ = aside;
    try {
      rename_to_output();
    } catch (const Error&) {
      restore_displaced();
      throw;
    }
  }

  void restore_displaced() {
    try {
      if (file_system_.rename(*displaced_, folder_)) return;
    } catch (const Error& error) {
      warn(error.what());
    }
    warn(formatted("the earlier output is now in '{}'", printable(displaced_->shown())));
  }

  /// A job that fails leaves no output, and any earlier one as it was.
  void sync_names_or_withdraw() {
    try {
      for (Path made = folder_; made != parent_; made = made.parent()) {
        file_system_.sync_folder(made.parent());
      }
    } catch (const Error&) {
      if (displaced_ == work_->path()) {
        exchange_folders(*work_->local_path(), file_system_.local_path(folder_).value());
      } else if (file_system_.rename(folder_, work_->path()) && displaced_) {
        restore_displaced();
      }
      throw;
    }
  }

  void remove_displaced() {
    try {
      const std::optional<Path> local = file_system_.local_path(*displaced_);
      if (!local || !remove_tree(local->path())) file_system_.remove(*displaced_);
    } catch (const Error& error) {
      warn(formatted("the earlier output has been replaced, but is not gone: {}", error.what()));
    }
  }

  FileSystems& file_systems_;
  FileSystem& file_system_;
  const Configuration& conf_;
  bool replaces_;
  Path folder_;
  std::optional<FileStatus> old_;  ///< What had the output's name when the job began.
  Path parent_;                    ///< The nearest folder above the output that exists.
  std::string job_id_;
  std::optional<WorkFolder> work_;
  std::optional<Path> displaced_;  ///< Where the earlier output lies once it has lost its name.
  Descriptor displaced_lock_;
};

}  // namespace

void sync_tree(const std::string& top) {
  constexpr int kSyncsAtOnce = 32;
  std::vector<std::pair<std::string, bool>> paths_and_is_folder{{top, true}};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(top)) {
    if (entry.is_symlink() || !(entry.is_directory() || entry.is_regular_file())) continue;
    paths_and_is_folder.emplace_back(entry.path(), entry.is_directory());
  }
  parallel_for(paths_and_is_folder.size(), kSyncsAtOnce, [&](std::size_t index) {
    throw_if_interrupted();
    const auto& [path, is_folder] = paths_and_is_folder[index];
    if (is_folder) return sync_folder(path);
    Descriptor::open(path, O_RDONLY).sync();
  });
}

std::unique_ptr<Committer> make_committer(FileSystems& file_systems, const Path& folder,
                                          const Configuration& conf) {
  if (auto* bucket = dynamic_cast<s3::S3FileSystem*>(&file_systems.of(folder))) {
    return s3::make_s3_committer(file_systems, *bucket, folder, conf);
  }
  auto committer = std::make_unique<RenamingCommitter>(file_systems, folder, conf);
  committer->check_place();
  return committer;
}

std::unique_ptr<Committer> adopt_committer(FileSystems& file_systems, const Path& folder,
                                           const Path& work_folder, const Configuration& conf) {
  auto committer = std::make_unique<RenamingCommitter>(file_systems, folder, conf);
  committer->adopt(work_folder);
  return committer;
}

}  // namespace quern
