#pragma once

#include "config/setting.hpp"

/// Settings of S3, with the names that Hadoop's S3A connector gives them.
namespace quern::keys {

QUERN_SETTING<std::string> kS3Endpoint(
    {.name = "fs.s3a.endpoint",
     .help =
         "The S3 server's host or URL. By default `AWS_ENDPOINT_URL_S3`, `AWS_ENDPOINT_URL`, or "
         "else Amazon's."});
QUERN_SETTING<std::string> kS3Region(
    {.name = "fs.s3a.endpoint.region",
     .help = "The region to try first. By default `AWS_REGION`, `AWS_DEFAULT_REGION`, or else "
             "`us-east-1`."});
QUERN_SETTING<bool> kS3PathStyle(
    {.name = "fs.s3a.path.style.access",
     .help = "Whether a URL has the bucket in its path, and not in its host. By default it has for "
             "an endpoint that comes from the environment or has no domain."});
QUERN_SETTING<bool> kS3UsesTls({.name = "fs.s3a.connection.ssl.enabled",
                                .fallback = "true",
                                .help = "Whether an endpoint with no scheme is HTTPS."});
QUERN_SETTING<std::string> kS3ProxyHost({.name = "fs.s3a.proxy.host",
                                         .help = "An HTTP proxy through which to reach S3."});
QUERN_SETTING<int> kS3ProxyPort({.name = "fs.s3a.proxy.port",
                                 .fallback = "80",
                                 .help = "That proxy's port."});

QUERN_SETTING<std::string> kS3AccessKey({.name = "fs.s3a.access.key",
                                         .help = "The access key's id."});
QUERN_SETTING<std::string> kS3SecretKey({.name = "fs.s3a.secret.key", .help = "The secret key."});
QUERN_SETTING<std::string> kS3SessionToken({.name = "fs.s3a.session.token",
                                            .help = "The token of temporary keys."});
QUERN_SETTING<StringList> kS3Providers(
    {.name = "fs.s3a.aws.credentials.provider",
     .help = "If this starts with Hadoop's anonymous provider, requests to S3 are not signed."});
QUERN_SETTING<bool> kS3RequesterPays(
    {.name = "fs.s3a.requester.pays.enabled",
     .fallback = "false",
     .help = "Whether you agree to pay for requests to a bucket that demands it."});

QUERN_SETTING<std::string> kS3Encryption(
    {.name = "fs.s3a.encryption.algorithm",
     .old_names = "fs.s3a.server-side-encryption-algorithm",
     .help = "How the server encrypts new objects: `AES256`, `SSE-KMS`, `DSSE-KMS` or `SSE-C`."});
QUERN_SETTING<std::string> kS3EncryptionKey(
    {.name = "fs.s3a.encryption.key",
     .old_names = "fs.s3a.server-side-encryption.key",
     .help = "The id of a key in KMS, or for `SSE-C` the key itself in base64."});
QUERN_SETTING<std::string> kS3Acl(
    {.name = "fs.s3a.acl.default",
     .help = "The canned ACL of new objects, such as `BucketOwnerFullControl`."});
QUERN_SETTING<std::string> kS3StorageClass(
    {.name = "fs.s3a.create.storage.class",
     .help = "The storage class of new files, such as `intelligent_tiering`."});
QUERN_SETTING<bool> kS3ConditionalWrites(
    {.name = "fs.s3a.create.conditional.enabled",
     .fallback = "true",
     .help = "Turn this off for a server that refuses conditional writes. Two jobs with one output "
             "must then not run at once."});

QUERN_SETTING<ByteSize> kS3BlockSize({.name = "fs.s3a.block.size",
                                      .fallback = "32M",
                                      .help = "The block size that objects report."});
QUERN_SETTING<int> kS3Connections({.name = "fs.s3a.connection.maximum",
                                   .fallback = "256",
                                   .help = "How many transfers with a bucket run at once."});
QUERN_SETTING<std::string> kS3Timeout(
    {.name = "fs.s3a.connection.timeout",
     .fallback = "60s",
     .help = "How long an S3 server may be silent: milliseconds, or a number with `s` or `m`."});
QUERN_SETTING<int> kS3Retries({.name = "fs.s3a.retry.limit",
                               .fallback = "7",
                               .help = "How often a request that fails is repeated."});
QUERN_SETTING<int> kS3ThrottleRetries({.name = "fs.s3a.retry.throttle.limit",
                                       .fallback = "20",
                                       .help = "The same for one that is throttled."});

/// Whether the setting holds a key or a token, for all buckets or for one.
inline bool is_s3_secret(std::string_view name) {
  return name.starts_with("fs.s3") &&
         (name.ends_with("key") || name.ends_with("Key") || name.ends_with("KeyId") ||
          name.ends_with(".token") || name.ends_with(".password"));
}

}  // namespace quern::keys
