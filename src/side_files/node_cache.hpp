#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <quern/configuration.hpp>
#include <string>
#include <vector>

#include "side_files/leases.hpp"
#include "side_files/named_locks.hpp"
#include "side_files/visibility.hpp"

namespace quern {

struct CacheEntry {
  std::string folder;
  Visibility visibility = Visibility::kPrivate;
  std::string source;  ///< Where its content first came from.
  bool is_unpacked = false;
  std::uint64_t size = 0;       ///< Of its files' bytes.
  std::uint64_t disk_size = 0;  ///< What counts towards the cache's target.
  std::int64_t last_use_ns = 0;
  std::string seal;  ///< As it was when filled. Empty if the label is missing or damaged.

  /// The file or folder that tasks see.
  [[nodiscard]] std::string content() const { return folder + "/content"; }
};

/// One job's use of this machine's cache, whose layout docs/side-files.md gives. Any number of
/// processes may use one cache at once, on machines that share it too. Not thread-safe.
class NodeCache {
 public:
  /// Fills the path that it is given, and returns the bytes that it put there.
  using Filler = std::function<std::uint64_t(const std::string& content)>;

  /// Makes the cache if need be, and sweeps away what dead jobs left in it.
  NodeCache(const Configuration& conf, std::string job_id);
  /// Removes the job's folders, and lets go of its entries.
  ~NodeCache();

  static std::uint64_t target_size(const Configuration& conf);

  /// Private to this job, and on the entries' file system.
  [[nodiscard]] const std::string& job_folder() const { return job_folder_; }
  /// A name in the job's staging folder that nothing has yet.
  std::string new_staging_path();

  /// Keeps other jobs from examining this source, so that they can use what this one finds.
  [[nodiscard]] ScopedLock lock_source(const std::string& source, double patience_seconds);
  /// Keeps other jobs from filling an entry for this digest, so that they can use this job's.
  [[nodiscard]] ScopedLock lock_digest(const std::string& digest, double patience_seconds);
  /// The digest that was remembered for a source, if its stamp is still the same.
  [[nodiscard]] std::optional<std::string> recall(const std::string& source,
                                                  const std::string& stamp) const;
  void remember(const std::string& source, const std::string& stamp, const std::string& digest);

  /// An entry with this digest that has not changed since it was filled, if there is one. Nothing
  /// removes it until `release`.
  std::optional<CacheEntry> hold(const std::string& digest, Visibility visibility);
  /// Makes and holds an entry, with the visibility and the source that `entry` gives. It takes the
  /// place of a changed one, or lies beside that while a job holds it.
  CacheEntry fill(const std::string& digest, CacheEntry entry, const Filler& filler);
  void release() noexcept;

  /// Least recently used first.
  [[nodiscard]] std::vector<CacheEntry> entries() const;
  [[nodiscard]] bool is_used_by_another(const CacheEntry& entry) const;
  /// Evicts entries that no job holds until at most `target` bytes of the disk are in use, and
  /// returns them. A target of 0 evicts empty entries too.
  std::vector<CacheEntry> trim(std::uint64_t target);

 private:
  /// The folder that holds the entries of this visibility.
  [[nodiscard]] std::string store_folder(Visibility visibility) const;
  void claim_store(Visibility visibility);
  /// One digest can have several entries, which are numbered from 0.
  [[nodiscard]] std::string entry_folder(const std::string& digest, Visibility visibility,
                                         int number) const;
  void close_public_entries(const std::string& digest) const;
  [[nodiscard]] std::string memo_path(const std::string& source) const;
  /// Whether another job, whose locks this one cannot see, has a lease in that lock's name.
  [[nodiscard]] bool is_leased(std::string_view lock) const;
  [[nodiscard]] bool try_to_own(const std::string& lock);
  void let_go(const std::string& lock) noexcept;
  void sweep();
  void remove_job(const std::string& job_id) const noexcept;
  void discard(const std::string& folder);
  void forget_sources_without_entries() const;

  std::string root_;
  std::string job_id_;
  std::string job_folder_;
  NamedLocks locks_;
  Leases leases_;
  std::map<std::string, CacheEntry> held_;  ///< By folder.
  std::array<bool, 2> is_claimed_{};        ///< For each visibility's store folder.
  int staged_count_ = 0;
};

}  // namespace quern
