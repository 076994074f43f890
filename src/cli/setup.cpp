#include <filesystem>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/command_line.hpp"
#include "config/keys/cluster.hpp"
#include "format/rows/parquet_library.hpp"
#include "jvm/hadoop_download.hpp"
#include "jvm/hadoop_installation.hpp"
#include "jvm/java_runtime.hpp"

namespace quern::cli {
namespace {

constexpr std::string_view kSetupHelp = R"(Usage: quern setup java|parquet

Fetches what some jobs need into quern under XDG_DATA_HOME or ~/.local/share.

  java       Hadoop's jars, for 'quern jar', unless a Hadoop is installed. Needs Java and Maven.
  parquet    Apache Arrow's library, for '-inputformat parquet'. Needs pip3.

Examples:
  quern setup java
  quern setup parquet
)";

/// False also if the `hadoop` that is found gives no class path, as a script around Quern does not.
bool has_installed_jars(const Configuration& conf) {
  if (!keys::kHadoopClasspath.is_set(conf) && !find_hadoop()) return false;
  try {
    hadoop_classpath(conf);
    return true;
  } catch (const Interrupted&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

void set_up_java(const Configuration& conf) {
  find_java();
  if (has_installed_jars(conf)) {
    note("Java jobs will use the jars of the Hadoop that is installed.");
  } else if (!std::filesystem::exists(fetched_jars_folder())) {
    note(formatted("Fetching Hadoop's jars through Maven into {}",
                   in_quotes(fetched_jars_folder())));
    fetch_hadoop_jars();
  }
  JavaRuntime(conf).prepare_class_archive();
  note("Ready: 'quern jar JAR' runs a job, and 'quern classpath' is for compiling one.");
}

}  // namespace

int run_setup(Words words) {
  const auto line = read_command_line(words, kSetupHelp, 1);
  if (!line) return 0;
  if (line->operand(0) == "java") {
    set_up_java(line->conf);
  } else if (line->operand(0) == "parquet") {
    set_up_parquet();
    note("Ready: '-inputformat parquet' reads Parquet files.");
  } else {
    fail_usage("say what to set up: 'quern setup java' or 'quern setup parquet'");
  }
  return 0;
}

}  // namespace quern::cli
