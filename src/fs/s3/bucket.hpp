#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fs/s3/client.hpp"

namespace quern::s3 {

struct Object {
  std::string key;
  std::uint64_t size = 0;
  std::int64_t modified_ms = 0;
  std::string etag;  ///< Without its quotes.

  friend bool operator==(const Object&, const Object&) = default;
};

struct ListQuery {
  std::string prefix;
  /// Keys that go on past a further slash are then given once, up to and with that slash.
  bool by_folder = false;
  bool wants_only_one = false;
  bool heeds_signals = false;  ///< False for a listing that cleans up after a signal.
};

/// A multipart upload, which makes an object only when it is completed.
struct Upload {
  std::string key;
  std::string id;
  std::string token{};  ///< The object will carry it, which shows whether a lost request worked.
  std::vector<std::string> part_etags{};
};

/// What must hold of an object for a write to replace it.
struct Condition {
  bool is_absent = false;
  std::string has_etag{};
};

enum class Content { kUsersFile, kBookkeeping };

/// S3's operations on one bucket. Thread-safe.
class Bucket {
 public:
  /// How many requests that move no data are made at once.
  static constexpr int kRequestsAtOnce = 32;

  Bucket(const Path& root, const Configuration& conf);

  [[nodiscard]] Path path_of(std::string_view key) const { return client_.root() / key; }
  [[nodiscard]] std::string shown(std::string_view key) const { return client_.shown(key); }

  std::optional<Object> head(const std::string& key);
  std::vector<Object> list(const ListQuery& query);

  /// The whole of a small object, unless there is none.
  std::optional<std::pair<Object, std::string>> get(const std::string& key);
  /// Fills `into` from `offset`, as far as the object goes, and describes the object, if any. Of
  /// one that ends before `offset` it knows only that, and gives `offset` as its size.
  std::optional<Object> get_range(const std::string& key, std::uint64_t offset,
                                  std::span<char> into, const std::atomic<bool>& is_cancelled);

  /// Returns the new ETag, or none if the condition does not hold.
  std::optional<std::string> put(const std::string& key, std::string_view bytes, Content content,
                                 const Condition& condition = {});
  /// The server copies, and only objects of up to this size.
  static constexpr std::uint64_t kLargestCopy = 5'000'000'000;
  void copy(const Object& from, const std::string& to);
  /// Keys that have no object are fine.
  void remove(std::span<const std::string> keys);
  void remove(const std::string& key) { remove({&key, 1}); }

  Upload begin_upload(const std::string& key);
  /// Parts count from 1. Returns the part's ETag.
  std::string upload_part(const Upload& upload, std::size_t number, std::string_view bytes,
                          const std::atomic<bool>& is_cancelled);
  /// Returns false if the condition does not hold.
  bool complete(const Upload& upload, const Condition& condition = {});
  /// One that has ended already is fine.
  void abort(const Upload& upload);
  /// Those that are unfinished; none if the user may not list them.
  std::vector<Upload> list_uploads(const std::string& prefix);

 private:
  void add_condition(Request& request, const Condition& condition) const;
  /// The ETag of the object, if it carries the token.
  std::optional<std::string> etag_if_marked(const std::string& key, const std::string& token);

  Client client_;
  ObjectHeaders headers_;
  bool has_conditions_;
};

/// The key of a path, which has no leading slash. Throws for a name that S3 cannot hold.
std::string key_of(const Path& path);

}  // namespace quern::s3
