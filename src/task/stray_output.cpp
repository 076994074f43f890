#include "task/stray_output.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "config/checks.hpp"
#include "config/keys/job.hpp"

namespace quern {
namespace {

namespace fs = std::filesystem;

bool holds_something(const fs::path& folder) {
  std::error_code missing;
  return !fs::is_empty(folder, missing) && !missing;
}

bool has_stray_output(const std::string& task_folder, const std::string& uri) {
  std::error_code unreadable;
  fs::directory_iterator entry(task_folder, unreadable);
  for (; entry != fs::directory_iterator(); entry.increment(unreadable)) {
    if (entry->is_symlink(unreadable) || !entry->is_directory(unreadable)) continue;
    if (holds_something(entry->path() / uri)) return true;
  }
  return holds_something(fs::path(task_folder) / uri);
}

}  // namespace

void check_no_stray_output(const std::string& task_folder, const Path& output_folder,
                           const Configuration& conf) {
  if (output_folder.scheme().empty() || !has_stray_output(task_folder, output_folder.uri())) return;
  fail_check(conf,
             formatted("{} is a URI, but a task took it for a path, so the files that it made "
                       "there would be lost. {}",
                       keys::kTaskOutputFolder.name,
                       output_folder.is_local()
                           ? "Drop its 'file:', as in ${mapreduce_task_output_dir#file:}"
                           : "Copy files there with 'hadoop fs -put'"));
}

}  // namespace quern
