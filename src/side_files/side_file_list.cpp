#include "side_files/side_file_list.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "config/checks.hpp"
#include "config/keys/job.hpp"
#include "config/keys/side_files.hpp"
#include "fs/comma_names.hpp"
#include "fs/glob.hpp"
#include "side_files/source_tree.hpp"
#include "side_files/unpack.hpp"

namespace quern {
namespace {

using Kind = SideFile::Kind;

std::string checked_link(std::string_view name, std::string_view entry) {
  const std::vector<std::string> parts = split(name, '/');
  if (name.empty() || name.starts_with('/') || std::ranges::count(parts, "..") != 0 ||
      Path("", "", name).path() == ".") {
    fail(
        "the side file {} would be linked as {}; after '#', give a name inside the task's folder, "
        "neither absolute nor holding '..'",
        in_quotes(entry), in_quotes(name));
  }
  return Path("", "", name).path();
}

/// One of the settings that name side files.
struct Origin {
  const Setting<std::string>& list;
  Kind kind;
  /// Which of the entries go on the search paths. Only Hadoop's API has such a list, and only
  /// there does a path with no scheme mean the default file system.
  const Setting<std::string>* class_path = nullptr;
  bool are_libraries = false;
};

class SideFileLister {
 public:
  SideFileLister(const Configuration& conf, FileSystems& file_systems)
      : conf_(conf), file_systems_(file_systems) {}

  void add(const Origin& origin) {
    list_ = split_path_list(origin.list.get(conf_));
    for (const std::string& entry : list_) {
      if (!trimmed(entry).empty()) add_entry(origin, std::string(trimmed(entry)));
    }
    if (origin.class_path == nullptr) return;
    for (const std::string& entry : split_path_list(origin.class_path->get(conf_))) {
      if (!trimmed(entry).empty()) put_on_search_path(origin, std::string(trimmed(entry)));
    }
  }

  std::vector<SideFile> take() {
    for (const SideFile& file : files_) {
      const auto inner = links_.lower_bound(file.link + '/');
      if (inner != links_.end() && inner->first.starts_with(file.link + '/')) {
        fail("the link {} would lie inside the side file {}; give it another name after '#'",
             in_quotes(inner->first), in_quotes(file.link));
      }
    }
    return std::move(files_);
  }

 private:
  static Path as_written(const Origin& origin, std::string_view text) {
    Path path(text);
    const bool is_local = origin.class_path == nullptr && path.scheme().empty();
    return is_local ? Path("file", "", path.path()) : path;
  }

  Path qualified(const Origin& origin, std::string_view text) {
    return file_systems_.qualify(as_written(origin, text));
  }

  /// Hadoop reads an entry as a URI. Names that a URI cannot spell are taken as they are written.
  std::optional<FileStatus> named_exactly(const Origin& origin, const std::string& text) {
    const auto status_of = [&](const std::string& name) {
      const Path path = qualified(origin, name);
      return file_systems_.of(path).status(path);
    };
    const std::string plain = uri_unescaped(text);
    if (auto found = status_of(plain)) return found;
    return plain == text ? std::nullopt : status_of(text);
  }

  std::vector<FileStatus> sources_of(const Origin& origin, const std::string& text) {
    if (auto found = named_exactly(origin, text)) return {std::move(*found)};
    if (!has_glob(text)) return {};
    const Path pattern = qualify_pattern(file_systems_, as_written(origin, text));
    return glob(file_systems_.of(pattern), pattern);
  }

  void add_entry(const Origin& origin, const std::string& entry) {
    const std::size_t mark = std::min(entry.rfind('#'), entry.size());
    if (mark == 0) fail("the side file {} has no path before its '#'", in_quotes(entry));
    const std::string text = entry.substr(0, mark);
    std::string alias = uri_unescaped(entry.substr(std::min(mark + 1, entry.size())));
    std::vector<FileStatus> sources = sources_of(origin, text);
    if (sources.empty() && mark < entry.size()) {
      sources = sources_of(origin, entry);
      alias.clear();
    }
    if (sources.empty()) return report_missing(origin, text);
    if (sources.size() > 1 && !alias.empty()) {
      fail("the side file {} matches {}, which cannot share one name; leave out the '#'",
           in_quotes(entry), counted(sources.size(), "path"));
    }
    for (FileStatus& source : sources) {
      std::string link = checked_link(alias.empty() ? source.path.name() : alias, entry);
      claim({.source = std::move(source),
             .link = std::move(link),
             .kind = origin.kind,
             .on_search_path = origin.are_libraries},
            !alias.empty());
    }
  }

