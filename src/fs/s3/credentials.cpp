#include "fs/s3/credentials.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/process.hpp"
#include "base/system.hpp"
#include "config/keys/s3.hpp"
#include "fs/s3/replies.hpp"

namespace quern::s3 {
namespace {

constexpr std::string_view kCommand = "`aws configure export-credentials`";
constexpr double kNever = std::numeric_limits<double>::infinity();

/// Trims the keys and refuses control characters, since the keys go into HTTP headers.
Credentials checked(Credentials found) {
  if (found.access_key.empty() || found.secret_key.empty()) {
    fail("the S3 credentials from {} need both an access key and a secret key", found.origin);
  }
  for (std::string* text : {&found.access_key, &found.secret_key, &found.session_token}) {
    *text = std::string(trimmed(*text));
    if (printable(*text) != *text) {
      fail("the S3 credentials from {} hold a control character", found.origin);
    }
  }
  return found;
}

/// Classes that find keys where Quern or the `aws` command looks too.
bool is_usual_provider(std::string_view name) {
  constexpr std::array kBeginnings{"SimpleAWS", "TemporaryAWS", "Environment", "IAMInstance",
                                   "Instance",  "Container",    "EC2",         "Default",
                                   "Profile",   "WebIdentity",  "Anonymous"};
  return std::ranges::any_of(kBeginnings, [&](const char* one) { return name.starts_with(one); });
}

/// Throws for a provider that would act as someone else than the keys that Quern finds.
bool is_anonymous(const Configuration& conf) {
  std::vector<std::string> names;
  for (const std::string& provider : keys::kS3Providers.get(conf)) {
    if (is_usual_provider(names.emplace_back(provider.substr(provider.rfind('.') + 1)))) continue;
    fail(
        "{} names the Java class {}, which Quern cannot run; give the setting no value, and choose "
        "a role or other keys by AWS_PROFILE",
        keys::kS3Providers.name, in_quotes(provider));
  }
  return !names.empty() && names[0].starts_with("Anonymous");
}

std::optional<Credentials> fixed_credentials(const Configuration& conf) {
  if (is_anonymous(conf))
    return Credentials{.origin = formatted("{} says so", keys::kS3Providers.name)};
  const Credentials settings{keys::kS3AccessKey.get(conf), keys::kS3SecretKey.get(conf),
                             keys::kS3SessionToken.get(conf), "the fs.s3a settings"};
  const auto variable = [](const char* name) { return environment_value(name).value_or(""); };
  const Credentials variables{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                              variable("AWS_SESSION_TOKEN"), "the AWS_ variables"};
  for (const Credentials& found : {settings, variables}) {
    if (!found.access_key.empty() || !found.secret_key.empty()) return checked(found);
  }
  return std::nullopt;
}

/// What the command prints. Nothing that it writes is ever shown, since any of it may be a key.
std::string ask_aws_command() {
  constexpr double kLongestSeconds = 120;
  constexpr std::size_t kLongestAnswer = 1 << 20;
  const auto program = find_on_path("aws", environment_value("PATH").value_or("/usr/bin:/bin"));
  if (!program) fail("no `aws` command is installed");
  Pipe pipe = Pipe::open("the output of aws");
  ChildProcess child({.program = *program,
                      .arguments = {"aws", "configure", "export-credentials"},
                      .environment = current_environment(),
                      .descriptors = {-1, pipe.write_end.get(), -1}});
  pipe.write_end = {};
  std::string answer;
  std::array<char, 4096> piece{};
  pollfd readable{.fd = pipe.read_end.get(), .events = POLLIN};
  for (const double start = steady_seconds();;) {
    throw_if_interrupted();
    if (steady_seconds() - start > kLongestSeconds || answer.size() > kLongestAnswer) {
      fail("{} does not end", kCommand);
    }
    const bool has_exited = child.exits_within(readable.fd < 0 ? 100 : 0);
    if (::poll(&readable, 1, has_exited || readable.fd < 0 ? 0 : 100) > 0) {
      const std::size_t count = pipe.read_end.read(piece);
      answer.append(piece.data(), count);
      if (count == 0) readable.fd = -1;
    } else if (has_exited) {
      break;
    }
  }
  const ExitStatus status = child.wait();
  if (!status.succeeded()) fail("{} {}; run it to see why", kCommand, status.describe());
  return answer;
}

/// The command takes a good part of a second, so all buckets share its answer.
class ExportedCredentials {
 public:
  Credentials current() {
    const std::lock_guard lock(mutex_);
    if (epoch_seconds() >= renew_at_) renew_or_keep();
    return credentials_;
  }

  bool renew(const Credentials& expired) {
    const std::lock_guard lock(mutex_);
    if (are_still(expired)) renew_or_keep();
    return !are_still(expired);
  }

 private:
  [[nodiscard]] bool are_still(const Credentials& old) const {
    return credentials_.access_key == old.access_key &&
           credentials_.session_token == old.session_token;
  }

  void renew_or_keep() {
    constexpr double kSecondsAhead = 300;
    try {
      take(ask_aws_command());
    } catch (const Interrupted&) {
      if (credentials_.access_key.empty()) throw;  // Otherwise the job can still clean up.
    } catch (const Error& error) {
      if (credentials_.access_key.empty()) {
        credentials_.origin =
            formatted("neither the settings nor the environment hold keys, and {}", error.what());
      } else if (epoch_seconds() >= expiry_) {
        fail("the S3 credentials have expired, and {}", error.what());
      }
    }
    // The command gives the same keys until it sees fit to renew them, so it is asked ever sooner.
    const double now = epoch_seconds();
    renew_at_ = std::max({expiry_ - kSecondsAhead, (now + expiry_) / 2, now + 0.5});
  }

  void take(const std::string& answer) {
    const auto fields = nlohmann::json::parse(answer, nullptr, false);
    const auto text = [&](const char* name) {
      const auto field = fields.find(name);
      return field != fields.end() && field->is_string() ? field->get<std::string>() : "";
    };
    const std::string expiration = text("Expiration");
    const auto expiry_ms = parse_iso_time(expiration);
    if (!expiration.empty() && !expiry_ms) fail("{} gives an unreadable time", kCommand);
    credentials_ = checked({text("AccessKeyId"), text("SecretAccessKey"), text("SessionToken"),
                            std::string(kCommand)});
    expiry_ = expiry_ms ? static_cast<double>(*expiry_ms) / 1000 : kNever;
  }

  std::mutex mutex_;
  Credentials credentials_;
  double expiry_ = kNever;
  double renew_at_ = 0;
};

ExportedCredentials& exported() {
  static ExportedCredentials shared;
  return shared;
}

}  // namespace

CredentialSource::CredentialSource(const Configuration& conf) : fixed_(fixed_credentials(conf)) {}

Credentials CredentialSource::current() const { return fixed_ ? *fixed_ : exported().current(); }

bool CredentialSource::renew(const Credentials& expired) const {
  return !fixed_ && exported().renew(expired);
}

}  // namespace quern::s3
