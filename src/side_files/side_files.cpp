#include "side_files/side_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/log.hpp"
#include "config/checks.hpp"
#include "config/keys/job.hpp"
#include "config/keys/side_files.hpp"
#include "fs/local_file_system.hpp"
#include "side_files/cache_root.hpp"
#include "side_files/launch_folder.hpp"
#include "side_files/node_cache.hpp"
#include "side_files/seal.hpp"
#include "side_files/search_paths.hpp"
#include "side_files/snapshot.hpp"
#include "side_files/source_tree.hpp"

namespace quern {
namespace {

bool is_folder_for_tasks(const SideFile& file) {
  return file.source.is_folder || file.is_unpacked();
}

class LinkedFolder final : public TaskFolder {
 public:
  /// `launch_folder` is empty unless the task runs there. A borrowed folder is emptied at the end,
  /// and any other is removed.
  LinkedFolder(std::string path, std::span<const SideFile> files, std::string launch_folder,
               bool is_borrowed = false)
      : path_(std::move(path)),
        launch_folder_(std::move(launch_folder)),
        files_(files),
        is_borrowed_(is_borrowed) {}

  ~LinkedFolder() override {
    for (const StagedFile* staged : hard_linked_) {
      // A name with a folder in it could by now lead anywhere, through a link of the task's.
      if (staged->file.link.find('/') != std::string::npos) continue;
      change_hard_links(staged->content, staged->size,
                        [&] { ::unlink(formatted("{}/{}", path_, staged->file.link).c_str()); });
    }
    is_borrowed_ ? remove_children(path_) : static_cast<void>(remove_tree(path_));
  }

  /// A file gets a hard link where it can. Interpreters follow a symbolic one, and would then look
  /// for a script's neighbours in the cache.
  void link(const StagedFile& staged) {
    const std::string link = formatted("{}/{}", path_, staged.file.link);
    if (staged.file.link.find('/') != std::string::npos) {
      make_folder(link.substr(0, link.rfind('/')), 0700);
    }
    bool is_linked = false;
    if (!is_folder_for_tasks(staged.file)) {
      change_hard_links(staged.content, staged.size,
                        [&] { is_linked = ::link(staged.content.c_str(), link.c_str()) == 0; });
    }
    if (is_linked) return hard_linked_.push_back(&staged);
    if (::symlink(staged.content.c_str(), link.c_str()) != 0) fail_errno("cannot create", link);
  }

  [[nodiscard]] const std::string& path() const override { return path_; }

  [[nodiscard]] const std::string& working_folder() const override {
    return launch_folder_.empty() ? path_ : launch_folder_;
  }

  void add_search_paths(Environment& environment) const override {
    add_side_file_search_paths(files_, path_, environment);
    // Modes do not stop root's Python from adding __pycache__ to an entry, which ends its reuse.
    // PYTHONPYCACHEPREFIX would also hide the bytecode that Python and the entry already have.
    if (::geteuid() == 0 && !environment.contains("PYTHONPYCACHEPREFIX") &&
        std::ranges::any_of(files_, is_folder_for_tasks)) {
      environment.try_emplace("PYTHONDONTWRITEBYTECODE", "1");
    }
  }

  void add_task_settings(Configuration& conf) const override {
    const auto describe = [&](const Setting<std::string>& list, SideFile::Kind kind) {
      std::vector<std::string> links;
      for (const SideFile& file : files_) {
        if (file.kind == kind) links.push_back(formatted("{}/{}", path_, file.link));
      }
      if (!links.empty()) list.set(conf, joined(links, ","));
    };
    describe(keys::kLocalCacheFiles, SideFile::Kind::kFile);
    describe(keys::kLocalCacheArchives, SideFile::Kind::kArchive);
  }

 private:
  std::string path_;
  std::string launch_folder_;
  std::span<const SideFile> files_;
  bool is_borrowed_;
  std::vector<const StagedFile*> hard_linked_;
};

class CachedSideFiles final : public SideFiles {
 public:
  CachedSideFiles(const Configuration& conf, std::vector<SideFile> files, const std::string& job_id)
      : conf_(conf),
        files_(std::move(files)),
        target_(NodeCache::target_size(conf)),
        may_be_over_target_(!files_.empty() && keys::kCacheTargetMegabytes.is_set(conf)),
        cache_(conf, job_id) {}

  ~CachedSideFiles() override {
    launch_links_.reset();
    launch_targets_.reset();
    cache_.release();
    trim();
  }

