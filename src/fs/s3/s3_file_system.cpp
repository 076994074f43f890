#include "fs/s3/s3_file_system.hpp"

#include <algorithm>
#include <set>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/system.hpp"
#include "base/thread_pool.hpp"
#include "config/keys/s3.hpp"
#include "fs/s3/object_sink.hpp"
#include "fs/s3/s3.hpp"

namespace quern::s3 {
namespace {

std::string prefix_of(const Path& folder) { return folder.is_root() ? "" : key_of(folder) + '/'; }

bool is_success_mark(const Object& object) { return object.key.ends_with("/_SUCCESS"); }

/// Older connectors mark a folder with an empty object of such a name beside it.
bool is_old_folder_mark(const Object& object) {
  return object.size == 0 && object.key.ends_with("_$folder$");
}

}  // namespace

class S3FileSystem::Hint final : public Interface {
 public:
  Hint(S3FileSystem& owner, std::span<const ExpectedRead> reads) : owner_(owner) {
    const std::lock_guard lock(owner.mutex_);
    place_ = owner.hints_.emplace(owner.hints_.begin(), owner.bucket_, owner.transfers_, reads);
  }
  ~Hint() override {
    const std::lock_guard lock(owner_.mutex_);
    owner_.hints_.erase(place_);
  }

