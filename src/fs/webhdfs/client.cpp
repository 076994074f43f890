#include "fs/webhdfs/client.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <thread>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/system.hpp"
#include "base/utf8.hpp"
#include "config/keys/cluster.hpp"
#include "fs/webhdfs/delegation_token.hpp"
#include "fs/webhdfs/name_service.hpp"

namespace quern::webhdfs {
namespace {

constexpr std::chrono::milliseconds kFailoverPause{500};

HttpOptions http_options(const Configuration& conf) {
  return {.connect_seconds = keys::kConnectSeconds.get(conf),
          .silence_seconds = keys::kPatienceSeconds.get(conf),
          .ca_file =
              keys::kCaFile.find(conf).value_or(environment_value("CURL_CA_BUNDLE").value_or("")),
          .headers = {formatted("{}: quern", printable(trimmed(keys::kCsrfHeader.get(conf))))},
          .ca_file_option = std::string(keys::kCaFile.name)};
}

/// The NameNode redirects to DataNodes by name, but excludes them only by IPv4 address.
std::string address_of(const std::string& host) {
  const std::vector<std::string> addresses = addresses_of(host, AF_INET);
  return addresses.empty() ? host : addresses.front();
}

bool must_ask_again(const RemoteException& exception) {
  // A standby that cannot check a token wraps its refusal in a SecurityException.
  return exception.name == "StandbyException" || exception.name == "RetriableException" ||
         exception.name == "ObserverRetryOnActiveException" ||
         (exception.name == "SecurityException" &&
          exception.message.find("StandbyException") != std::string::npos);
}

bool refuses_token(const RemoteException& exception) {
  return exception.name == "InvalidToken" ||
         exception.message.find("InvalidToken") != std::string::npos;
}

/// Tutorials write the address of a NameNode on this machine into their scripts.
std::string advice_without_cluster(const Path& path) {
  const std::string host = host_of(path.authority());
  if (path.scheme() != "hdfs" || (host != "localhost" && host != "127.0.0.1")) return "";
  return formatted(
      " If there is none, a local folder can pass for it: export quern_hdfs_aliases={}",
      printable(shell_quoted(path.authority())));
}

}  // namespace

Client::Client(const Path& root, const Configuration& conf)
    : http_(http_options(conf)),
      root_(root.scheme(), root.authority(), "/"),
      name_nodes_(name_node_urls(root, conf)),
      patience_seconds_(keys::kPatienceSeconds.get(conf)) {
  if (const auto files = environment_value("HADOOP_TOKEN_FILE_LOCATION")) {
    if (const auto token = find_delegation_token(*files, host_of(root.authority()))) {
      identity_ = "&delegation=" + *token;
      return;
    }
  }
  negotiate_ = lowercase(trimmed(keys::kAuthentication.get(conf))) == "kerberos";
  if (!negotiate_) {
    identity_ =
        "&user.name=" + url_escaped(environment_value("HADOOP_USER_NAME").value_or(user_name()));
  }
  if (const auto proxied = environment_value("HADOOP_PROXY_USER")) {
    identity_ += "&doas=" + url_escaped(*proxied);
  }
}

Client::~Client() {
  if (token_.value_or("").empty()) return;
  try {
    ask("PUT", root_, "CANCELDELEGATIONTOKEN&token=" + *token_);
  } catch (const std::exception&) {
    return;  // The token expires by itself.
  }
}

Reply Client::ask(const char* method, const Path& path, const std::string& query) {
  return send(method, resource_for(path, query) + identity_, negotiate_, path);
}

Reply Client::ask_for_metrics(std::string_view bean) {
  return send("GET", formatted("/jmx?qry={}{}", url_escaped(bean), identity_), negotiate_, root_);
}

std::optional<FileStatus> Client::status(const Path& path) {
  try {
    return parse_status(ask("GET", path, "GETFILESTATUS").or_fail("cannot look at", path), path);
  } catch (const SystemError& error) {
    if (error.code() == ENOENT || error.code() == ENOTDIR) return std::nullopt;
    throw;
  }
}

std::string Client::resource_for(const Path& path, const std::string& query) {
  if (path.path().find_first_of("%+") != std::string::npos) require_single_decoding(path);
  return formatted("/webhdfs/v1{}?op={}", escaped_path(path), query);
}

// Hadoop 3.1.1 and 3.2.0 decode a path twice (HDFS-14423), so they would call such a file missing,
// or serve another. The name by which a server reports a missing file shows whether it does.
void Client::require_single_decoding(const Path& path) {
  if (decodes_once_) return;
  const Reply reply =
      send("GET", "/webhdfs/v1/.quern%2Bprobe?op=GETFILESTATUS" + identity_, negotiate_, path);
  if (reply.exception.message.find("/.quern probe") != std::string::npos) {
    fail(
        "{} cannot be reached over WebHDFS, since this NameNode misreads % and + in a path "
        "(HDFS-14423); go through HttpFS, or run the job on YARN",
        in_quotes(path.uri()));
  }
  decodes_once_ = true;
}

// Without a token, a NameNode would issue one for each transfer and keep it for a day. HttpFS needs
// one too, since an upload cannot answer a challenge.
std::string Client::transfer_token(const std::string& refused) {
  const std::lock_guard lock(token_mutex_);
  if (!token_ || (!refused.empty() && token_ == refused)) {
    token_ = url_escaped(parse_token(
        ask("GET", root_, "GETDELEGATIONTOKEN").or_fail("cannot get a token for", root_)));
  }
  return *token_;
}

Reply Client::send(const char* method, const std::string& resource, bool negotiate,
                   const Path& subject, Expected expected) {
  const double deadline = steady_seconds() + patience_seconds_;
  bool was_repeated = false;
  while (true) {
    std::vector<std::string> causes;
    bool any_answered = false;
    for (std::size_t first = active_, tried = 0; tried < name_nodes_.size(); ++tried) {
      const std::size_t index = (first + tried) % name_nodes_.size();
      try {
        const HttpRequest request{
            .method = method, .url = name_nodes_[index] + resource, .negotiate = negotiate};
        Reply reply = Reply::of(std::make_unique<HttpExchange>(http_, request), expected);
        if (!must_ask_again(reply.exception)) {
          active_ = index;
          reply.was_repeated = was_repeated;
          return reply;
        }
        any_answered = true;
        causes.push_back(
            formatted("{}: {}", url_authority(name_nodes_[index]), reply.exception.message));
      } catch (const TransportError& error) {
        was_repeated = true;
        causes.emplace_back(error.what());
      }
    }
    if (!any_answered) {
      fail("cannot reach HDFS for {} ({}); is the cluster up, and HADOOP_CONF_DIR right?{}",
           in_quotes(subject.uri()), joined(causes, "; "), advice_without_cluster(subject));
    }
    if (steady_seconds() > deadline) {
      fail("no NameNode became ready for {} in {} ({})", in_quotes(subject.uri()),
           human_duration(patience_seconds_), joined(causes, "; "));
    }
    throw_if_interrupted();
    std::this_thread::sleep_for(kFailoverPause);
  }
}

Reply Client::start_transfer(const char* method, const Path& path, const std::string& query,
                             const std::vector<std::string>& excluded_hosts,
                             std::string_view what) {
  std::vector<std::string> addresses;
  std::ranges::transform(excluded_hosts, std::back_inserter(addresses), address_of);
  const std::string exclusion =
      addresses.empty() ? "" : "&excludedatanodes=" + url_escaped(joined(addresses, ","));
  const std::string resource = resource_for(path, query + exclusion);
  const Expected expected = query.starts_with("OPEN") ? Expected::kBytes : Expected::kText;
  const auto send_with = [&](const std::string& token) {
    return token.empty() ? send(method, resource + identity_, negotiate_, path, expected)
                         : send(method, resource + "&delegation=" + token, false, path, expected);
  };
  const std::string token = negotiate_ ? transfer_token("") : "";
  Reply reply = send_with(token);
  if (!token.empty() && refuses_token(reply.exception)) reply = send_with(transfer_token(token));
  if (reply.status == 200) return reply;
  if (reply.status != 307) reply.throw_failure(what, path);
  const bool is_plain = name_nodes_.front().starts_with("http:");
  if (!reply.location.starts_with("https://") &&
      !(is_plain && reply.location.starts_with("http://"))) {
    fail("{} {}: the NameNode redirected to an address that is not {}", what, in_quotes(path.uri()),
         is_plain ? "HTTP" : "HTTPS");
  }
  return reply;
}

std::string escaped_path(const Path& path) {
  if (!is_utf8(path.path()))
    fail("{} is not UTF-8, as names in HDFS must be", in_quotes(path.uri()));
  return url_escaped_path(path.path());
}

}  // namespace quern::webhdfs
