#include "job/history/secrets.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "config/keys/s3.hpp"
#include "config/setting.hpp"

namespace quern {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kShortestSecret = 4;
/// A shorter value of a variable whose name says nothing is far more often `true` or a number.
constexpr std::size_t kShortestVariable = 6;
/// A value this long is no ordinary word, and is masked even inside another.
constexpr std::size_t kLongValue = 12;

constexpr std::array kSecretEndings{
    "secret"sv,    "secrets"sv,       "password"sv,   "passwords"sv,   "passwd"sv,
    "token"sv,     "passphrase"sv,    "credential"sv, "credentials"sv, "apikey"sv,
    "accesskey"sv, "authorization"sv, "secretkey"sv,  "privatekey"sv,  "accountkey"sv};
/// These are secret only at the end of a name.
constexpr std::array kSecretLastWords{"pass"sv, "pwd"sv, "auth"sv, "cookie"sv};
/// After one of these words, "key" means a secret and not a record's key.
constexpr std::array kSecretKeyKinds{"api"sv,     "access"sv,  "private"sv,    "account"sv,
                                     "license"sv, "signing"sv, "encryption"sv, "auth"sv};

bool is_word_byte(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; }

bool is_name_byte(char byte) {
  return is_word_byte(byte) || byte == '_' || byte == '.' || byte == '-';
}

/// A record's key is named by a short word or a number, and a service's key is not.
bool looks_random(std::string_view value) {
  constexpr std::size_t kLongestColumnName = 19;
  if (value.find_first_of(" ([{$") != std::string_view::npos) return false;
  return value.size() > kLongestColumnName ||
         (value.size() >= kShortestVariable &&
          std::ranges::any_of(value, [](unsigned char byte) { return std::isupper(byte) != 0; }));
}

/// `${other.setting}`, or a shell's `$NAME` or `$1`.
bool is_reference(std::string_view value) {
  if (value.starts_with("${")) return value.find('}') + 1 == value.size();
  return value.starts_with('$') && value.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_",
                                                           1) == std::string_view::npos;
}

bool looks_secret(std::string_view name, std::string_view value) {
  if (value.empty() || value == "true" || value == "false") return false;
  if (is_reference(value)) return false;
  std::string words = lowercase(name);
  std::ranges::replace_if(
      words, [](unsigned char byte) { return std::isalpha(byte) == 0; }, ' ');
  std::string last;
  for (const std::string& word : split(trimmed(words), ' ')) {
    if (std::ranges::any_of(kSecretEndings, [&](auto ending) { return word.ends_with(ending); }) ||
        ((word == "key" || word == "keys") && std::ranges::count(kSecretKeyKinds, last) != 0)) {
      return true;
    }
    last = word;
  }
  if (last.ends_with("key") || last.ends_with("keys")) return looks_random(value);
  return value.size() >= kShortestSecret &&
         std::ranges::any_of(kSecretLastWords, [&](auto word) { return last.ends_with(word); });
}

/// The password of a `://user:password@` that starts at `at`, or the token of a web address's
/// `://token@`.
std::optional<std::string_view> uri_secret_at(std::string_view text, std::size_t at) {
  if (!text.substr(at).starts_with("://")) return std::nullopt;
  const std::string_view host = text.substr(at + 3, text.find_first_of("/ \0"sv, at + 3) - at - 3);
  if (host.find('@') == std::string_view::npos) return std::nullopt;
  const std::string_view user = host.substr(0, host.rfind('@'));
  const bool is_web = text.substr(0, at).ends_with("http") || text.substr(0, at).ends_with("https");
  if (!is_web && user.find(':') == std::string_view::npos) return std::nullopt;
  const std::string_view secret = user.substr(user.find(':') + 1);
  return is_reference(secret) ? std::nullopt : std::optional(secret);
}

/// The value after a `=`, a `:` or an option's space at `at`, if a secret's name comes before.
std::optional<std::string_view> named_secret_at(std::string_view text, std::size_t at) {
  constexpr std::size_t kLongestSecret = 16 << 10;
  if (text[at] != '=' && text[at] != ':' && text[at] != ' ') return std::nullopt;
  std::string_view name = text.substr(0, at);
  const bool is_member = text[at] == ':' && (name.ends_with('"') || name.ends_with('\''));
  if (is_member) name.remove_suffix(1);
  name.remove_prefix(static_cast<std::size_t>(
      std::find_if_not(name.rbegin(), name.rend(), is_name_byte).base() - name.begin()));
  if (name.empty() || (text[at] == ' ' && !name.starts_with('-'))) return std::nullopt;
  // An HTTP header starts with a capital, unlike Python's `if token:`.
  if (text[at] == ':' && !is_member && (name[0] < 'A' || name[0] > 'Z')) return std::nullopt;
  // Most names rule a secret out whatever follows, which saves looking for the value's end.
  if (!looks_secret(name, "Anything")) return std::nullopt;
  std::string_view value = trimmed(text.substr(at + 1, kLongestSecret));
  for (const std::string_view scheme : {"Bearer ", "Basic "}) {
    if (value.starts_with(scheme)) value.remove_prefix(scheme.size());
  }
  const bool is_quoted = value.starts_with('"') || value.starts_with('\'');
  value = is_quoted ? value.substr(1, value.find(value[0], 1) - 1)
                    : value.substr(0, value.find_first_of(" \t\n&;'\""));
  return looks_secret(name, value) ? std::optional(value) : std::nullopt;
}