  void report_missing(const Origin& origin, const std::string& text) {
    const Path path = qualified(origin, text);
    if (origin.are_libraries && path.name() == "*" &&
        file_systems_.of(path).status(path.parent())) {
      return warn(formatted("there are no libraries in {}", in_quotes(path.parent().shown())));
    }
    for (const std::string& whole : rejoined_at_commas(list_, text)) {
      if (!named_exactly(origin, whole)) continue;
      fail("the side file {} is cut at its comma, which separates files; write {}",
           in_quotes(whole), printable(shell_quoted(uri_escaped(whole))));
    }
    fail("the side file {} {}{}", in_quotes(text),
         has_glob(text) ? "matches nothing" : "does not exist",
         path.shown() == text ? "" : formatted(" (looked for {})", in_quotes(path.shown())));
  }

  void put_on_search_path(const Origin& origin, const std::string& entry) {
    const std::string text = entry.substr(0, entry.rfind('#'));
    const std::vector<FileStatus> sources = sources_of(origin, text.empty() ? entry : text);
    if (sources.empty()) return report_missing(origin, text);
    for (const FileStatus& source : sources) {
      const auto listed = std::ranges::find_if(files_, [&](const SideFile& file) {
        return file.kind == origin.kind && file.source.path == source.path;
      });
      if (listed != files_.end()) {
        listed->on_search_path = true;
      } else {
        claim({.source = source,
               .link = checked_link(source.path.name(), entry),
               .kind = origin.kind,
               .on_search_path = true},
              false);
      }
    }
  }

  void claim(SideFile file, bool has_alias) {
    file.contents = list_tree(file_systems_.of(file.source.path), file.source, conf_);
    const auto [claimed, is_first] = links_.try_emplace(file.link, Claim{files_.size(), has_alias});
    if (!is_first) {
      return yield_to(files_[claimed->second.index], file, has_alias && claimed->second.has_alias);
    }
    if (file.kind == Kind::kArchive && !file.is_unpacked() && !file.source.is_folder) {
      warn(formatted("{} is not unpacked, since its name ends in none of {}",
                     in_quotes(file.source.path.shown()), archive_suffixes()));
    }
    files_.push_back(std::move(file));
  }

  /// Settles two claims on one link name. A user who writes one alias twice has asked for Hadoop's
  /// rule, that the first wins. Any other clash is an accident, and the job would lack a file.
  void yield_to(SideFile& first, const SideFile& later, bool both_have_aliases) {
    if (have_same_content(first, later)) {
      first.on_search_path = first.on_search_path || later.on_search_path;
      return;
    }
    const std::string problem = formatted(
        "the side files {} and {} are both called {}, so tasks would get only the first. PATH#NAME "
        "gives one another name",
        in_quotes(first.source.path.shown()), in_quotes(later.source.path.shown()),
        in_quotes(later.link));
    both_have_aliases ? warn(problem) : fail_check(conf_, problem);
  }

  bool have_same_content(const SideFile& one, const SideFile& other) {
    if (one.is_unpacked() != other.is_unpacked()) return false;
    if (one.source.path == other.source.path) return true;
    const auto digest_of = [&](const SideFile& file) {
      return SourceTree(file_systems_.of(file.source.path), file.source, file.contents)
          .digest(false);
    };
    const bool may_be_same = one.source.is_folder ? one.contents.size() == other.contents.size()
                                                  : one.source.length == other.source.length;
    return may_be_same && digest_of(one) == digest_of(other);
  }

  struct Claim {
    std::size_t index;  ///< Into `files_`.
    bool has_alias;
  };

