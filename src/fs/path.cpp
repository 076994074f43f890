#include "fs/path.hpp"

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"

namespace quern {
namespace {

std::string normalised(std::string_view path) {
  if (path.find('\0') != std::string_view::npos) fail("the path {} holds NUL", in_quotes(path));
  // Nearly every path is normal already, and taking one apart costs as much as opening its file.
  if (!path.starts_with('.') && !path.ends_with('/') && !path.ends_with('.') &&
      path.find("./") == std::string_view::npos && path.find("//") == std::string_view::npos) {
    return std::string(path);
  }
  std::string normal = std::filesystem::path(path).lexically_normal();
  while (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
  return normal;
}

/// Hadoop takes any text before a colon for a scheme. Asking for the slash after it too lets a
/// name such as `log-12:30.txt` be a file.
std::size_t scheme_length(std::string_view text) {
  const std::size_t end =
      text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.");
  return end != std::string_view::npos && text.substr(end).starts_with(":/") ? end : 0;
}

}  // namespace

Path::Path(std::string_view text) {
  if (text.empty()) fail("a path cannot be empty");
  if (const std::size_t length = scheme_length(text)) {
    scheme_ = lowercase(text.substr(0, length));
    text.remove_prefix(length + 1);
    if (text.starts_with("//")) {
      const std::size_t end = std::min(text.find('/', 2), text.size());
      authority_ = text.substr(2, end - 2);
      text = end == text.size() ? "/" : text.substr(end);
    }
  }
  path_ = normalised(text);
}

Path::Path(std::string scheme, std::string authority, std::string_view path)
    : scheme_(std::move(scheme)), authority_(std::move(authority)), path_(normalised(path)) {}

Path Path::operator/(std::string_view child) const {
  return {scheme_, authority_, (is_root() ? "/" : path_ + '/').append(child)};
}

std::string Path::uri() const {
  if (scheme_.empty()) return path_;
  return formatted("{}:{}{}{}", scheme_, is_local() && authority_.empty() ? "" : "//", authority_,
                   path_);
}

bool is_within(const Path& path, const Path& folder) {
  return folder.is_root() || (path.path() + '/').starts_with(folder.path() + '/');
}

}  // namespace quern