  void stage(FileSystems& file_systems) {
    if (files_.empty()) return;
    check_side_file_search_paths(files_, cache_root(conf_), conf_);
    std::size_t fetched = 0;
    for (const SideFile& file : files_) {
      staged_.push_back(take_snapshot(file, cache_, file_systems.of(file.source.path), conf_));
      if (!staged_.back().reused) ++fetched;
      may_be_over_target_ = may_be_over_target_ || fetched != 0;
    }
    note(formatted("Side files: {} reused, {} fetched", files_.size() - fetched, fetched));
    trim();
  }

  void link_into_launch_folder() {
    launch_targets_ = make_task_folder(std::string(LaunchLinks::kTargetName), false);
    launch_links_.emplace(std::filesystem::current_path());
    for (const SideFile& file : files_) launch_links_->add(file, launch_targets_->path(), conf_);
  }

  std::unique_ptr<TaskFolder> make_task_folder(const std::string& name,
                                               bool even_if_empty) override {
    auto folder = std::make_unique<LinkedFolder>(formatted("{}/{}", cache_.job_folder(), name),
                                                 files_, launch_folder());
    if (even_if_empty || !staged_.empty()) make_folder(folder->path(), 0700);
    for (const StagedFile& staged : staged_) folder->link(staged);
    return folder;
  }

  std::unique_ptr<TaskFolder> furnish(const std::string& path) override {
    auto folder = std::make_unique<LinkedFolder>(path, files_, launch_folder(), true);
    for (const StagedFile& staged : staged_) folder->link(staged);
    return folder;
  }

  [[nodiscard]] const std::vector<StagedFile>& staged() const override { return staged_; }

  std::string snapshot_of(const std::string& path) override {
    const std::lock_guard lock(unshipped_mutex_);
    if (!unshipped_.contains(path)) {
      LocalFileSystem local(0);
      const auto source = local.status(Path("file", "", path));
      if (!source) fail("{} has gone", in_quotes(path));
      unshipped_[path] = take_snapshot({.source = *source}, cache_, local, conf_);
      may_be_over_target_ = may_be_over_target_ || !unshipped_[path].reused;
    }
    return unshipped_[path].content;
  }

  void check_unchanged() const override {
    for (const StagedFile& staged : staged_) check_file(staged);
    for (const auto& [path, staged] : unshipped_) check_file(staged);
  }

 private:
  [[nodiscard]] std::string launch_folder() const {
    return launch_links_ ? launch_links_->folder() : "";
  }

  void check_file(const StagedFile& staged) const {
    if (is_folder_for_tasks(staged.file)) return;
    const std::string seal = seal_of(staged.content).value;
    // A task's `chmod` or `touch` breaks the seal, but changes no byte.
    if (seal.empty() || seal == staged.seal || digest_of_file(staged.content) == staged.digest)
      return;
    fail_check(conf_,
               formatted("a task wrote to the copy of {} that all tasks share, so others may "
                         "have read what it wrote. Let tasks write under another name",
                         in_quotes(staged.file.source.path.shown())));
  }

  /// The target is no quota, so failing to meet it fails no job.
  void trim() noexcept {
    try {
      if (may_be_over_target_) cache_.trim(target_);
    } catch (const std::exception& error) {
      warn(formatted("cannot trim the cache: {}", error.what()));
    }
  }

  Configuration conf_;
  std::vector<SideFile> files_;
  std::vector<StagedFile> staged_;
  std::mutex unshipped_mutex_;  ///< Guards `cache_` too, once tasks run.
  std::map<std::string, StagedFile> unshipped_;
  std::uint64_t target_;
  bool may_be_over_target_;
  NodeCache cache_;
  std::unique_ptr<TaskFolder> launch_targets_;
  std::optional<LaunchLinks> launch_links_;
};

}  // namespace

std::unique_ptr<SideFiles> stage_side_files(Configuration& conf, FileSystems& file_systems,
                                            const std::string& job_id) {
  std::vector<SideFile> files = list_side_files(conf, file_systems);
  describe_side_files(files, conf);
  auto side_files = std::make_unique<CachedSideFiles>(conf, std::move(files), job_id);
  side_files->stage(file_systems);
  if (tasks_run_in_launch_folder(conf)) {
    side_files->link_into_launch_folder();
    keys::kThreads.set(conf, 1);
  }
  return side_files;
}

}  // namespace quern
