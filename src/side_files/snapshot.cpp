#include "side_files/snapshot.hpp"

#include <chrono>
#include <thread>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/interrupt.hpp"
#include "fs/local_file_system.hpp"
#include "side_files/source_tree.hpp"
#include "side_files/tree_writer.hpp"
#include "side_files/unpack.hpp"

namespace quern {
namespace {

/// The stamp of a source that has just changed cannot be trusted, so the next job reads it again.
/// For a source larger than this, waiting for the stamp to settle is cheaper.
constexpr std::uint64_t kCheapToReadAgain = 1 << 20;

/// How long to wait for another job that is staging the same source, before doing the work too.
/// That job may have been stopped, but is more likely unpacking on a slow disk.
double patience_for(std::uint64_t size) {
  constexpr double kLeastSeconds = 5;
  constexpr double kSlowBytesPerSecond = 10e6;
  return kLeastSeconds + static_cast<double>(size) / kSlowBytesPerSecond;
}

[[noreturn]] void fail_as_changed() {
  fail("it changed while it was being read; run the job once it is written");
}

class Snapshot {
 public:
  Snapshot(const SideFile& file, NodeCache& cache, FileSystem& file_system,
           const Configuration& conf)
      : file_(file),
        cache_(cache),
        conf_(conf),
        file_system_(file_system),
        source_(file_system, file.source, file.contents),
        visibility_(visibility_by_modes(file)),
        patience_(patience_for(source_.size())) {}

  StagedFile take() {
    const std::string key = formatted("{} {}", file_.is_unpacked(), source_.root().uri());
    const ScopedLock examining = cache_.lock_source(key, patience_);
    stamp_ = source_.stamp();
    if (!stamp_.is_settled && source_.size() > kCheapToReadAgain) {
      std::this_thread::sleep_for(std::chrono::milliseconds(SourceStamp::kFineTickMs));
      stamp_ = source_.stamp();
    }
    if (const auto digest = cache_.recall(key, stamp_.value)) {
      digest_ = *digest;
      if (const auto entry = hold()) return staged(*entry);
    }
    const CacheEntry entry = source_.root().is_local() ? enter(source_) : download_and_enter();
    if (is_stamp_reliable()) cache_.remember(key, stamp_.value, digest_);
    return staged(entry);
  }

 private:
  [[nodiscard]] bool is_stamp_reliable() const {
    return stamp_.is_settled && source_.had_listed_sizes();
  }

  [[nodiscard]] StagedFile staged(const CacheEntry& entry) const {
    return {.file = file_,
            .content = entry.content(),
            .size = entry.size,
            .reused = !fetched_,
            .visibility = entry.visibility,
            .digest = digest_,
            .seal = entry.seal};
  }

  std::optional<CacheEntry> hold() {
    if (visibility_ == Visibility::kPublic) {
      if (auto entry = cache_.hold(digest_, Visibility::kPublic)) return entry;
    }
    return cache_.hold(digest_, Visibility::kPrivate);
  }

  CacheEntry download_and_enter() {
    fetched_ = true;
    const Path copy("file", "", cache_.new_staging_path());
    TreeWriter writer(copy.path(), Visibility::kPrivate);
    source_.copy(writer);
    LocalFileSystem local(0);
    const FileStatus root = local.status(copy).value();
    SourceTree downloaded(local, root, list_tree(local, root, conf_));
    CacheEntry entry = enter(downloaded);
    remove_tree(copy.path());
    return entry;
  }

  CacheEntry enter(SourceTree& local) {
    digest_ = local.digest(file_.is_unpacked());
    const ScopedLock filling = cache_.lock_digest(digest_, patience_);
    if (auto entry = hold()) return *entry;
    fetched_ = true;
    if (visibility_ == Visibility::kPublic && !is_public_in_full(file_)) {
      visibility_ = Visibility::kPrivate;
    }
    const CacheEntry wanted{.visibility = visibility_,
                            .source = file_.source.path.shown(),
                            .is_unpacked = file_.is_unpacked()};
    return cache_.fill(digest_, wanted, [&](const std::string& content) {
      TreeWriter writer(content, visibility_);
      const std::uint64_t size = write(local, writer);
      writer.finish();
      return size;
    });
  }

  /// Unless the source has stayed the same, the entry could hold other bytes than those that its
  /// name promises. A change is also the likely cause of an error in reading.
  std::uint64_t write(SourceTree& local, TreeWriter& writer) {
    std::uint64_t size = 0;
    try {
      size = file_.is_unpacked()
                 ? unpack_archive(local.root().path(), file_.source.path.name(), writer, conf_)
                 : local.copy(writer);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error&) {
      if (has_changed()) fail_as_changed();
      throw;
    }
    if (has_changed()) fail_as_changed();
    return size;
  }

  [[nodiscard]] bool has_changed() const {
    const auto root = file_system_.status(source_.root());
    if (!root) return true;
    SourceTree now(file_system_, *root, list_tree(file_system_, *root, conf_));
    return now.stamp().value != stamp_.value ||
           (!is_stamp_reliable() && now.digest(file_.is_unpacked()) != digest_);
  }

  const SideFile& file_;
  NodeCache& cache_;
  const Configuration& conf_;
  FileSystem& file_system_;
  SourceTree source_;
  Visibility visibility_;
  double patience_;
  SourceStamp stamp_;
  std::string digest_;
  bool fetched_ = false;
};

}  // namespace

StagedFile take_snapshot(const SideFile& file, NodeCache& cache, FileSystem& file_system,
                         const Configuration& conf) {
  try {
    return Snapshot(file, cache, file_system, conf).take();
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    fail("cannot {} {}: {}", file.is_unpacked() ? "unpack the archive" : "stage the side file",
         in_quotes(file.source.path.shown()), error.what());
  }
}

}  // namespace quern
