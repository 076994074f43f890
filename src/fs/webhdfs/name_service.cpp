#include "fs/webhdfs/name_service.hpp"

#include <netdb.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "config/keys/cluster.hpp"
#include "config/keys/job.hpp"

namespace quern {
namespace {

/// Reads the settings of NameNodes. A `suffix` such as `.service.nn1` picks one of them.
class NameNodeSettings {
 public:
  NameNodeSettings(const Configuration& conf, bool secure) : conf_(conf), secure_(secure) {}

  [[nodiscard]] std::vector<std::string> suffixes(const std::string& service) const {
    const std::string key = "dfs.ha.namenodes." + service;
    StringList ids = parse_setting<StringList>(key, conf_.get(key, ""));
    for (std::string& id : ids) id = formatted(".{}.{}", service, id);
    return ids.empty() ? StringList{"." + service} : ids;
  }

  [[nodiscard]] std::string rpc_address(const std::string& suffix) const {
    return value("dfs.namenode.rpc-address" + suffix);
  }

  [[nodiscard]] std::string web_key(const std::string& suffix) const {
    const std::string key = formatted("dfs.namenode.{}-address{}", scheme(), suffix);
    const std::string old_key = formatted("dfs.{}.address", scheme());
    return suffix.empty() && !conf_.contains(key) && conf_.contains(old_key) ? old_key : key;
  }

  /// `host` stands in for an address that is unset or means every interface.
  [[nodiscard]] StringList web_urls(const std::string& suffix, const std::string& host) const {
    const std::string address = value(web_key(suffix));
    const std::string named = host_of(address);
    if (!named.empty() && named != "0.0.0.0") return urls(address);
    if (host.empty())
      fail("{} is not set; does HADOOP_CONF_DIR name the right folder?", web_key(suffix));
    return urls(host + address.substr(named.size()));
  }

  /// An address with no port gets Hadoop 3's default, and then Hadoop 2's.
  [[nodiscard]] StringList urls(const std::string& address) const {
    const std::string url = formatted("{}://{}", scheme(), address);
    if (host_of(address) != address) return {url};
    return {url + (secure_ ? ":9871" : ":9870"), url + (secure_ ? ":50470" : ":50070")};
  }

 private:
  [[nodiscard]] const char* scheme() const { return secure_ ? "https" : "http"; }
  [[nodiscard]] std::string value(const std::string& key) const {
    return std::string(trimmed(conf_.get(key, "")));
  }

  const Configuration& conf_;
  bool secure_;
};

/// Whether the web address without a suffix is that of the NameNode on `host`. The site's own does
/// not follow `-fs` to another cluster.
bool web_address_serves(const std::string& host, const std::string& key,
                        const Configuration& conf) {
  const auto address = conf.entries().find(key);
  if (address == conf.entries().end()) return false;
  const std::string named = host_of(trimmed(conf.get(key)));
  if (named == host || named == "0.0.0.0") return true;
  const bool is_default =
      host_of(Path(trimmed(keys::kDefaultFileSystem.get(conf))).authority()) == host;
  return is_default && !(address->second.from_site && keys::kDefaultFileSystem.is_set_by_job(conf));
}

}  // namespace

std::string host_of(std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  return std::string(authority.ends_with(']') ? authority : authority.substr(0, colon));
}

std::vector<std::string> addresses_of(const std::string& host, int family) {
  const addrinfo wanted{.ai_family = family};
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, &wanted, &found) != 0) return {};
  std::vector<std::string> addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    ::getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0,
                  NI_NUMERICHOST);
    addresses.emplace_back(text.data());
  }
  ::freeaddrinfo(found);
  return addresses;
}

std::vector<std::string> name_node_urls(const Path& path, const Configuration& conf) {
  const std::string& authority = path.authority();
  if (authority.empty() || authority.find_first_of("@?#") != std::string::npos) {
    fail("{} names no NameNode; write {}://host/path, or set fs.defaultFS", in_quotes(path.uri()),
         path.scheme());
  }
  const bool is_rpc = path.scheme() == "hdfs";
  const NameNodeSettings settings(conf, is_rpc
                                            ? trimmed(keys::kHttpPolicy.get(conf)) == "HTTPS_ONLY"
                                            : path.scheme() == "swebhdfs");
  const std::string host = host_of(authority);
  const StringList services = keys::kNameServices.get(conf);
  if (std::ranges::find(services, host) != services.end()) {
    std::vector<std::string> urls;
    for (const std::string& suffix : settings.suffixes(host)) {
      std::ranges::move(settings.web_urls(suffix, host_of(settings.rpc_address(suffix))),
                        std::back_inserter(urls));
    }
    return urls;
  }
  if (!is_rpc) return settings.urls(authority);

  for (const std::string& service : services) {
    for (const std::string& suffix : settings.suffixes(service)) {
      const std::string rpc = settings.rpc_address(suffix);
      if (rpc == authority || host_of(rpc) == authority) return settings.web_urls(suffix, host);
    }
  }
  return web_address_serves(host, settings.web_key(""), conf) ? settings.web_urls("", host)
                                                              : settings.urls(host);
}

}  // namespace quern
