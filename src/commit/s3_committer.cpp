#include "commit/s3_committer.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/thread_pool.hpp"
#include "commit/old_output.hpp"
#include "commit/s3_claim.hpp"
#include "commit/s3_work_folders.hpp"
#include "config/keys/job.hpp"
#include "fs/http.hpp"
#include "fs/s3/pending.hpp"

namespace quern::s3 {
namespace {

/// The journal's first line. Each of the others is a key, escaped as in a URL.
constexpr std::string_view kJournalHeading = "quern journal 1\n";

class S3Committer final : public Committer {
 public:
  S3Committer(FileSystems& file_systems, S3FileSystem& file_system, const Path& folder,
              const Configuration& conf)
      : file_systems_(file_systems),
        file_system_(file_system),
        bucket_(file_system.bucket()),
        conf_(conf),
        replaces_(replaces_output(conf)),
        folder_(folder),
        key_(key_of(folder)),
        mark_key_(key_of(folder / kSuccessMark)),
        journal_key_(jobs_prefix_of(key_) + "journal") {
    if (folder.is_root()) fail("the output {} is a whole bucket; name a folder in it", shown());
    old_ = file_system_.status(folder_);
    if (old_ && !is_half_made()) require_replaceable(file_system_, *old_, conf_);
  }

  ~S3Committer() override {
    try {
      if (work_) work_->abandon_own();
    } catch (const std::exception& error) {
      warn(formatted("{}; the next job with this output removes what is left", error.what()));
    }
  }

  Path start(const JobPlan& plan) override {
    if (old_) require_unread(file_systems_, *old_, plan);
    WorkFolders work(bucket_, key_, plan.id);
    Path folder = work.start();
    work_.emplace(std::move(work));
    return folder;
  }

  void hand_over() override { work_.reset(); }

  void commit_job(bool is_marked) override {
    Claim claim(bucket_, jobs_prefix_of(key_) + "claim");
    const bool replaces_whole = judge_place();
    const std::vector<FinishedFile> files = work_->finished_files();
    const std::vector<Object> earlier = list_output();
    std::set<std::string> keys{mark_key_};
    for (const FinishedFile& file : files) keys.insert(file.key);
    for (const Object& object : earlier) keys.insert(object.key);
    work_->clear_others(files, keys);
    write_journal(keys);
    try {
      swap_in(files, earlier);
      work_->remove_own();
      if (!claim.is_held()) fail("another job has taken over the output {}", shown());
      if (!is_marked && keys::kMarkSuccess.get(conf_)) {
        bucket_.put(mark_key_, "", Content::kBookkeeping);
      } else {
        bucket_.remove(journal_key_);  // With no `_SUCCESS`, this marks the output as whole.
      }
    } catch (const Error& error) {
      if (undo(claim, keys, replaces_whole ? earlier : std::vector<Object>())) throw;
      fail("{}; the output {} is half made, and has no {}; run the job again", error.what(),
           shown(), kSuccessMark);
    }
    work_.reset();
    try {
      bucket_.remove(journal_key_);
    } catch (const Error& error) {
      warn(error.what());
    }
  }

 private:
  [[nodiscard]] std::string shown() const { return in_quotes(folder_.shown()); }
  std::vector<Object> list_output() { return bucket_.list({.prefix = key_ + '/'}); }

  void write_journal(const std::set<std::string>& keys) {
    std::string journal(kJournalHeading);
    for (const std::string& key : keys) journal += url_escaped_path(key) + '\n';
    bucket_.put(journal_key_, journal, Content::kBookkeeping);
  }

  /// Whether the output holds only what a commit that did not end has listed in its journal.
  bool is_half_made() {
    const auto journal = bucket_.get(journal_key_);
    if (!journal || !journal->second.starts_with(kJournalHeading) || bucket_.head(key_))
      return false;
    std::set<std::string> keys;
    for (const std::string& line : split(journal->second.substr(kJournalHeading.size()), '\n'))
      keys.insert(uri_unescaped(line));
    return std::ranges::all_of(list_output(), [&](const Object& object) {
      return object.key != mark_key_ && keys.contains(object.key);
    });
  }

  /// Throws unless the job may commit. Returns whether it replaces a whole output.
  bool judge_place() {
    const std::optional<FileStatus> old = file_system_.status(folder_);
    const bool is_taken = old && !is_half_made();
    if (is_taken && !replaces_) {
      fail("the output {} was made by something else while this job ran, and is untouched",
           shown());
    }
    if (!work_->is_intact()) {
      fail(
          "the output {} was claimed by something else while this job ran, and this job's files "
          "were cleared away",
          shown());
    }
    if (is_taken) require_replaceable(file_system_, *old, conf_);
    return is_taken;
  }

  void swap_in(std::span<const FinishedFile> files, std::span<const Object> earlier) {
    if (!earlier.empty()) bucket_.remove(mark_key_);
    parallel_for(files.size(), Bucket::kRequestsAtOnce, [&](std::size_t index) {
      const FinishedFile& file = files[index];
      if (file.key == mark_key_) fail("a task wrote {}, which only the commit may", kSuccessMark);
      if (!file.upload) return file_system_.copy(file.source, file.key);
      bucket_.complete(*file.upload);
    });
    std::vector<std::string> outdated;
    for (const Object& object : earlier) {
      if (!std::ranges::binary_search(files, object.key, {}, &FinishedFile::key))
        outdated.push_back(object.key);
    }
    bucket_.remove(outdated);
  }

  /// Returns whether the output is as it was. `earlier` is the whole output that was there, if any.
  bool undo(Claim& claim, const std::set<std::string>& keys, std::vector<Object> earlier) {
    try {
      if (!claim.is_held()) return true;
      if (earlier.empty()) {
        bucket_.remove(mark_key_);
        bucket_.remove(std::vector(keys.begin(), keys.end()));
      } else {
        const auto is_mark = [&](const Object& object) { return object.key == mark_key_; };
        std::vector<Object> now = list_output();
        std::erase_if(now, is_mark);
        const bool had_mark = std::erase_if(earlier, is_mark) > 0;
        if (now != earlier) return false;
        if (had_mark) bucket_.put(mark_key_, "", Content::kBookkeeping);
      }
      bucket_.remove(journal_key_);
      return true;
    } catch (const Error& error) {
      warn(error.what());
      return false;
    }
  }

  FileSystems& file_systems_;
  S3FileSystem& file_system_;
  Bucket& bucket_;
  const Configuration& conf_;
  bool replaces_;
  Path folder_;
  std::string key_;
  std::string mark_key_;
  std::string journal_key_;
  std::optional<FileStatus> old_;    ///< What had the output's name when the job began.
  std::optional<WorkFolders> work_;  ///< Set while the job has a folder to clean up.
};

}  // namespace

std::unique_ptr<Committer> make_s3_committer(FileSystems& file_systems, S3FileSystem& file_system,
                                             const Path& folder, const Configuration& conf) {
  return std::make_unique<S3Committer>(file_systems, file_system, folder, conf);
}

}  // namespace quern::s3
