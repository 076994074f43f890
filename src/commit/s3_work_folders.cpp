#include "commit/s3_work_folders.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/thread_pool.hpp"
#include "fs/s3/pending.hpp"

namespace quern::s3 {
namespace {

constexpr const char* kIntactMark = "_intact";
constexpr const char* kSuccessfulAttempts = "_successes";

std::vector<std::string> keys_of(std::span<const Object> objects) {
  std::vector<std::string> keys;
  for (const Object& object : objects) keys.push_back(object.key);
  return keys;
}

}  // namespace

WorkFolders::WorkFolders(Bucket& bucket, const std::string& output_key, const std::string& job_id)
    : bucket_(bucket),
      output_prefix_(output_key + '/'),
      jobs_prefix_(jobs_prefix_of(output_key)),
      own_prefix_(formatted("{}{}/", jobs_prefix_, job_id)) {}

Path WorkFolders::start() {
  bucket_.put(own_prefix_ + kIntactMark, "", Content::kBookkeeping);
  return bucket_.path_of(own_prefix_);
}

void WorkFolders::name_successes(Bucket& bucket, const Path& work_folder,
                                 std::span<const std::string> attempts) {
  bucket.put(key_of(work_folder / kSuccessfulAttempts), joined(attempts, "\n"),
             Content::kBookkeeping);
}

bool WorkFolders::is_intact() { return bucket_.head(own_prefix_ + kIntactMark).has_value(); }

std::vector<FinishedFile> WorkFolders::finished_files() {
  const auto read = [&](const std::string& key) {
    auto object = bucket_.get(key);
    if (!object) fail("the job's own {} has gone", bucket_.shown(key));
    return std::move(object->second);
  };
  const std::vector<std::string> names = split(read(own_prefix_ + kSuccessfulAttempts), '\n');
  const std::set<std::string> successes(names.begin(), names.end());
  std::vector<FinishedFile> files;
  for (Object& object : bucket_.list({.prefix = own_prefix_})) {
    const auto file = AttemptFile::of(object.key);
    if (!file || !successes.contains(file->attempt)) continue;
    files.push_back({file->final_key, file->is_record ? std::optional(Upload()) : std::nullopt,
                     std::move(object)});
  }
  parallel_for(files.size(), Bucket::kRequestsAtOnce, [&](std::size_t index) {
    FinishedFile& file = files[index];
    if (!file.upload) return;
    file.upload = upload_in_record(file.key, read(file.source.key));
    if (!file.upload) fail("the job's own {} is damaged", bucket_.shown(file.source.key));
  });
  // A command that a task started may have been killed before it closed its file.
  std::erase_if(files, [](const FinishedFile& file) {
    return file.upload && file.upload->part_etags.empty();
  });
  std::ranges::sort(files, {}, &FinishedFile::key);
  if (const auto twin = std::ranges::adjacent_find(files, {}, &FinishedFile::key);
      twin != files.end()) {
    fail("two tasks wrote an output file named {}; put the task's id in such names",
         in_quotes(twin->key.substr(output_prefix_.size())));
  }
  return files;
}

// Uploads are listed before folders. A job makes its folder first, so every job that loses an
// upload here also loses its mark, and cannot go on to commit what it has left.
void WorkFolders::clear_others(std::span<const FinishedFile> kept,
                               const std::set<std::string>& keys) {
  std::vector<Upload> uploads = uploads_at(keys);
  std::set<std::string> kept_ids;
  for (const FinishedFile& file : kept) kept_ids.insert(file.upload ? file.upload->id : "");
  std::erase_if(uploads, [&](const Upload& upload) { return kept_ids.contains(upload.id); });

  std::set<std::string> marks;
  std::vector<Object> unwanted;
  std::set<std::string> kept_keys;
  for (const FinishedFile& file : kept) kept_keys.insert(file.source.key);
  for (Object& object : bucket_.list({.prefix = jobs_prefix_})) {
    const std::size_t job_end = object.key.find('/', jobs_prefix_.size());
    if (job_end == std::string::npos || kept_keys.contains(object.key)) continue;
    if (!object.key.starts_with(own_prefix_)) {
      marks.insert(object.key.substr(0, job_end + 1) + kIntactMark);
    } else if (!AttemptFile::of(object.key)) {
      continue;
    }
    unwanted.push_back(std::move(object));
  }
  bucket_.remove(std::vector(marks.begin(), marks.end()));
  abort_all(uploads);
  discard(unwanted);
}

void WorkFolders::remove_own() { bucket_.remove(keys_of(bucket_.list({.prefix = own_prefix_}))); }

void WorkFolders::abandon_own() {
  const std::vector<Object> own = bucket_.list({.prefix = own_prefix_});
  std::set<std::string> keys;
  for (const Object& object : own) {
    if (const auto file = AttemptFile::of(object.key)) keys.insert(file->final_key);
  }
  discard(own);
  // A crash, or a lost reply, leaves an upload with no record. With no other job there, it is ours.
  const std::vector<Upload> unrecorded = uploads_at(keys);
  if (!unrecorded.empty() &&
      bucket_.list({.prefix = jobs_prefix_, .wants_only_one = true}).empty()) {
    abort_all(unrecorded);
  }
}

/// MinIO lists only the uploads whose key equals the prefix, so if the output's prefix finds none,
/// each key is tried.
std::vector<Upload> WorkFolders::uploads_at(const std::set<std::string>& keys) {
  std::vector<Upload> uploads = bucket_.list_uploads(output_prefix_);
  if (!uploads.empty()) return uploads;
  const std::vector<std::string> prefixes(keys.begin(), keys.end());
  std::mutex mutex;
  parallel_for(prefixes.size(), Bucket::kRequestsAtOnce, [&](std::size_t index) {
    const std::vector<Upload> found = bucket_.list_uploads(prefixes[index]);
    const std::lock_guard lock(mutex);
    uploads.insert(uploads.end(), found.begin(), found.end());
  });
  return uploads;
}

void WorkFolders::abort_all(std::span<const Upload> uploads) {
  parallel_for(uploads.size(), Bucket::kRequestsAtOnce,
               [&](std::size_t index) { bucket_.abort(uploads[index]); });
}

/// Each upload is aborted before its record is removed, so that a kill leaves none unrecorded.
void WorkFolders::discard(std::span<const Object> objects) {
  parallel_for(objects.size(), Bucket::kRequestsAtOnce, [&](std::size_t index) {
    const std::string& key = objects[index].key;
    const auto file = AttemptFile::of(key);
    if (const auto record = file && file->is_record ? bucket_.get(key) : std::nullopt) {
      if (const auto upload = upload_in_record(file->final_key, record->second))
        bucket_.abort(*upload);
    }
    bucket_.remove(key);
  });
}

}  // namespace quern::s3
