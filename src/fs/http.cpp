#include "fs/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <optional>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/shared_library.hpp"
#include "base/system.hpp"

namespace quern {
namespace {

struct Curl {
  SharedLibrary library{{"libcurl.so.4", "libcurl-gnutls.so.4"}, "libcurl4"};
  QUERN_IMPORT(library, curl_global_init);
  QUERN_IMPORT(library, curl_free);
  QUERN_IMPORT(library, curl_easy_init);
  QUERN_IMPORT(library, curl_easy_cleanup);
  QUERN_IMPORT(library, curl_easy_reset);
  QUERN_IMPORT(library, curl_easy_setopt);
  QUERN_IMPORT(library, curl_easy_getinfo);
  QUERN_IMPORT(library, curl_easy_pause);
  QUERN_IMPORT(library, curl_easy_escape);
  QUERN_IMPORT(library, curl_easy_strerror);
  QUERN_IMPORT(library, curl_multi_init);
  QUERN_IMPORT(library, curl_multi_cleanup);
  QUERN_IMPORT(library, curl_multi_add_handle);
  QUERN_IMPORT(library, curl_multi_remove_handle);
  QUERN_IMPORT(library, curl_multi_perform);
  QUERN_IMPORT(library, curl_multi_wait);
  QUERN_IMPORT(library, curl_multi_info_read);
  QUERN_IMPORT(library, curl_slist_append);
  QUERN_IMPORT(library, curl_slist_free_all);
  CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
};

const Curl& curl() {
  static const Curl loaded;
  if (loaded.started != CURLE_OK) fail("libcurl: {}", loaded.curl_easy_strerror(loaded.started));
  return loaded;
}

/// Large enough that a system call per buffer costs little beside the copy.
constexpr long kTransferBuffer = 256 << 10;
/// How long a request may go on after a signal. Those that clean up must still get their answers.
constexpr double kSecondsAfterSignal = 1.5;
/// Of a reply that is held whole. The longest are listings, at some 300 bytes a file.
constexpr std::size_t kLongestReply = 1 << 30;

}  // namespace

/// libcurl's handles, which keep connections and cookies, and the state of the request on them.
/// libcurl pushes and pulls through callbacks; this turns that round by running it a step at a
/// time.
class HttpConnection {
 public:
  explicit HttpConnection(const HttpOptions& options) : options_(options) {
    if (easy_ == nullptr || multi_ == nullptr) throw std::bad_alloc();
  }
  HttpConnection(const HttpConnection&) = delete;
  HttpConnection& operator=(const HttpConnection&) = delete;
  ~HttpConnection() {
    end();
    api_.curl_easy_cleanup(easy_);
    api_.curl_multi_cleanup(multi_);
    api_.curl_slist_free_all(headers_);
  }

  void begin(const HttpRequest& request) {
    now_ = {.server = url_authority(request.url),
            .body_is_open = request.has_body,
            .unsent = request.whole_body.value_or(""),
            .is_cancelled = request.is_cancelled};
    api_.curl_easy_reset(easy_);
    api_.curl_slist_free_all(std::exchange(headers_, nullptr));
    for (const auto* headers : {&options_.headers, &request.headers}) {
      for (const std::string& header : *headers) {
        headers_ = api_.curl_slist_append(headers_, header.c_str());
      }
    }
    configure(request);
    api_.curl_multi_add_handle(multi_, easy_);
    if (request.has_body) run_until([&] { return now_.awaits_body; });
  }

  void end() { api_.curl_multi_remove_handle(multi_, easy_); }

  bool send(std::string_view bytes) {
    now_.unsent = bytes;
    resume_body();
    run_until([&] { return now_.unsent.empty(); });
    now_.unsent = {};
    return !now_.result;
  }

  int status() {
    if (std::exchange(now_.body_is_open, false)) resume_body();
    run_until([&] { return !now_.unread.empty(); });
    return static_cast<int>(info<long>(CURLINFO_RESPONSE_CODE));
  }

  std::size_t receive(std::span<char> into) {
    if (now_.unread.empty()) {
      now_.room = into;
      run_until([&] { return now_.room.size() < into.size(); });
      return into.size() - std::exchange(now_.room, {}).size();
    }
    const std::size_t count = now_.unread.copy(into.data(), into.size(), now_.unread_start);
    now_.unread_start += count;
    if (now_.unread_start == now_.unread.size()) {
      now_.unread.clear();
      now_.unread_start = 0;
    }
    return count;
  }

  [[nodiscard]] const auto& headers() const { return now_.headers; }

