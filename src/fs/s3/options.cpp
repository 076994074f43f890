#include "fs/s3/options.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.hpp"
#include "base/system.hpp"
#include "config/keys/s3.hpp"
#include "fs/http.hpp"

namespace quern::s3 {
namespace {

bool is_alphanumeric_or(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](unsigned char byte) {
    return (byte < 128 && std::isalnum(byte) != 0) ||
           others.find(static_cast<char>(byte)) != std::string_view::npos;
  });
}

/// The first that is not empty of a setting and some variables, and its name.
std::pair<std::string, std::string_view> setting_or_variable(
    const Setting<std::string>& setting, const Configuration& conf,
    std::initializer_list<const char*> variables) {
  std::string value(trimmed(setting.get(conf)));
  if (!value.empty()) return {value, setting.name};
  for (const char* name : variables) {
    if (const auto found = environment_value(name)) return {*found, name};
  }
  return {};
}

std::string header_value(const Setting<std::string>& setting, const Configuration& conf) {
  std::string value(trimmed(setting.get(conf)));
  if (!is_alphanumeric_or(value, "-_:/+=.")) fail("{} holds a stray character", setting.name);
  return value;
}

void add_encryption(ObjectHeaders& headers, const Configuration& conf) {
  const std::string algorithm = header_value(keys::kS3Encryption, conf);
  const std::string key = header_value(keys::kS3EncryptionKey, conf);
  const std::string name = "x-amz-server-side-encryption";
  if (is_one_of(lowercase(algorithm), {"sse-kms", "dsse-kms"})) {
    headers.for_new[name] = lowercase(algorithm) == "sse-kms" ? "aws:kms" : "aws:kms:dsse";
    if (!key.empty()) headers.for_new[name + "-aws-kms-key-id"] = key;
  } else if (lowercase(algorithm) == "sse-c") {
    const std::string digest = customer_key_digest(key);
    if (digest.empty())
      fail("for SSE-C, {} must be 32 bytes in base64", keys::kS3EncryptionKey.name);
    headers.for_new = headers.for_content = {{name + "-customer-algorithm", "AES256"},
                                             {name + "-customer-key", key},
                                             {name + "-customer-key-md5", digest}};
  } else if (!is_one_of(lowercase(algorithm), {"", "aes256"})) {
    // The value may be a key that was put in the wrong setting, so it is not shown.
    fail("{} must be AES256, SSE-KMS, DSSE-KMS or SSE-C; Quern has no encryption in the client",
         keys::kS3Encryption.name);
  } else if (!key.empty()) {
    fail("{} is set, but {} is not one that takes a key", keys::kS3EncryptionKey.name,
         keys::kS3Encryption.name);
  } else if (!algorithm.empty()) {
    headers.for_new[name] = "AES256";
  }
}

/// To ignore one of these would send data to another place, or guard it less, than the user asked.
void refuse_unsupported(const Configuration& conf) {
  const std::array<std::pair<const char*, const char*>, 4> ways_out{{
      {"fs.s3a.accesspoint.arn", "name the access point's alias as the bucket"},
      {"fs.s3a.encryption.context", "use a key whose policy needs none"},
      {"fs.s3a.endpoint.fips", "name the FIPS endpoint in fs.s3a.endpoint"},
      {"fs.s3a.proxy.ssl.enabled", "use a proxy that takes plain HTTP"},
  }};
  for (const auto& [name, way_out] : ways_out) {
    if (is_one_of(lowercase(trimmed(conf.get(name, ""))), {"", "false"})) continue;
    fail("Quern does not support {}; give that setting no value, and {}", name, way_out);
  }
}

/// S3 spells Hadoop's `BucketOwnerRead` as `bucket-owner-read`.
std::string with_hyphens(std::string_view name) {
  std::string words;
  for (const char letter : name) {
    if (letter >= 'A' && letter <= 'Z' && !words.empty()) words += '-';
    words += letter;
  }
  return lowercase(words);
}

}  // namespace

