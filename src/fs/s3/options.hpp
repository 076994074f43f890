#pragma once

#include <quern/configuration.hpp>
#include <string>

#include "fs/path.hpp"
#include "fs/s3/signing.hpp"

/// What the settings and the environment say of one bucket.
namespace quern::s3 {

/// With each `fs.s3a.bucket.NAME.X` in place of `fs.s3a.X`. Throws unless `root` names a bucket,
/// and for a setting that Quern can neither honour nor ignore.
Configuration settings_of_bucket(const Path& root, const Configuration& conf);

/// Where a bucket's requests go.
class Endpoint {
 public:
  Endpoint(std::string bucket, const Configuration& conf);

  [[nodiscard]] bool uses_tls() const { return uses_tls_; }
  /// With any port. Only Amazon's own depends on the region.
  [[nodiscard]] std::string host(const std::string& region) const;
  /// The escaped path of an object, or of the bucket if `key` is empty.
  [[nodiscard]] std::string path_of(std::string_view key) const;

 private:
  void read_url(std::string_view url, std::string_view origin);

  std::string bucket_;
  bool uses_tls_;
  std::string server_;  ///< Empty for Amazon's.
  std::string base_path_;
  bool is_path_style_ = false;
};

std::string first_region(const Configuration& conf);
bool is_region_name(std::string_view text);

/// The headers by which the server encrypts and stores objects as the settings say.
struct ObjectHeaders {
  explicit ObjectHeaders(const Configuration& conf);

  Headers for_content;    ///< For any request that reads or writes an object's bytes.
  Headers for_new;        ///< For one that makes an object. It includes the former.
  Headers for_new_files;  ///< The same, with a storage class that Quern's own objects do not get.
};

}  // namespace quern::s3