  template <class T>
  [[nodiscard]] T info(CURLINFO what) const {
    T value{};
    api_.curl_easy_getinfo(easy_, what, &value);
    return value;
  }

 private:
  struct Transfer {
    std::string server;
    bool body_is_open = false;
    bool awaits_body = false;
    std::string_view unsent{};
    const std::atomic<bool>* is_cancelled = nullptr;
    std::map<std::string, std::string, std::less<>> headers{};
    std::span<char> room{};  ///< Where the caller wants the reply.
    std::string unread{};    ///< What arrived beyond that.
    std::size_t unread_start = 0;
    std::uint64_t moved = 0;
    int idle_waits = 0;
    std::optional<double> signal_seen_at{};
    std::optional<CURLcode> result{};
    std::array<char, CURL_ERROR_SIZE> error{};
  };

  template <class T>
  void set(CURLoption option, T value) {
    api_.curl_easy_setopt(easy_, option, value);
  }

  void configure(const HttpRequest& request) {
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_CUSTOMREQUEST, request.method);
    set(CURLOPT_HTTPHEADER, headers_);
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_NOBODY, request.method == std::string_view("HEAD") ? 1L : 0L);
    set(CURLOPT_PROXY, options_.proxy.c_str());  // Hadoop's clients ignore http_proxy too.
    set(CURLOPT_NOPROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options_.connect_seconds * 1000));
    set(CURLOPT_ERRORBUFFER, now_.error.data());
    set(CURLOPT_BUFFERSIZE, kTransferBuffer);
    set(CURLOPT_WRITEFUNCTION, &on_reply);
    set(CURLOPT_WRITEDATA, &now_);
    set(CURLOPT_HEADERFUNCTION, &on_header);
    set(CURLOPT_HEADERDATA, &now_);
    if (!options_.ca_file.empty()) set(CURLOPT_CAINFO, options_.ca_file.c_str());
    if (request.negotiate) {
      set(CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
      set(CURLOPT_USERPWD, ":");
      // Hadoop's cookie spares later requests the challenge. This comment line turns cookies on;
      // the usual way, an empty COOKIEFILE, leaks at each reset in libcurl 7.88.
      set(CURLOPT_COOKIELIST, "#");
    }
    if (request.whole_body) {
      set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request.whole_body->size()));
    }
    if (request.has_body || request.whole_body) {
      set(CURLOPT_UPLOAD, 1L);
      set(CURLOPT_UPLOAD_BUFFERSIZE, kTransferBuffer);
      set(CURLOPT_READFUNCTION, &on_body);
      set(CURLOPT_READDATA, &now_);
    }
  }

  static std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t size, void* state) {
    constexpr std::size_t kMostHeaders = 1000;
    auto& headers = static_cast<Transfer*>(state)->headers;
    const std::string_view line(bytes, size);
    if (line.starts_with("HTTP/")) {
      headers.clear();  // They were a proxy's, or a challenge's.
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      headers[lowercase(line.substr(0, colon))] = trimmed(line.substr(colon + 1));
    }
    return headers.size() > kMostHeaders ? 0 : size;
  }

  static std::size_t on_reply(char* bytes, std::size_t /*one*/, std::size_t size, void* state) {
    Transfer& now = *static_cast<Transfer*>(state);
    const std::size_t direct = std::min(size, now.room.size());
    std::copy_n(bytes, direct, now.room.data());
    now.room = now.room.subspan(direct);
    now.unread.append(bytes + direct, size - direct);
    now.moved += size;
    return size;
  }

  static std::size_t on_body(char* into, std::size_t /*one*/, std::size_t size, void* state) {
    Transfer& now = *static_cast<Transfer*>(state);
    now.awaits_body = now.unsent.empty() && now.body_is_open;
    if (now.awaits_body) return CURL_READFUNC_PAUSE;
    const std::size_t count = now.unsent.copy(into, size);
    now.unsent.remove_prefix(count);
    now.moved += count;
    return count;
  }

  void resume_body() {
    if (std::exchange(now_.awaits_body, false)) api_.curl_easy_pause(easy_, CURLPAUSE_CONT);
  }

  /// While a name is being resolved there is nothing to wait on, and libcurl returns at once.
  void wait_for_server() {
    constexpr int kLongestWaitMs = 100;
    int ready = 0;
    api_.curl_multi_wait(multi_, nullptr, 0, kLongestWaitMs, &ready);
    now_.idle_waits = ready == 0 ? now_.idle_waits + 1 : 0;
    if (now_.idle_waits > 2) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  void heed_signal() {
    if (now_.is_cancelled != nullptr && *now_.is_cancelled) throw Interrupted();
    if (interrupt_signal() == 0) return;
    if (!now_.signal_seen_at) now_.signal_seen_at = steady_seconds();
    if (steady_seconds() - *now_.signal_seen_at > kSecondsAfterSignal) throw_if_interrupted();
  }

  /// Also returns when the reply is complete.
  template <class Condition>
  void run_until(const Condition& is_met) {
    double last_moved = steady_seconds();
    while (!is_met() && !now_.result) {
      heed_signal();
      const std::uint64_t before = now_.moved;
      int count = 0;
      api_.curl_multi_perform(multi_, &count);
      if (const CURLMsg* done = api_.curl_multi_info_read(multi_, &count)) {
        now_.result = done->data.result;
      }
      if (is_met() || now_.result) break;
      if (now_.moved != before) last_moved = steady_seconds();
      if (steady_seconds() - last_moved > options_.silence_seconds) {
        throw TransportError(formatted("{} was silent for {}", now_.server,
                                       human_duration(options_.silence_seconds)));
      }
      wait_for_server();
    }
    if (!is_met() && now_.result != CURLE_OK) throw_failure();
  }

  [[noreturn]] void throw_failure() const {
    const CURLcode code = *now_.result;
    const bool has_detail = now_.error[0] != '\0' && code != CURLE_COULDNT_CONNECT;
    const char* cause = has_detail ? now_.error.data() : api_.curl_easy_strerror(code);
    constexpr int kOldPeerFailure = 51;  // Before libcurl 7.62, for a name that does not match.
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
        static_cast<int>(code) == kOldPeerFailure) {
      fail("{} is not trusted ({}); give its authority's certificate in {}", now_.server, cause,
           options_.ca_file_option);
    }
    throw TransportError(formatted("{}: {}", now_.server, cause));
  }

  const Curl& api_ = curl();
  const HttpOptions& options_;
  CURL* easy_ = api_.curl_easy_init();
  CURLM* multi_ = api_.curl_multi_init();
  curl_slist* headers_ = nullptr;
  Transfer now_;
};