Configuration settings_of_bucket(const Path& root, const Configuration& conf) {
  const std::string& bucket = root.authority();
  if (bucket.find_first_of(":@") != std::string::npos) {
    fail("an S3 path names only a bucket; give keys in {} and {}, and a server in {}",
         keys::kS3AccessKey.name, keys::kS3SecretKey.name, keys::kS3Endpoint.name);
  }
  if (bucket.empty() || bucket.starts_with('.') || !is_alphanumeric_or(bucket, "-._")) {
    fail("{} does not name a bucket, as {}://bucket/path does", in_quotes(root.uri()),
         root.scheme());
  }
  Configuration own = conf;
  const std::string prefix = formatted("fs.s3a.bucket.{}.", bucket);
  for (const auto& [name, entry] : conf.entries()) {
    if (name.starts_with(prefix)) own.set("fs.s3a." + name.substr(prefix.size()), conf.get(name));
  }
  refuse_unsupported(own);
  return own;
}

Endpoint::Endpoint(std::string bucket, const Configuration& conf)
    : bucket_(std::move(bucket)), uses_tls_(keys::kS3UsesTls.get(conf)) {
  const auto [url, origin] =
      setting_or_variable(keys::kS3Endpoint, conf, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  if (!url.empty()) read_url(url, origin);
  const bool is_address =
      server_.starts_with('[') ||
      (!url.empty() && server_.find_first_not_of("0123456789.:") == std::string::npos);
  const bool has_no_domain = !url.empty() && server_.find('.') == std::string::npos;
  // A certificate's wildcard stands for one label only.
  const bool fits_host =
      lowercase(bucket_) == bucket_ && is_alphanumeric_or(bucket_, uses_tls_ ? "-" : "-.");
  is_path_style_ =
      is_address || !fits_host ||
      keys::kS3PathStyle.find(conf).value_or(has_no_domain || origin.starts_with("AWS_"));
  // This name reaches only one region's buckets at once, so it stands for the region's own.
  if (server_ == "s3.amazonaws.com") server_.clear();
}

void Endpoint::read_url(std::string_view url, std::string_view origin) {
  if (const std::size_t end = url.find("://"); end != std::string_view::npos) {
    const std::string scheme = lowercase(url.substr(0, end));
    uses_tls_ = scheme == "https";
    url = uses_tls_ || scheme == "http" ? url.substr(end + 3) : "";
  }
  while (url.ends_with('/')) url.remove_suffix(1);
  server_ = lowercase(url.substr(0, url.find('/')));
  base_path_ = url.substr(server_.size());
  if (server_.empty() || !is_alphanumeric_or(server_, "-._:[]") ||
      !is_alphanumeric_or(base_path_, "-._/")) {
    fail("{} must be a host or a URL, such as https://s3.example.com:9000", origin);
  }
  if (server_.ends_with(uses_tls_ ? ":443" : ":80")) server_.erase(server_.rfind(':'));
}

std::string Endpoint::host(const std::string& region) const {
  const std::string server = !server_.empty() ? server_
                                              : formatted("s3.{}.amazonaws.com{}", region,
                                                          region.starts_with("cn-") ? ".cn" : "");
  return is_path_style_ ? server : formatted("{}.{}", bucket_, server);
}

std::string Endpoint::path_of(std::string_view key) const {
  if (!is_path_style_) return formatted("{}/{}", base_path_, url_escaped_path(key));
  return formatted("{}/{}{}{}", base_path_, bucket_, key.empty() ? "" : "/", url_escaped_path(key));
}

std::string first_region(const Configuration& conf) {
  const auto [region, origin] =
      setting_or_variable(keys::kS3Region, conf, {"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (region.empty()) return "us-east-1";
  if (!is_region_name(region)) fail("{} is {}, which is not a region", origin, in_quotes(region));
  return region;
}

bool is_region_name(std::string_view text) {
  constexpr std::size_t kLongestLabel = 63;
  return !text.empty() && text.size() <= kLongestLabel && is_alphanumeric_or(text, "-_");
}

ObjectHeaders::ObjectHeaders(const Configuration& conf) {
  add_encryption(*this, conf);
  if (const std::string acl = header_value(keys::kS3Acl, conf); !acl.empty()) {
    for_new["x-amz-acl"] = with_hyphens(acl);
  }
  for_new_files = for_new;
  for (const char letter : header_value(keys::kS3StorageClass, conf)) {
    for_new_files["x-amz-storage-class"] += static_cast<char>(std::toupper(letter));
  }
}

}  // namespace quern::s3
