#include "exec/yarn/start_failure.hpp"

#include <set>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "exec/yarn/shipped_program.hpp"

namespace quern::yarn {
namespace {

/// The portable release needs glibc 2.28.
constexpr int kOldestGlibc = 28;

/// The versions of glibc that the loader needed and the node's C library lacks.
struct MissingGlibc {
  std::set<int> releases;       ///< 34 stands for glibc 2.34.
  std::set<std::string> files;  ///< The shipped files that need them.
};

std::string_view text_between(std::string_view text, std::string_view before, const char* enders) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find_first_of(enders));
}

/// The loader says "version `GLIBC_2.34' not found (required by FILE)". It says the same of a
/// user's own commands, which are not in the shipped folder and which no other Quern would mend.
MissingGlibc find_missing_glibc(std::string_view said) {
  const std::string folder = formatted("{}/", ShippedProgram::kFolderLink);
  MissingGlibc missing;
  for (const std::string& line : split(said, '\n')) {
    const auto release = parse_number<int>(text_between(line, "version `GLIBC_2.", ".'"));
    const std::string_view file =
        text_between(text_between(line, "(required by ", ")"), folder, "");
    if (!release || file.empty()) continue;
    missing.releases.insert(*release);
    missing.files.emplace(file);
  }
  return missing;
}

std::string explain_old_glibc(const MissingGlibc& missing, bool is_cpp_job) {
  if (*missing.releases.begin() <= kOldestGlibc) {
    return formatted(
        "the node's C library is older than glibc 2.{}, the oldest that Quern supports; send the "
        "job to newer nodes, or run it on this machine with -D mapreduce.framework.name=local",
        kOldestGlibc);
  }
  const std::string needer = missing.files.contains(std::string(ShippedProgram::kExecutable))
                                 ? "this program"
                                 : "its library " + in_quotes(*missing.files.begin());
  return formatted(
      "the node's C library is older than the glibc 2.{} that {} needs; {}, as \"Older nodes\" in "
      "Quern's docs/install.md shows",
      *missing.releases.rbegin(), needer,
      is_cpp_job ? formatted("build it for glibc 2.{}", kOldestGlibc)
                 : "submit the job with Quern's portable release");
}

/// Whether the shell, dash or bash, has said that the executable is for another architecture.
bool is_other_processor(std::string_view said) {
  const std::string program =
      formatted("{}/{}: ", ShippedProgram::kFolderLink, ShippedProgram::kExecutable);
  const std::string_view reason = text_between(said, program, "\n");
  return reason.starts_with("Exec format error") || reason.starts_with("cannot execute binary");
}

}  // namespace

void explain_start_failure(AttemptReport& report, bool is_cpp_job) {
  const std::string said = report.error + '\n' + report.standard_error;
  if (const MissingGlibc missing = find_missing_glibc(said); !missing.releases.empty()) {
    report.error = explain_old_glibc(missing, is_cpp_job);
  } else if (is_other_processor(said)) {
    report.error =
        "the node has another kind of processor than this program was built for; build and submit "
        "the job on a machine of the nodes' kind";
  }
}

}  // namespace quern::yarn
