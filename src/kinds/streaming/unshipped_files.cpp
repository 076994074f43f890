#include "kinds/streaming/unshipped_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/folders.hpp"
#include "kinds/streaming/invocation.hpp"
#include "kinds/streaming/mentions.hpp"
#include "kinds/streaming/script_checks.hpp"
#include "side_files/missing_file.hpp"

namespace quern {
namespace {

/// Each attempt gets its own copy of a file up to this size, which takes less time than starting
/// the command does. Attempts share one read-only copy of a larger file.
constexpr std::uintmax_t kLargestPrivateCopy = 256 << 10;

/// The roles in which a command names one file.
using Roles = std::vector<WordRole>;

bool may_execute(const std::string& path) { return ::access(path.c_str(), X_OK) == 0; }

/// Whether the file must be linked and not copied, because it finds its modules or libraries beside
/// its real path. A shell script does so only if it resolves that path itself.
bool needs_real_path(const std::string& source, WordRole role) {
  if (role == WordRole::kProgram) {
    if (!may_execute(source)) return false;
    if (std::ranges::none_of(ScriptHead(source, source).interpreter(), is_shell)) return true;
  } else if (role != WordRole::kShellScript) {
    return role != WordRole::kOther;
  }
  if (::access(source.c_str(), R_OK) != 0) return false;
  if (std::filesystem::file_size(source) > kLargestPrivateCopy) return true;
  const std::string text = read_file(source);
  return text.find("readlink") != std::string::npos || text.find("realpath") != std::string::npos;
}

/// Whether `path`, below `folder`, is new and would lie in no side file.
bool is_free(const std::string& folder, const std::string& path) {
  for (std::size_t end = folder.size(); end != std::string::npos;) {
    end = path.find('/', end + 1);
    std::error_code missing;
    const auto status = std::filesystem::symlink_status(path.substr(0, end), missing);
    if (!exists(status)) return true;
    if (!is_directory(status)) return false;
  }
  return false;
}

class Borrower {
 public:
  Borrower(std::string launch_folder, TaskContext& context)
      : launch_folder_(std::move(launch_folder)), context_(context) {}

  void note(const Mention& mention) { roles_[normal(mention.word)].push_back(mention.role); }

  /// Returns the word by which the attempt finds the file.
  std::string borrow(const std::string& word) {
    const std::string source = formatted("{}/{}", launch_folder_, word);
    const Roles& roles = roles_.at(normal(word));
    std::error_code missing;
    if (word.starts_with('/') || !std::filesystem::is_regular_file(source, missing)) return word;
    const std::string& folder = context_.folder().path();
    const bool is_inside = !leads_outside(word);
    const Path place =
        is_inside
            ? Path("file", "", folder) / word
            : Path("file", "", formatted("{}/.unshipped/{}", folder, Path("", "", source).path()));
    if (is_free(folder, place.path())) {
      make_folder(place.parent().path(), 0700);
      provide(source, place.path(), roles);
      context_.report.warnings.push_back(describe_borrowing(word));
    }
    if (is_inside) return word;
    return is_only_run(source, roles) ? source : place.path();
  }

  static bool leads_outside(const std::string& word) { return normal(word).starts_with("../"); }

 private:
  static std::string normal(const std::string& word) { return Path("", "", word).path(); }

  std::string describe_borrowing(const std::string& word) {
    if (const auto link = ShippedNames(context_.conf()).link_of_source(word)) {
      return formatted("{} is shipped as {}, and must be called so on a cluster", in_quotes(word),
                       in_quotes(*link));
    }
    const std::string name = Path("", "", word).name();
    return formatted(
        "{} was not shipped, but is found in the launch folder; a cluster needs -files {}{}",
        in_quotes(word), printable(shell_quoted(uri_escaped(word))),
        name == normal(word) ? "" : formatted(", and it must then be called {}", in_quotes(name)));
  }

  static bool is_only_run(const std::string& source, const Roles& roles) {
    return std::ranges::all_of(roles, [&](auto role) { return needs_real_path(source, role); });
  }

  void provide(const std::string& source, const std::string& place, const Roles& roles) {
    std::error_code error;
    if (::access(source.c_str(), R_OK) != 0) {
      // It cannot be copied, and the command may mean something else by the word.
      if (::access(source.c_str(), W_OK) != 0)
        std::filesystem::create_symlink(source, place, error);
    } else if (is_only_run(source, roles)) {
      std::filesystem::create_symlink(source, place, error);
    } else if (may_execute(source) || std::filesystem::file_size(source) > kLargestPrivateCopy) {
      // A program that a thread has just written can be too busy to start (ETXTBSY).
      std::filesystem::create_symlink(context_.spec().side_files->snapshot_of(source), place,
                                      error);
    } else {
      std::filesystem::copy_file(source, place, error);
    }
    if (error) {
      throw SystemError(error.value(), formatted("cannot give the task {}", in_quotes(source)));
    }
  }

  std::string launch_folder_;
  TaskContext& context_;
  std::map<std::string, Roles> roles_;
};

}  // namespace

void borrow_unshipped_files(std::vector<std::string>& words, TaskContext& context) {
  const std::string& launch_folder = context.spec().plan.spec.launch_folder;
  if (launch_folder.empty()) return;
  Borrower borrower(launch_folder, context);
  const std::vector<Mention> mentions = mentions_in(words);
  for (const Mention& mention : mentions) borrower.note(mention);
  for (const Mention& mention : mentions) {
    if (!Borrower::leads_outside(mention.word)) borrower.borrow(mention.word);
  }
  for (std::string& word : words) {
    if (Borrower::leads_outside(word)) word = borrower.borrow(word);
  }
}

}  // namespace quern