 private:
  S3FileSystem& owner_;
  std::list<ReadAhead>::iterator place_;
};

S3FileSystem::S3FileSystem(const Path& root, const Configuration& conf)
    : block_size_(keys::kS3BlockSize.get(conf).bytes), bucket_(root, conf), transfers_(conf) {
  if (block_size_ == 0) fail("{} cannot be 0", keys::kS3BlockSize.name);
}

FileStatus S3FileSystem::status_of(const Object& object) const {
  const bool is_folder = object.key.empty() || object.key.ends_with('/');
  FileStatus file{.path = bucket_.path_of(object.key),
                  .is_folder = is_folder,
                  .permissions = is_folder ? 0777U : 0666U,
                  .replication = is_folder ? 0 : 1,
                  .owner = user_name(),
                  .group = user_name()};
  if (is_folder) return file;
  file.length = object.size;
  file.block_size = block_size_;
  file.modified_ms = object.modified_ms;
  file.id = id_of_etag(object.etag);
  return file;
}

bool S3FileSystem::is_folder(const std::string& key) {
  return !bucket_.list({.prefix = key + '/', .wants_only_one = true}).empty();
}

std::optional<FileStatus> S3FileSystem::status(const Path& path) {
  if (path.is_root()) {
    bucket_.list({.wants_only_one = true});  // This fails if there is no such bucket.
    return status_of({});
  }
  const std::string key = key_of(path);
  std::optional<Object> object;
  try {
    object = bucket_.head(key);
  } catch (const SystemError&) {
    // The refusal of a HEAD gives no reason, whereas that of a listing does.
    if (!is_folder(key)) throw;
  }
  // Some tools mark a folder with an empty object of the folder's own name.
  if ((!object || object->size == 0) && is_folder(key)) return status_of({key + '/'});
  return object ? std::optional(status_of(*object)) : std::nullopt;
}

std::vector<FileStatus> S3FileSystem::statuses_below(const Path& folder, bool by_folder) {
  const std::string prefix = prefix_of(folder);
  std::vector<Object> objects =
      bucket_.list({.prefix = prefix, .by_folder = by_folder, .heeds_signals = true});
  std::set<std::string> folders;
  for (const Object& object : objects) {
    const std::string_view key = object.key;
    const bool is_named = key == prefix || bucket_.path_of(key).path().substr(1) ==
                                               key.substr(0, key.size() - key.ends_with('/'));
    if (!is_named || key == "/") {
      fail("no path can name {}, which has an empty part, . or .. in its key; rename that object",
           bucket_.shown(key));
    }
    for (std::size_t end = prefix.size(); (end = key.find('/', end)) != std::string_view::npos;) {
      folders.emplace(key.substr(0, ++end));
    }
  }
  std::vector<FileStatus> statuses;
  for (const Object& object : objects) {
    if (object.key.ends_with('/') || is_old_folder_mark(object)) continue;
    if (object.size > 0 || !folders.contains(object.key + '/'))
      statuses.push_back(status_of(object));
  }
  for (const std::string& key : folders) statuses.push_back(status_of({key}));
  return statuses;
}

std::vector<FileStatus> S3FileSystem::list(const Path& folder) {
  std::vector<FileStatus> children = statuses_below(folder, true);
  std::ranges::stable_sort(children, {}, &FileStatus::path);
  return children;
}

std::optional<std::vector<FileStatus>> S3FileSystem::entries_below(const Path& folder) {
  return statuses_below(folder, false);
}

TreeSummary S3FileSystem::summarise(const FileStatus& top) {
  TreeSummary summary{.folders = top.is_folder ? 1U : 0U};
  for (const FileStatus& file :
       top.is_folder ? statuses_below(top.path, false) : std::vector{top}) {
    ++(file.is_folder ? summary.folders : summary.files);
    summary.stored_bytes = summary.bytes += file.length;
  }
  return summary;
}

std::unique_ptr<ByteSource> S3FileSystem::open(const Path& path, std::uint64_t offset,
                                               std::uint64_t likely_length) {
  return std::make_unique<Download>(bucket_, transfers_, path, std::nullopt, offset, likely_length);
}

std::unique_ptr<ByteSource> S3FileSystem::open_version(const Path& path, const FileVersion& version,
                                                       std::uint64_t offset,
                                                       std::uint64_t likely_length) {
  const std::lock_guard lock(mutex_);
  for (ReadAhead& hint : hints_) {
    if (auto begun = hint.take({path, version, offset, likely_length})) return begun;
  }
  return std::make_unique<Download>(bucket_, transfers_, path, version, offset, likely_length);
}

std::unique_ptr<Interface> S3FileSystem::expect(std::span<const ExpectedRead> reads) {
  return std::make_unique<Hint>(*this, reads);
}

std::unique_ptr<ByteSink> S3FileSystem::create(const Path& path, Durability /*durability*/) {
  return create_whole(path, false);
}

std::unique_ptr<ByteSink> S3FileSystem::create_restricted(const Path& path, unsigned /*allowed*/) {
  return create_whole(path, false);
}

std::unique_ptr<ByteSink> S3FileSystem::create_whole(const Path& path, bool may_replace) {
  if (path.is_root()) throw SystemError(EISDIR, "cannot create " + bucket_.shown(""));
  return open_object_sink(bucket_, transfers_, key_of(path), may_replace);
}

void S3FileSystem::make_folders(const Path& folder) {
  const std::optional<FileStatus> taken = status(folder);
  if (taken && taken->is_folder) return;
  if (taken) throw SystemError(EEXIST, "cannot create the folder " + bucket_.shown(key_of(folder)));
  bucket_.put(prefix_of(folder), "", Content::kBookkeeping);
}

std::vector<Object> S3FileSystem::objects_of(const FileStatus& top) {
  if (top.path.is_root()) throw SystemError(EPERM, "cannot move or remove " + bucket_.shown(""));
  std::vector<Object> objects;
  if (top.is_folder) objects = bucket_.list({.prefix = prefix_of(top.path)});
  std::ranges::stable_partition(objects, is_success_mark);
  if (auto own = bucket_.head(key_of(top.path)); own && (!top.is_folder || own->size == 0)) {
    objects.push_back(std::move(*own));
  }
  return objects;
}

/// A folder that has lost some of its files must not pass for a whole output.
void S3FileSystem::remove_objects(std::span<const Object> objects) {
  for (const bool marks : {true, false}) {
    std::vector<std::string> keys;
    for (const Object& object : objects) {
      if (is_success_mark(object) == marks) keys.push_back(object.key);
    }
    bucket_.remove(keys);
  }
}

void S3FileSystem::copy(const Object& from, const std::string& to) {
  if (from.size <= Bucket::kLargestCopy) return bucket_.copy(from, to);
  const FileStatus file = status_of(from);
  const auto source = open_version(file.path, remote_version(file), 0, file.length);
  const auto sink = open_object_sink(bucket_, transfers_, to, true);
  const Memory block(1 << 20);
  while (const std::size_t count = source->read({block.data(), block.size()})) {
    sink->write({block.data(), count});
  }
  sink->close();
}

bool S3FileSystem::rename(const Path& from, const Path& to) {
  const std::optional<FileStatus> source = status(from);
  if (!source) throw SystemError(ENOENT, "cannot rename " + bucket_.shown(key_of(from)));
  if (status(to)) return false;
  if (is_within(to, from))
    throw SystemError(EINVAL, "cannot rename " + bucket_.shown(key_of(from)));
  const std::vector<Object> objects = objects_of(*source);
  // Marks of success come last, and so do objects that pass through this process's memory.
  const auto is_late = [](const Object& object) {
    return is_success_mark(object) || object.size > Bucket::kLargestCopy;
  };
  for (const bool late : {false, true}) {
    parallel_for(objects.size(), late ? 1 : Bucket::kRequestsAtOnce, [&](std::size_t index) {
      throw_if_interrupted();
      const Object& object = objects[objects.size() - 1 - index];
      if (is_late(object) == late)
        copy(object, key_of(to) + object.key.substr(key_of(from).size()));
    });
  }
  remove_objects(objects);
  return true;
}

bool S3FileSystem::remove(const Path& path) {
  const std::optional<FileStatus> top = status(path);
  if (top) remove_objects(objects_of(*top));
  return top.has_value();
}

bool S3FileSystem::remove_if_empty(const Path& folder) {
  const std::string prefix = prefix_of(folder);
  const std::vector<Object> objects = bucket_.list({.prefix = prefix, .by_folder = true});
  if (folder.is_root() || std::ranges::count(objects, prefix, &Object::key) != std::ssize(objects))
    return false;
  bucket_.remove(prefix);
  return true;
}

std::string S3FileSystem::working_folder() { return "/user/" + user_name(); }

Path S3FileSystem::trash_for(const Path& /*path*/) {
  return bucket_.path_of(working_folder()) / ".Trash";
}

}  // namespace quern::s3

namespace quern {

bool is_on_s3(std::string_view uri) {
  return uri.starts_with("s3") && is_one_of(uri.substr(0, uri.find('/')), {"s3a:", "s3:", "s3n:"});
}

std::unique_ptr<FileSystem> open_s3(const Path& path, const Configuration& conf) {
  const Path root(path.scheme(), path.authority(), "/");
  return std::make_unique<s3::S3FileSystem>(root, s3::settings_of_bucket(root, conf));
}

std::size_t s3_reader_memory(const Configuration& conf) {
  return s3::TransferMemory(conf).for_reader;
}

std::size_t s3_writer_memory(const Configuration& conf) {
  return s3::TransferMemory(conf).for_writer;
}

}  // namespace quern