  const Configuration& conf_;
  FileSystems& file_systems_;
  std::vector<std::string> list_;  ///< The entries of the origin that is being read.
  std::vector<SideFile> files_;
  std::map<std::string, Claim> links_;
};

void check_side_file_limits(std::span<const SideFile> files, const Configuration& conf) {
  const auto limit_of = [&](const Setting<std::int64_t>& setting) {
    return static_cast<std::uint64_t>(std::clamp<std::int64_t>(setting.get(conf), 0, 1LL << 40));
  };
  const std::uint64_t most_files = limit_of(keys::kCacheMaxResources);
  const std::uint64_t most_bytes = limit_of(keys::kCacheMaxMegabytes) << 20;
  const std::uint64_t largest = limit_of(keys::kCacheMaxSingleMegabytes) << 20;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  const auto weigh = [&](const FileStatus& file) {
    if (file.is_folder) return;
    const auto refuse = [&](const std::string& what, const Setting<std::int64_t>& setting) {
      fail("the side file {} {}, more than {}={} allows", in_quotes(file.path.shown()), what,
           setting.name, setting.get(conf));
    };
    ++count;
    bytes += file.length;
    if (largest != 0 && file.length > largest) {
      refuse("weighs " + human_bytes(file.length), keys::kCacheMaxSingleMegabytes);
    }
    if (most_files != 0 && count > most_files) {
      refuse("brings the job to " + counted(count, "file"), keys::kCacheMaxResources);
    }
    if (most_bytes != 0 && bytes > most_bytes) {
      refuse("brings the job to " + human_bytes(bytes), keys::kCacheMaxMegabytes);
    }
  };
  for (const SideFile& file : files) {
    weigh(file.source);
    std::ranges::for_each(file.contents, weigh);
  }
}

}  // namespace

bool SideFile::is_unpacked() const {
  return kind == Kind::kArchive && !source.is_folder && is_archive_name(source.path.name());
}

std::string SideFile::uri() const {
  const Path escaped(source.path.scheme(), source.path.authority(),
                     uri_escaped(source.path.path()));
  return escaped.uri() + (link == source.path.name() ? "" : "#" + uri_escaped(link));
}

std::string uri_escaped(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    const bool is_special =
        code <= ' ' || std::string_view("%#,?\"<>[\\]^`{|}").find(byte) != std::string_view::npos;
    escaped += is_special ? formatted("%{:02X}", code) : std::string(1, byte);
  }
  return escaped;
}

std::string link_of_uri(std::string_view uri) {
  const std::size_t mark = uri.find('#');
  return uri_unescaped(uri.substr((mark != std::string_view::npos ? mark : uri.rfind('/')) + 1));
}

std::vector<SideFile> list_side_files(const Configuration& conf, FileSystems& file_systems) {
  SideFileLister lister(conf, file_systems);
  lister.add({keys::kCacheArchives, Kind::kArchive, &keys::kClasspathArchives});
  lister.add({keys::kOptionArchives, Kind::kArchive});
  lister.add({keys::kCacheFiles, Kind::kFile, &keys::kClasspathFiles});
  lister.add({keys::kOptionFiles, Kind::kFile});
  lister.add({.list = keys::kOptionLibraries, .kind = Kind::kFile, .are_libraries = true});
  std::vector<SideFile> files = lister.take();
  check_side_file_limits(files, conf);
  return files;
}

void describe_side_files(std::span<const SideFile> files, Configuration& conf) {
  const auto describe = [&](const Setting<std::string>& list, Kind kind, bool only_libraries) {
    std::vector<std::string> uris;
    for (const SideFile& file : files) {
      if (file.kind != kind || (only_libraries && !file.on_search_path)) continue;
      const std::string uri = file.uri();
      uris.push_back(only_libraries ? uri.substr(0, uri.find('#')) : uri);
    }
    if (uris.empty()) return conf.unset(list.name);
    list.set(conf, joined(uris, ","));
  };
  describe(keys::kCacheFiles, Kind::kFile, false);
  describe(keys::kCacheArchives, Kind::kArchive, false);
  describe(keys::kClasspathFiles, Kind::kFile, true);
  describe(keys::kClasspathArchives, Kind::kArchive, true);
}

}  // namespace quern
