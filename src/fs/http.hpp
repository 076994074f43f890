#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <quern/error.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace quern {

/// A server could not be reached, went silent or broke off. The message never holds a URL.
class TransportError : public Error {
 public:
  using Error::Error;
};

struct HttpOptions {
  double connect_seconds = 0;
  double silence_seconds = 0;  ///< How long a request may wait without moving a byte.
  std::string ca_file;         ///< Empty for the system's authorities.
  std::vector<std::string> headers;
  std::string ca_file_option;  ///< The setting or variable that gives `ca_file`, for messages.
  std::string proxy{};         ///< Empty for none, whatever http_proxy says.
};

struct HttpRequest {
  const char* method = "GET";
  std::string url;
  bool negotiate = false;  ///< Answer a challenge with the user's Kerberos ticket.
  bool has_body = false;   ///< One that the caller will `send`.
  std::optional<std::string_view> whole_body{};  ///< Or one that must outlive the exchange.
  std::vector<std::string> headers{};            ///< Besides the client's.
  /// Once another thread has set it, waiting throws Interrupted.
  const std::atomic<bool>* is_cancelled = nullptr;
};

class HttpConnection;

/// Keeps connections open between requests. Thread-safe.
class HttpClient {
 public:
  explicit HttpClient(HttpOptions options);
  ~HttpClient();

 private:
  friend class HttpExchange;

  HttpOptions options_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<HttpConnection>> idle_;
};

/// One request and its reply, both streamed on the caller's thread. Redirects are not followed.
class HttpExchange {
 public:
  /// With a body, returns once the server is connected.
  HttpExchange(HttpClient& client, const HttpRequest& request);
  ~HttpExchange();

  /// Sends more of the body. Returns false if the server has replied without waiting for it.
  [[nodiscard]] bool send(std::string_view bytes);

  /// Ends the body, and waits for the reply's status code.
  int status();
  /// The reply's Content-Type, or nothing. Known once its status is.
  [[nodiscard]] std::string content_type() const;
  /// The reply's headers, by their names in lower case. Known once its status is.
  [[nodiscard]] const std::map<std::string, std::string, std::less<>>& headers() const;
  /// Where a redirect leads. Known once the whole reply has been read.
  [[nodiscard]] std::string location() const;

  /// Some of the reply's body, or nothing at its end.
  std::size_t receive(std::span<char> into);
  std::string receive_all();

 private:
  HttpClient& client_;
  std::unique_ptr<HttpConnection> connection_;
};

/// With everything but letters, digits and `-._~` %-escaped.
std::string url_escaped(std::string_view text);
/// The same, except that slashes stay.
std::string url_escaped_path(std::string_view path);

/// The `host:port` of a URL.
std::string url_authority(std::string_view url);

}  // namespace quern
