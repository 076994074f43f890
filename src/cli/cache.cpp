#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "base/table.hpp"
#include "cli/command_line.hpp"
#include "config/setting.hpp"
#include "side_files/cache_root.hpp"
#include "side_files/node_cache.hpp"

namespace quern::cli {
namespace {

constexpr std::string_view kCacheHelp = R"(Usage: quern cache ls [--json]
       quern cache clean [--to SIZE | --all]

Side files and unpacked archives stay in this machine's cache for later jobs.

  ls          List the entries, most recently used first.
    --json    As a JSON array.
  clean       Evict the least recently used, down to the cache's target size.
    --to SIZE Down to this size, such as 500m or 2g.
    --all     Evict all. Entries that a running job holds always stay.

-D quern.cache.dir=FOLDER or -conf FILE picks another cache.

Examples:
  quern cache ls
  quern cache clean --to 1g
)";

/// None if there is no cache: looking must not make one.
std::unique_ptr<NodeCache> open_existing_cache(const Configuration& conf) {
  if (::access(cache_root(conf).c_str(), F_OK) != 0 && errno == ENOENT) return nullptr;
  return std::make_unique<NodeCache>(conf, "cache_" + random_token());
}

std::uint64_t disk_size_of(const std::vector<CacheEntry>& entries) {
  std::uint64_t total = 0;
  for (const CacheEntry& entry : entries) total += entry.disk_size;
  return total;
}

std::string summary_of(const std::vector<CacheEntry>& entries) {
  return formatted("{} {} ({})", with_commas(entries.size()),
                   entries.size() == 1 ? "entry" : "entries", human_bytes(disk_size_of(entries)));
}

void list_cache(Words words) {
  bool as_json = false;
  const auto line = read_command_line(words, kCacheHelp, 0, {flag("json", as_json)});
  if (!line) return;
  const auto cache = open_existing_cache(line->conf);
  std::vector<CacheEntry> entries = cache ? cache->entries() : std::vector<CacheEntry>{};
  std::ranges::reverse(entries);

  auto objects = nlohmann::ordered_json::array();
  std::vector<std::vector<std::string>> rows{
      {"SIZE", "VISIBILITY", "LAST USE", "IN USE", "SOURCE"}};
  for (const CacheEntry& entry : entries) {
    const bool in_use = cache->is_used_by_another(entry);
    const std::int64_t last_use_ms = entry.last_use_ns / 1'000'000;
    const std::string visibility(name_of(entry.visibility));
    objects.push_back({{"source", entry.source},
                       {"size", entry.size},
                       {"disk_size", entry.disk_size},
                       {"visibility", visibility},
                       {"last_use_ms", last_use_ms},
                       {"in_use", in_use},
                       {"unpacked", entry.is_unpacked},
                       {"path", entry.content()}});
    rows.push_back({human_bytes(entry.disk_size), visibility,
                    local_time(last_use_ms, "%Y-%m-%d %H:%M:%S"), in_use ? "yes" : "no",
                    entry.source});
  }
  if (as_json) return print_json(objects);
  if (!entries.empty()) print(as_columns(rows));
  note(formatted("{} in {}", summary_of(entries), cache_root(line->conf)));
}

std::uint64_t size_after_to(const std::string& text) {
  try {
    return parse_setting<ByteSize>("--to", text).bytes;
  } catch (const Error&) {
    fail_usage("--to needs a size such as 500m or 2g, not {}", in_quotes(text));
  }
}

void clean_cache(Words words) {
  bool all = false;
  std::optional<std::string> size;
  const auto line =
      read_command_line(words, kCacheHelp, 0, {flag("all", all), valued("to", "SIZE", size)});
  if (!line) return;
  if (all && size) fail_usage("give either --to or --all");
  const std::uint64_t target = all    ? 0
                               : size ? size_after_to(*size)
                                      : NodeCache::target_size(line->conf);
  const auto cache = open_existing_cache(line->conf);
  const auto evicted = cache ? cache->trim(target) : std::vector<CacheEntry>{};
  const auto kept = cache ? cache->entries() : std::vector<CacheEntry>{};
  print(formatted("Removed {}; kept {}{}\n", summary_of(evicted), summary_of(kept),
                  disk_size_of(kept) > target ? ", which running jobs hold" : ""));
}

}  // namespace

int run_cache(Words words) {
  // Settings may come before the action.
  const auto action = std::ranges::find_if(
      words, [](const std::string& word) { return word == "ls" || word == "clean"; });
  if (action == words.end()) {
    if (!read_command_line(words, kCacheHelp, words.size())) return 0;
    fail_usage("'quern cache' needs 'ls' or 'clean'; see --help");
  }
  std::vector<std::string> rest(words.begin(), action);
  rest.insert(rest.end(), action + 1, words.end());
  (*action == "ls" ? list_cache : clean_cache)(rest);
  return 0;
}

}  // namespace quern::cli
