#include "fs/s3/client.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/system.hpp"
#include "config/keys/s3.hpp"

namespace quern::s3 {
namespace {

double timeout_seconds(const Configuration& conf) {
  const std::string text = lowercase(trimmed(keys::kS3Timeout.get(conf)));
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::map<std::string, double> units{
      {"", 0.001}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const auto number = parse_number<std::uint32_t>(text.substr(0, digits));
  const auto unit = units.find(text.substr(digits));
  if (!number || *number == 0 || unit == units.end()) {
    fail("{} is {}, which is not a time such as 90s", keys::kS3Timeout.name, in_quotes(text));
  }
  return *number * unit->second;
}

HttpOptions http_options_of(const Configuration& conf) {
  constexpr double kLongestConnectSeconds = 15;
  constexpr int kLastPort = 65535;
  const std::string proxy(trimmed(keys::kS3ProxyHost.get(conf)));
  return {.connect_seconds = std::min(timeout_seconds(conf), kLongestConnectSeconds),
          .silence_seconds = timeout_seconds(conf),
          .ca_file = environment_value("AWS_CA_BUNDLE").value_or(""),
          .headers = {},
          .ca_file_option = "AWS_CA_BUNDLE",
          .proxy = proxy.empty() ? ""
                                 : formatted("{}:{}", proxy,
                                             keys::kS3ProxyPort.get_within(conf, 1, kLastPort))};
}

/// A server may quote the request that it refuses.
std::string without_secrets(std::string text, const Credentials& credentials, const Headers& sent) {
  const auto key = sent.find("x-amz-server-side-encryption-customer-key");
  for (const std::string& secret : {credentials.session_token, credentials.secret_key,
                                    credentials.access_key, key == sent.end() ? "" : key->second}) {
    if (secret.empty()) continue;
    for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += 3) {
      text.replace(at, secret.size(), "...");
    }
  }
  constexpr std::size_t kLongestMessage = 300;
  return printable(text.substr(0, kLongestMessage));
}

/// S3 sends its status before a long operation has ended, and so may report a failure under 200.
int status_of_late_error(std::string_view code) {
  if (code == "PreconditionFailed") return 412;
  if (code == "AccessDenied") return 403;
  if (code.starts_with("NoSuch")) return 404;
  return code.starts_with("Invalid") || code.starts_with("EntityToo") ? 400 : 500;
}

void read_body(HttpExchange& exchange, const Request& request, Reply& reply) {
  if (reply.succeeded() && !request.into.empty()) {
    std::size_t count = 1;
    for (; count > 0 && reply.received < request.into.size(); reply.received += count) {
      count = exchange.receive(request.into.subspan(reply.received));
    }
    // Only a reply that has been read to its end leaves its connection fit for the next.
    if (char beyond = 0; count > 0) reply.received += exchange.receive({&beyond, 1});
    return;
  }
  reply.body = exchange.receive_all();
  const bool is_object =
      reply.succeeded() && request.root.empty() && request.method == std::string_view("GET");
  if (!is_object && !reply.body.empty()) reply.document = parse_document(reply.body);
  if (reply.document.name == "Error") {
    reply.code = reply.document.text_of("Code");
    reply.message = reply.document.text_of("Message");
    if (reply.succeeded()) reply.status = status_of_late_error(reply.code);
  } else if (reply.succeeded() && !request.root.empty() && reply.document.name != request.root) {
    throw TransportError("the reply is not one of S3's, or was cut short");
  }
}

bool is_throttled(const Reply& reply) {
  return reply.status == 503 || reply.status == 429 || reply.code == "SlowDown";
}

/// The reply to a HEAD has no body, so there a bare 400 is all that shows it.
bool may_mean_expired_keys(const Reply& reply) {
  return is_one_of(reply.code, {"ExpiredToken", "TokenRefreshRequired"}) ||
         (reply.status == 400 && reply.code.empty());
}

/// A status of zero stands for a connection that failed.
bool is_transient(const Reply& reply) {
  return reply.status == 0 || reply.status == 408 || (reply.status >= 500 && reply.status != 501) ||
         is_one_of(reply.code, {"RequestTimeout", "IncompleteBody", "XAmzContentSHA256Mismatch",
                                "OperationAborted", "ConditionalRequestConflict"});
}

/// Waits a random time, so that requests which failed together do not return together.
void back_off(int earlier_waits, const Request& request) {
  constexpr double kFirstSeconds = 0.2;
  constexpr double kLongestSeconds = 10;
  const double longest = std::min(std::ldexp(kFirstSeconds, earlier_waits), kLongestSeconds);
  std::random_device random;
  const double end =
      steady_seconds() + std::uniform_real_distribution(longest / 4, longest)(random);
  do {
    throw_if_interrupted();
    if (request.is_cancelled != nullptr && *request.is_cancelled) throw Interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  } while (steady_seconds() < end);
}

}  // namespace

std::string Reply::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Client::Client(Path root, const Configuration& conf)
    : root_(std::move(root)),
      endpoint_(root_.authority(), conf),
      credentials_(conf),
      http_(http_options_of(conf)),
      requester_pays_(keys::kS3RequesterPays.get(conf)),
      most_retries_(keys::kS3Retries.get_within(conf, 0)),
      most_throttled_retries_(keys::kS3ThrottleRetries.get_within(conf, 0)),
      region_(first_region(conf)) {}

Reply Client::send(const Request& request) {
  // A server that has never answered is more likely misspelt than busy.
  constexpr int kMostRetriesOfSilence = 2;
  constexpr int kMostCorrections = 3;
  int failures = 0;
  int throttles = 0;
  for (int corrections = 0;;) {
    const Credentials credentials = credentials_.current();
    const std::string tried = region();
    Reply reply = send_once(request, credentials, tried);
    reply.was_repeated = failures + throttles > 0;
    if (reply.succeeded()) return reply;
    if (corrections < kMostCorrections &&
        (adopt_region(reply, tried) ||
         (may_mean_expired_keys(reply) && credentials_.renew(credentials)))) {
      ++corrections;
    } else if (is_throttled(reply)) {
      if (throttles >= most_throttled_retries_) throw_failure(request, reply);
      back_off(throttles++, request);
    } else if (is_transient(reply)) {
      if (failures >= most_retries_ || (!has_answered_ && failures >= kMostRetriesOfSilence))
        throw_failure(request, reply);
      back_off(failures++, request);
    } else if (std::ranges::count(request.tolerated, reply.status) != 0 &&
               reply.code != "NoSuchBucket") {
      return reply;
    } else {
      throw_failure(request, reply);
    }
  }
}

Reply Client::send_once(const Request& request, const Credentials& credentials,
                        const std::string& region) {
  WireRequest wire{request.method, endpoint_.path_of(request.key), "", request.headers};
  for (const auto& [name, value] : request.query) {
    wire.query += formatted("{}{}={}", wire.query.empty() ? "" : "&", name, url_escaped(value));
  }
  const std::string host = wire.headers["host"] = endpoint_.host(region);
  const bool has_body = is_one_of(request.method, {"PUT", "POST"});
  wire.headers["content-type"] = "application/octet-stream";
  if (requester_pays_) wire.headers["x-amz-request-payer"] = "requester";
  if (!credentials.access_key.empty()) {
    // TLS guards a body already, so hashing it would only cost time.
    wire.headers["x-amz-content-sha256"] =
        endpoint_.uses_tls() && has_body ? "UNSIGNED-PAYLOAD" : sha256_hex(request.body);
    sign(wire, credentials, region);
  }
  wire.headers.erase("content-type");  // The HTTP client sends that very line.
  HttpRequest http{.method = request.method,
                   .url = formatted("{}://{}{}{}{}", endpoint_.uses_tls() ? "https" : "http", host,
                                    wire.path, wire.query.empty() ? "" : "?", wire.query),
                   .is_cancelled = request.is_cancelled};
  for (const auto& [name, value] : wire.headers)
    http.headers.push_back(formatted("{}: {}", name, value));
  if (has_body) http.whole_body = request.body;
  try {
    HttpExchange exchange(http_, http);
    Reply reply{.status = exchange.status(), .headers = exchange.headers()};
    read_body(exchange, request, reply);
    has_answered_ = true;
    if (reply.succeeded()) return reply;
    reply.code = without_secrets(reply.code, credentials, request.headers);
    reply.message = without_secrets(reply.message, credentials, request.headers);
    return reply;
  } catch (const TransportError& error) {
    return {.message = error.what()};
  }
}

bool Client::adopt_region(const Reply& reply, const std::string& tried) {
  if (reply.status / 100 != 3 && reply.status != 400) return false;
  std::string named = reply.header("x-amz-bucket-region");
  if (named.empty() && reply.code == "AuthorizationHeaderMalformed") {
    named = reply.document.text_of("Region");
  }
  if (named == tried || !is_region_name(named)) return false;
  const std::lock_guard lock(mutex_);
  region_ = named;
  return true;
}

std::string Client::region() const {
  const std::lock_guard lock(mutex_);
  return region_;
}

std::string Client::shown(std::string_view key) const {
  return formatted("'{}{}'", root_.uri(), printable(key));
}

void Client::throw_failure(const Request& request, const Reply& reply) const {
  const std::string failed = formatted(
      "{} {}", request.what, shown(request.subject.empty() ? request.key : request.subject));
  if (reply.status == 0) {
    fail("{}: {}{}", failed, reply.message,
         has_answered_ ? ""
                       : formatted("; are {} and {} right?", keys::kS3Endpoint.name,
                                   keys::kS3PathStyle.name));
  }
  if (reply.code == "NoSuchBucket") fail("{}: the bucket does not exist", failed);
  if (reply.code == "NoSuchUpload") {
    fail("{}: its upload has been aborted, as by another job that has made the same output",
         failed);
  }
  if (reply.status == 404) throw SystemError(ENOENT, failed);
  const std::string cause = reply.code.empty() ? formatted("HTTP status {}", reply.status)
                                               : formatted("{}: {}", reply.code, reply.message);
  if (reply.status == 403 || reply.status == 401 || may_mean_expired_keys(reply)) {
    const Credentials used = credentials_.current();
    throw SystemError(
        EACCES, formatted("{} ({}; the request was {} {})", failed, cause,
                          used.access_key.empty() ? "not signed, since" : "signed with keys from",
                          used.origin));
  }
  const bool is_conditional =
      request.headers.contains("if-none-match") || request.headers.contains("if-match");
  fail("{}: {}{}", failed, cause,
       reply.status / 100 == 3
           ? formatted("; set {} for the bucket's region", keys::kS3Endpoint.name)
       : reply.status == 501 && is_conditional
           ? formatted("; see {}", keys::kS3ConditionalWrites.name)
       : is_throttled(reply) ? formatted("; lower {}", keys::kS3Connections.name)
                             : "");
}

}  // namespace quern::s3
