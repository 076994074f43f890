#include "side_files/source_tree.hpp"

#include <sys/stat.h>

#include <array>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/system.hpp"
#include "config/keys/side_files.hpp"
#include "fs/local_file_system.hpp"
#include "fs/trail.hpp"
#include "side_files/digest.hpp"
#include "side_files/tree_writer.hpp"

namespace quern {
namespace {

constexpr std::size_t kCopyBlockSize = 256 << 10;

void append_tree(FileSystem& file_system, const FileStatus& folder, const Trail& trail,
                 std::uint64_t most, std::vector<FileStatus>& tree) {
  throw_if_interrupted();
  const Trail inside = trail.into(folder);
  for (const FileStatus& child : file_system.list(folder.path)) {
    if (tree.size() == most) {
      fail("{} brings a side folder to more than {} files and folders; {} raises that limit",
           in_quotes(child.path.shown()), with_commas(most), keys::kUnpackMaxFiles.name);
    }
    tree.push_back(child);
    if (child.is_folder) append_tree(file_system, child, inside, most, tree);
  }
}

}  // namespace

SourceTree::SourceTree(FileSystem& file_system, const FileStatus& root,
                       std::vector<FileStatus> contents)
    : file_system_(file_system), members_(std::move(contents)), block_(kCopyBlockSize) {
  members_.insert(members_.begin(), root);
}

std::uint64_t SourceTree::size() const {
  std::uint64_t total = 0;
  for (const FileStatus& member : members_) total += member.length;
  return total;
}

SourceStamp SourceTree::stamp() const {
  const std::int64_t now = epoch_milliseconds();
  SourceStamp stamp;
  Digest digest;
  for (const FileStatus& member : members_) {
    digest.add_field(member.path.path()).add_number(member.is_folder ? 1 : 0);
    if (member.is_folder) continue;
    if (!root().is_local()) {
      digest.add_field(formatted("{} {} {}", member.id, member.length, member.modified_ms));
      continue;
    }
    struct stat facts {};
    if (::stat(member.path.path().c_str(), &facts) != 0) {
      fail_errno("cannot look at", member.path.path());
    }
    if (!S_ISREG(facts.st_mode)) {
      fail("{} is a pipe, socket or device; save what it gives to a file",
           in_quotes(member.path.path()));
    }
    const timespec changed = facts.st_ctim;
    digest.add_field(formatted("{} {} {} {}.{} {}.{}", facts.st_dev, facts.st_ino, facts.st_size,
                               facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, changed.tv_sec,
                               changed.tv_nsec));
    const std::int64_t age = now - (changed.tv_sec * 1000 + changed.tv_nsec / 1'000'000);
    if (age < (changed.tv_nsec == 0 ? SourceStamp::kCoarseTickMs : SourceStamp::kFineTickMs))
      stamp.is_settled = false;
  }
  // The cache keeps this and a digest as a link's target, which fits in the inode if it is short.
  stamp.value = digest.hex().substr(0, 24);
  return stamp;
}

std::string SourceTree::digest(bool is_unpacked) {
  Digest digest;
  digest.add_number(is_unpacked ? 1 : 0);
  for (const FileStatus& member : members_) {
    digest.add_field(name_of(member)).add_number(member.is_folder ? 1 : 0);
    if (member.is_folder) continue;
    digest.add_number(read(member, [&](std::string_view bytes) { digest.add(bytes); }));
  }
  return digest.hex();
}

std::uint64_t SourceTree::copy(TreeWriter& into) {
  std::uint64_t size = 0;
  for (const FileStatus& member : members_) {
    if (member.is_folder) {
      into.add_folder(name_of(member));
      continue;
    }
    Descriptor file = into.add_file(name_of(member));
    size += read(member, [&](std::string_view bytes) { file.write(bytes); });
    // Python trusts a compiled module only while its source keeps its time.
    const timespec modified{member.modified_ms / 1000, member.modified_ms % 1000 * 1'000'000};
    ::futimens(file.get(), std::array{modified, modified}.data());
    file.close();
  }
  return size;
}

std::string SourceTree::name_of(const FileStatus& member) const {
  return member.path.path().substr(root().path().size());
}

std::uint64_t SourceTree::read(const FileStatus& file,
                               const std::function<void(std::string_view)>& consume) {
  const auto source = file_system_.open(file.path, 0, file.length);
  std::uint64_t size = 0;
  while (const std::size_t count = source->read({block_.data(), block_.size()})) {
    throw_if_interrupted();
    consume(std::string_view(block_.data(), count));
    size += count;
  }
  had_listed_sizes_ = had_listed_sizes_ && size == file.length;
  return size;
}

std::string digest_of_file(const std::string& path) {
  LocalFileSystem local(kCopyBlockSize);
  return SourceTree(local, {.path = Path("file", "", path)}, {}).digest(false);
}

std::vector<FileStatus> list_tree(FileSystem& file_system, const FileStatus& source,
                                  const Configuration& conf) {
  std::vector<FileStatus> tree;
  if (!source.is_folder) return tree;
  const auto most = static_cast<std::uint64_t>(keys::kUnpackMaxFiles.get_within(conf, 1));
  append_tree(file_system, source, {}, most, tree);
  return tree;
}

}  // namespace quern
