#include "base/log.hpp"
#include "cli/subcommands.hpp"
#include "engine/run_job.hpp"
#include "kinds/java/java_formats.hpp"
#include "kinds/streaming/streaming_job.hpp"
#include "kinds/streaming/streaming_options.hpp"

namespace quern::cli {
namespace {

constexpr std::string_view kStreamingUsage =
    R"(Usage: quern streaming -input PATH... -output FOLDER [OPTION]...

Runs a Hadoop Streaming job. Options are those of 'mapred streaming', in any order. No shell runs
a command: for pipes and variables, write -mapper "sh -c '...'".

)";

constexpr std::string_view kStreamingExamples = R"(
Examples:
  Count words with two scripts:
    quern streaming -files map.py,reduce.py -mapper map.py -reducer reduce.py -input books -output counts

  Filter lines, with no sort:
    quern streaming -input 'logs/*.gz' -output errors -mapper "awk '/ERROR/'" -numReduceTasks 0

  Sort within 256 MiB:
    quern streaming -D quern.memory=256m -input records -output sorted -mapper cat
)";

}  // namespace

int run_streaming(Words words) {
  if (auto plan = parse_streaming_options(words)) {
    const auto with_java = make_java_formats_job(plan->settings, false);
    run_job(std::move(*plan), with_java ? *with_java : streaming_job());
  } else {
    print(formatted("{}{}{}", kStreamingUsage, describe_streaming_options(), kStreamingExamples));
  }
  return 0;
}

}  // namespace quern::cli
