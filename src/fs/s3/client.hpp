#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "fs/http.hpp"
#include "fs/s3/options.hpp"
#include "fs/s3/replies.hpp"

namespace quern::s3 {

struct Request {
  const char* method = "GET";
  std::string key;        ///< Empty for the bucket itself.
  std::string_view what;  ///< How an error begins, such as "cannot read".
  std::string subject{};  ///< The key that an error names, if not `key`.
  std::map<std::string, std::string> query{};
  Headers headers{};
  std::string_view body{};
  std::string_view root{};       ///< The document that a success must hold, if any.
  std::vector<int> tolerated{};  ///< Statuses of failure that are returned, and not thrown.
  std::span<char> into{};        ///< Where a success's body goes, if not into the reply.
  const std::atomic<bool>* is_cancelled = nullptr;
};

struct Reply {
  int status = 0;
  Headers headers;
  std::string body;
  std::size_t received = 0;  ///< Into the request's span.
  Element document;
  std::string code;  ///< S3's name for the error.
  std::string message;
  bool was_repeated = false;  ///< An earlier try, whose answer was lost, may have taken effect.

  [[nodiscard]] bool succeeded() const { return status / 100 == 2; }
  [[nodiscard]] std::string header(std::string_view name) const;
};

/// Sends one bucket's requests: signs them, finds the region, and repeats those that fail for a
/// transient reason. It follows no redirect. Thread-safe.
class Client {
 public:
  Client(Path root, const Configuration& conf);

  Reply send(const Request& request);

  /// Throws "<what> '<uri>': <cause>", as a SystemError where an errno value fits.
  [[noreturn]] void throw_failure(const Request& request, const Reply& reply) const;

  [[nodiscard]] const Path& root() const { return root_; }
  /// Quoted, for a message.
  [[nodiscard]] std::string shown(std::string_view key) const;

 private:
  Reply send_once(const Request& request, const Credentials& credentials,
                  const std::string& region);
  bool adopt_region(const Reply& reply, const std::string& tried);
  [[nodiscard]] std::string region() const;

  Path root_;
  Endpoint endpoint_;
  CredentialSource credentials_;
  HttpClient http_;
  bool requester_pays_;
  int most_retries_;
  int most_throttled_retries_;
  std::atomic<bool> has_answered_ = false;
  mutable std::mutex mutex_;
  std::string region_;
};

}  // namespace quern::s3
