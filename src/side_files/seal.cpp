#include "side_files/seal.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "base/interrupt.hpp"
#include "base/text.hpp"
#include "side_files/digest.hpp"
#include "side_files/source_tree.hpp"

namespace quern {
namespace {

/// Hashing a smaller file once in each job costs less than vouching for it after each task's link.
constexpr std::uint64_t kSmallestVouchedFile = 256 << 10;
constexpr std::uint64_t kStatBlockSize = 512;

/// Sums the members' hashes, so that the order of a listing does not matter.
class SealSum {
 public:
  void add(std::uint64_t folder_hash, std::string_view name, const struct stat& facts) {
    const std::array<std::int64_t, 8> fields{static_cast<std::int64_t>(folder_hash),
                                             static_cast<std::int64_t>(Digest::short_hash(name)),
                                             facts.st_mode,
                                             facts.st_size,
                                             facts.st_mtim.tv_sec,
                                             facts.st_mtim.tv_nsec,
                                             facts.st_ctim.tv_sec,
                                             facts.st_ctim.tv_nsec};
    sum_ += Digest::short_hash({reinterpret_cast<const char*>(fields.data()), sizeof fields});
    disk_size_ += static_cast<std::uint64_t>(facts.st_blocks) * kStatBlockSize / links_to(facts);
  }

  [[nodiscard]] Seal seal(bool is_folder) const {
    return {formatted("{:016x}", sum_), disk_size_, is_folder};
  }

 private:
  static std::uint64_t links_to(const struct stat& facts) {
    return S_ISDIR(facts.st_mode) || facts.st_nlink == 0 ? 1 : facts.st_nlink;
  }

  std::uint64_t sum_ = 0;
  std::uint64_t disk_size_ = 0;
};

bool add_members(const std::string& root, SealSum& sum) {
  for (std::vector<std::string> folders{""}; !folders.empty();) {
    throw_if_interrupted();
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    const std::uint64_t folder_hash = Digest::short_hash(folder);
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir((root + folder).c_str()),
                                                      ::closedir);
    if (!listing) return false;
    while (const dirent* member = ::readdir(listing.get())) {
      const std::string_view name = member->d_name;
      if (name == "." || name == "..") continue;
      struct stat facts {};
      if (::fstatat(::dirfd(listing.get()), member->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
      }
      sum.add(folder_hash, name, facts);
      if (S_ISDIR(facts.st_mode)) folders.push_back(formatted("{}/{}", folder, name));
    }
  }
  return true;
}

std::string entry_folder_of(const std::string& content) {
  return content.substr(0, content.rfind('/'));
}

bool is_vouched_for(const std::string& content, const struct stat& file) {
  struct stat folder {};
  return ::stat(entry_folder_of(content).c_str(), &folder) == 0 &&
         folder.st_mtim.tv_sec == file.st_ctim.tv_sec &&
         folder.st_mtim.tv_nsec == file.st_ctim.tv_nsec;
}

void vouch_for(const std::string& content, const struct stat& file) {
  const std::array times{file.st_ctim, file.st_ctim};
  ::utimensat(AT_FDCWD, entry_folder_of(content).c_str(), times.data(), 0);
}

}  // namespace

Seal seal_of(const std::string& content) {
  struct stat facts {};
  if (::lstat(content.c_str(), &facts) != 0) return {};
  const bool is_folder = S_ISDIR(facts.st_mode);
  if (!is_folder) facts.st_ctim = {};
  SealSum sum;
  sum.add(0, "", facts);
  return !is_folder || add_members(content, sum) ? sum.seal(is_folder) : Seal{};
}

bool verify_cached_file(const std::string& content, const std::string& digest) {
  struct stat facts {};
  if (::lstat(content.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return false;
  const bool is_large = static_cast<std::uint64_t>(facts.st_size) >= kSmallestVouchedFile;
  if (is_large && is_vouched_for(content, facts)) return true;
  if (digest_of_file(content) != digest) return false;
  if (is_large) vouch_for(content, facts);
  return true;
}

void vouch_for_cached_file(const std::string& content) {
  struct stat facts {};
  if (::lstat(content.c_str(), &facts) == 0) vouch_for(content, facts);
}

void change_hard_links(const std::string& content, std::uint64_t size,
                       const std::function<void()>& change) {
  if (size < kSmallestVouchedFile) return change();
  // A race with another process leaves the record stale, which only costs a later job a read.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  struct stat facts {};
  const bool was_intact = ::lstat(content.c_str(), &facts) == 0 && is_vouched_for(content, facts);
  change();
  if (was_intact) vouch_for_cached_file(content);
}

}  // namespace quern
