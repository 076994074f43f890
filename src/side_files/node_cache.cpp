#include "side_files/node_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/system.hpp"
#include "base/wire.hpp"
#include "config/keys/side_files.hpp"
#include "side_files/cache_root.hpp"
#include "side_files/digest.hpp"
#include "side_files/seal.hpp"

namespace quern {
namespace {

// Whatever Quern may delete lies under one of these names, which carry the layout's version.
constexpr std::string_view kEntryPrefix = "quern1-";
constexpr std::string_view kBookkeepingFolder = "quern1";
constexpr std::size_t kDigestLength = 32;
/// Even an entry for a tiny file takes three blocks: its folder, its label and its content.
constexpr std::uint64_t kSmallestEntry = 3 * 4096;
/// Another process holds a job's lock only while it sweeps away a dead job of the same id.
constexpr double kJobLockSeconds = 10;

std::string bookkeeping_path(const std::string& root, std::string_view name) {
  return formatted("{}/{}/{}", root, kBookkeepingFolder, name);
}

std::string label_path(const std::string& entry_folder) { return entry_folder + "/label"; }

/// The name of an entry's lock. It leaves out the cache's root, which jobs may spell differently.
std::string entry_lock(const std::string& entry_folder, Visibility visibility) {
  return formatted("{}{}", name_of(visibility), entry_folder.substr(entry_folder.rfind('/')));
}

/// The lease of a job that makes or removes the entry, as against one that only uses it.
std::string owners_lease(const std::string& lock) { return "own/" + lock; }

/// Sets a file's times from the clock, since the kernel's own are too coarse to order quick jobs.
void stamp_now(const std::string& path) {
  std::array<timespec, 2> times{};
  ::clock_gettime(CLOCK_REALTIME, times.data());
  times[1] = times[0];
  ::utimensat(AT_FDCWD, path.c_str(), times.data(), 0);
}

/// Only its owner may read a label, since it names the source.
void write_label(const CacheEntry& entry) {
  Descriptor file = Descriptor::open(label_path(entry.folder), O_WRONLY | O_CREAT | O_EXCL, 0400);
  file.write(WireWriter()
                 .put(entry.source, entry.is_unpacked, entry.size, entry.seal, entry.disk_size)
                 .bytes());
  file.close();
}

/// An entry whose label cannot be read to its end has no seal, so it is never used.
CacheEntry read_label(const std::string& folder, Visibility visibility) {
  CacheEntry entry{.folder = folder, .visibility = visibility};
  struct stat facts {};
  if (::lstat(label_path(folder).c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return entry;
  entry.last_use_ns = nanoseconds_of(facts.st_mtim);
  try {
    WireReader(read_file(label_path(folder)))
        .fill(entry.source, entry.is_unpacked, entry.size, entry.seal, entry.disk_size);
  } catch (const Error&) {
    entry.seal.clear();
    entry.disk_size = std::max(seal_of(entry.content()).disk_size, kSmallestEntry);
  }
  return entry;
}

bool is_intact(const CacheEntry& entry, const std::string& digest) {
  if (entry.seal.empty()) return false;
  const Seal seal = seal_of(entry.content());
  return seal.value == entry.seal &&
         (seal.is_folder || verify_cached_file(entry.content(), digest));
}

bool is_taken(const std::string& path) {
  struct stat facts {};
  return ::lstat(path.c_str(), &facts) == 0;
}

/// `quern1-<digest>`, perhaps with `.<number>` after it.
bool is_entry_name(std::string_view name) {
  constexpr std::size_t kLength = kEntryPrefix.size() + kDigestLength;
  if (!name.starts_with(kEntryPrefix) || name.size() < kLength) return false;
  return name.size() == kLength ||
         (name[kLength] == '.' && parse_number<unsigned>(name.substr(kLength + 1)));
}

NamedLocks open_cache(const Configuration& conf, const std::string& root) {
  refuse_node_manager_folder(conf, root);
  try {
    require_own_folder(root);
    require_private_folder(formatted("{}/{}", root, kBookkeepingFolder));
    return NamedLocks(bookkeeping_path(root, "locks"));
  } catch (const SystemError& error) {
    fail("{}; {} says where the cache and the tasks' folders go", error.what(),
         keys::kCacheFolder.name);
  }
}

std::string link_target(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::read_symlink(path, ignored);
}

}  // namespace

std::uint64_t NodeCache::target_size(const Configuration& conf) {
  return static_cast<std::uint64_t>(keys::kCacheTargetMegabytes.get_within(conf, 0, 1LL << 40))
         << 20;
}

NodeCache::NodeCache(const Configuration& conf, std::string job_id)
    : root_(cache_root(conf)),
      job_id_(std::move(job_id)),
      job_folder_(bookkeeping_path(root_, "jobs/" + job_id_)),
      locks_(open_cache(conf, root_)),
      leases_(bookkeeping_path(root_, "leases"), job_id_) {
  if (!locks_.try_lock("job/" + job_id_, kJobLockSeconds)) {
    fail("another job with the id {} is using {}", job_id_, in_quotes(root_));
  }
  leases_.take("job/" + job_id_);
  sweep();
  make_folder(job_folder_, 0700);
}

NodeCache::~NodeCache() {
  release();
  remove_job(job_id_);
}

bool NodeCache::is_leased(std::string_view lock) const {
  return leases_.is_taken_by_another(lock, locks_.are_supported());
}

// A job takes its lease before it looks for others', so of two jobs at least one sees the other.
bool NodeCache::try_to_own(const std::string& lock) {
  if (!locks_.try_lock(lock)) return false;
  leases_.take(lock);
  leases_.take(owners_lease(lock));
  if (!is_leased(lock)) return true;
  let_go(lock);
  return false;
}

void NodeCache::let_go(const std::string& lock) noexcept {
  leases_.drop(owners_lease(lock));
  leases_.drop(lock);
  locks_.unlock(lock);
}

void NodeCache::sweep() {
  for (const std::string& job_id : names_in(bookkeeping_path(root_, "jobs"))) {
    if (!locks_.try_lock("job/" + job_id)) continue;
    if (!is_leased("job/" + job_id)) remove_job(job_id);
    if (job_id != job_id_) locks_.unlock("job/" + job_id);
  }
}

/// The job's folder is removed last, since only it shows that the staging folder is Quern's.
void NodeCache::remove_job(const std::string& job_id) const noexcept {
  if (remove_tree(formatted("{}/.staging/{}", root_, job_id))) {
    remove_tree(bookkeeping_path(root_, "jobs/" + job_id));
  }
}

std::string NodeCache::new_staging_path() {
  const std::string folder = formatted("{}/.staging/{}", root_, job_id_);
  if (staged_count_ == 0) {
    require_private_folder(root_ + "/.staging");
    make_folder(folder, 0700);
  }
  return formatted("{}/{}", folder, staged_count_++);
}

std::string NodeCache::store_folder(Visibility visibility) const {
  return visibility == Visibility::kPublic
             ? root_ + "/filecache"
             : formatted("{}/usercache/{}/filecache", root_, user_name());
}

void NodeCache::claim_store(Visibility visibility) {
  if (std::exchange(is_claimed_.at(static_cast<std::size_t>(visibility)), true)) return;
  if (visibility == Visibility::kPublic) return require_own_folder(store_folder(visibility));
  require_own_folder(root_ + "/usercache");
  require_private_folder(formatted("{}/usercache/{}", root_, user_name()));
  require_private_folder(store_folder(visibility));
}

std::string NodeCache::entry_folder(const std::string& digest, Visibility visibility,
                                    int number) const {
  return formatted("{}/{}{}{}", store_folder(visibility), kEntryPrefix, digest,
                   number == 0 ? "" : formatted(".{}", number));
}

ScopedLock NodeCache::lock_source(const std::string& source, double patience_seconds) {
  return {locks_, "source/" + source, patience_seconds};
}

ScopedLock NodeCache::lock_digest(const std::string& digest, double patience_seconds) {
  return {locks_, "fill/" + digest, patience_seconds};
}

std::string NodeCache::memo_path(const std::string& source) const {
  return bookkeeping_path(root_, "sources/" + Digest().add(source).hex());
}

// A memo is a symbolic link, which is made whole in one call and takes no block of the disk.
std::optional<std::string> NodeCache::recall(const std::string& source,
                                             const std::string& stamp) const {
  const std::string memo = link_target(memo_path(source));
  if (memo.size() < kDigestLength || memo.substr(kDigestLength) != stamp) return std::nullopt;
  return memo.substr(0, kDigestLength);
}

void NodeCache::remember(const std::string& source, const std::string& stamp,
                         const std::string& digest) {
  const std::string path = memo_path(source);
  make_folder(bookkeeping_path(root_, "sources"), 0700);
  ::unlink(path.c_str());
  if (::symlink((digest + stamp).c_str(), path.c_str()) != 0 && errno != EEXIST) {
    fail_errno("cannot create", path);
  }
}

std::optional<CacheEntry> NodeCache::hold(const std::string& digest, Visibility visibility) {
  claim_store(visibility);
  for (int number = 0;; ++number) {
    const std::string folder = entry_folder(digest, visibility, number);
    if (const auto held = held_.find(folder); held != held_.end()) return held->second;
    if (!is_taken(folder)) return std::nullopt;
    const std::string lock = entry_lock(folder, visibility);
    if (!locks_.try_lock_shared(lock)) continue;  // It is being removed.
    leases_.take(lock);
    CacheEntry entry = read_label(folder, visibility);
    if (!is_leased(owners_lease(lock)) && is_intact(entry, digest)) {
      stamp_now(label_path(folder));
      return held_[folder] = std::move(entry);
    }
    let_go(lock);
  }
}

CacheEntry NodeCache::fill(const std::string& digest, CacheEntry entry, const Filler& filler) {
  const bool is_public = entry.visibility == Visibility::kPublic;
  claim_store(entry.visibility);
  if (!is_public) close_public_entries(digest);
  const std::string draft = new_staging_path();
  entry.folder = draft;
  make_folder(draft, is_public ? 0755 : 0700);
  entry.size = filler(entry.content());
  const Seal seal = seal_of(entry.content());
  entry.seal = seal.value;
  entry.disk_size = std::max(seal.disk_size, kSmallestEntry);
  write_label(entry);
  if (!seal.is_folder) vouch_for_cached_file(entry.content());

  std::string lock;
  for (int number = 0;; ++number) {
    entry.folder = entry_folder(digest, entry.visibility, number);
    lock = entry_lock(entry.folder, entry.visibility);
    if (!held_.contains(entry.folder) && try_to_own(lock)) break;
  }
  discard(entry.folder);
  if (std::rename(draft.c_str(), entry.folder.c_str()) != 0 || !locks_.try_lock_shared(lock)) {
    fail_errno("cannot create", entry.folder);
  }
  leases_.drop(owners_lease(lock));
  stamp_now(label_path(entry.folder));
  return held_[entry.folder] = entry;
}

/// Content that was public when it was cached may be so no longer.
void NodeCache::close_public_entries(const std::string& digest) const {
  int number = 0;
  while (is_own_folder(entry_folder(digest, Visibility::kPublic, number))) {
    ::chmod(entry_folder(digest, Visibility::kPublic, number++).c_str(), 0700);
  }
}

void NodeCache::release() noexcept {
  for (const auto& [folder, entry] : held_) {
    stamp_now(label_path(folder));
    let_go(entry_lock(folder, entry.visibility));
  }
  held_.clear();
}

/// Moves the entry to the staging folder first, so that no job sees it half removed.
void NodeCache::discard(const std::string& folder) {
  const std::string doomed = new_staging_path();
  if (is_own_folder(folder)) ::chmod(folder.c_str(), 0700);  // A read-only folder cannot be moved.
  if (std::rename(folder.c_str(), doomed.c_str()) == 0) {
    remove_tree(doomed);
  } else if (errno != ENOENT) {
    fail_errno("cannot remove", folder);
  }
}

std::vector<CacheEntry> NodeCache::entries() const {
  std::vector<CacheEntry> found;
  for (const Visibility visibility : {Visibility::kPublic, Visibility::kPrivate}) {
    const std::string folder = store_folder(visibility);
    for (const std::string& name : names_in(folder)) {
      if (!is_entry_name(name)) continue;
      found.push_back(read_label(formatted("{}/{}", folder, name), visibility));
    }
  }
  std::ranges::sort(found, {}, &CacheEntry::last_use_ns);
  return found;
}

bool NodeCache::is_used_by_another(const CacheEntry& entry) const {
  const std::string lock = entry_lock(entry.folder, entry.visibility);
  return locks_.is_held_by_another(lock) || is_leased(lock);
}

std::vector<CacheEntry> NodeCache::trim(std::uint64_t target) {
  const std::vector<CacheEntry> all = entries();
  std::uint64_t total = 0;
  for (const CacheEntry& entry : all) total += entry.disk_size;
  std::vector<CacheEntry> evicted;
  for (const CacheEntry& entry : all) {
    if (target != 0 && total <= target) break;
    const std::string lock = entry_lock(entry.folder, entry.visibility);
    if (held_.contains(entry.folder) || !try_to_own(lock)) continue;
    discard(entry.folder);
    let_go(lock);
    total -= entry.disk_size;
    evicted.push_back(entry);
  }
  if (!evicted.empty()) forget_sources_without_entries();
  return evicted;
}

void NodeCache::forget_sources_without_entries() const {
  std::set<std::string> digests;
  for (const Visibility visibility : {Visibility::kPublic, Visibility::kPrivate}) {
    for (const std::string& name : names_in(store_folder(visibility))) {
      if (is_entry_name(name)) digests.insert(name.substr(kEntryPrefix.size(), kDigestLength));
    }
  }
  for (const std::string& name : names_in(bookkeeping_path(root_, "sources"))) {
    const std::string memo = bookkeeping_path(root_, "sources/" + name);
    if (!digests.contains(link_target(memo).substr(0, kDigestLength))) ::unlink(memo.c_str());
  }
}

}  // namespace quern