HttpClient::HttpClient(HttpOptions options) : options_(std::move(options)) {
  // libcurl would otherwise wait for "100 Continue" before a body, and send no Content-Type.
  options_.headers.insert(options_.headers.end(),
                          {"Expect:", "Content-Type: application/octet-stream"});
}

HttpClient::~HttpClient() = default;

HttpExchange::HttpExchange(HttpClient& client, const HttpRequest& request) : client_(client) {
  if (const std::lock_guard lock(client.mutex_); !client.idle_.empty()) {
    connection_ = std::move(client.idle_.back());
    client.idle_.pop_back();
  }
  if (!connection_) connection_ = std::make_unique<HttpConnection>(client.options_);
  connection_->begin(request);
}

HttpExchange::~HttpExchange() {
  connection_->end();
  const std::lock_guard lock(client_.mutex_);
  client_.idle_.push_back(std::move(connection_));
}

bool HttpExchange::send(std::string_view bytes) { return connection_->send(bytes); }

int HttpExchange::status() { return connection_->status(); }

std::string HttpExchange::content_type() const {
  const char* type = connection_->info<const char*>(CURLINFO_CONTENT_TYPE);
  return type != nullptr ? type : "";
}

const std::map<std::string, std::string, std::less<>>& HttpExchange::headers() const {
  return connection_->headers();
}

std::string HttpExchange::location() const {
  const char* url = connection_->info<const char*>(CURLINFO_REDIRECT_URL);
  return url != nullptr ? url : "";
}

std::size_t HttpExchange::receive(std::span<char> into) { return connection_->receive(into); }

std::string HttpExchange::receive_all() {
  std::string body;
  std::array<char, 16 << 10> piece;
  while (const std::size_t count = receive(piece)) {
    if (body.size() + count > kLongestReply) {
      throw TransportError("a reply is longer than " + human_bytes(kLongestReply));
    }
    body.append(piece.data(), count);
  }
  return body;
}

std::string url_escaped(std::string_view text) {
  if (text.empty()) return {};
  const std::unique_ptr<char, void (*)(void*)> escaped(
      curl().curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())),
      curl().curl_free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

std::string url_escaped_path(std::string_view path) {
  std::vector<std::string> names = split(path, '/');
  for (std::string& name : names) name = url_escaped(name);
  return joined(names, "/");
}

std::string url_authority(std::string_view url) {
  url.remove_prefix(url.find("//") + 2);
  return std::string(url.substr(0, url.find_first_of("/?")));
}

}  // namespace quern