/// How many bytes at `at` are the secret, or its start before a cut; zero if none are.
std::size_t length_of_match(std::string_view text, std::size_t at, std::string_view secret) {
  const std::string_view rest = text.substr(at);
  const auto length =
      static_cast<std::size_t>(std::ranges::mismatch(rest, secret).in1 - rest.begin());
  const std::string_view after = rest.substr(length);
  const bool starts_word = at == 0 || !is_word_byte(text[at - 1]);
  if (length < secret.size()) {
    const bool is_cut = after.starts_with("...") || after.starts_with("\n[");
    return is_cut && (starts_word || length >= kLongValue) ? length : 0;
  }
  const bool is_word = starts_word && (after.empty() || !is_word_byte(after[0]));
  return is_word || length >= kLongValue ? length : 0;
}

}  // namespace

std::string Secrets::reference_to(std::string_view variable) {
  return formatted("${{env.{}}}", variable);
}

void Secrets::remember(std::string_view secret, std::string_view stand_in) {
  if (secret.size() < kShortestSecret || secret == kMask) return;
  stand_ins_.emplace(secret, stand_in);
  first_bytes_.set(load_as<std::uint16_t>(secret.data()));
}

std::string_view Secrets::hide(std::string_view secret) {
  remember(secret, kMask);
  // Messages escape what they quote, and indent each of its lines.
  for (const std::string& line : split(secret, '\n')) {
    if (line.size() >= kLongValue) remember(printable(trimmed(line)), kMask);
  }
  return kMask;
}

void Secrets::add_variable(std::string_view name, std::string_view value) {
  if (value.size() < kShortestVariable && !looks_secret(name, value)) return;
  // The name of a file is no secret, and a traceback needs it.
  if (value.starts_with('/') && ::access(std::string(value).c_str(), F_OK) == 0) return;
  const bool is_plain_name =
      std::ranges::all_of(name, [](char byte) { return is_word_byte(byte) || byte == '_'; });
  remember(value, is_plain_name ? reference_to(name) : std::string(kMask));
  hide(value);
  mask("", value);
}

void Secrets::add_quotation(std::string_view value, std::string_view stored) {
  if (value.size() >= kLongValue && value != stored) remember(in_quotes(value), in_quotes(stored));
}

std::string Secrets::mask(std::string_view name, std::string_view value) {
  const bool is_secret = keys::is_s3_secret(name)
                             ? !value.empty() && !is_reference(value)
                             : DeclaredSetting::find(name) == nullptr && looks_secret(name, value);
  if (is_secret) return std::string(hide(value));
  std::string masked;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < value.size(); ++at) {
    auto secret = uri_secret_at(value, at);
    if (!secret) secret = named_secret_at(value, at);
    if (!secret) continue;
    const auto start = static_cast<std::size_t>(secret->data() - value.data());
    masked.append(value.substr(copied, start - copied)).append(hide(*secret));
    at = copied = start + secret->size();
  }
  return masked.append(value.substr(copied));
}

std::string Secrets::scrub(std::string_view text) const {
  std::string scrubbed;
  std::size_t copied = 0;
  for (std::size_t at = 0; at + kShortestSecret <= text.size(); ++at) {
    if (!first_bytes_[load_as<std::uint16_t>(text.data() + at)]) continue;
    const std::string_view start = text.substr(at, kShortestSecret);
    std::size_t longest = 0;
    std::string_view stand_in;
    for (auto known = stand_ins_.lower_bound(start);
         known != stand_ins_.end() && known->first.starts_with(start); ++known) {
      const std::size_t length = length_of_match(text, at, known->first);
      if (length <= longest) continue;
      longest = length;
      stand_in = length == known->first.size() ? std::string_view(known->second) : kMask;
    }
    if (longest == 0) continue;
    scrubbed.append(text.substr(copied, at - copied)).append(stand_in);
    copied = at + longest;
    at = copied - 1;
  }
  return scrubbed.append(text.substr(copied));
}

}  // namespace quern
