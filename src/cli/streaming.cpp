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

constexpr std::string_view kStreamingSettingsAndExamples = R"(
With '-inputformat csv' or '-inputformat parquet', the mapper gets each row as a line of JSON.
Paths may be local, or start with hdfs:, webhdfs:, swebhdfs:, s3:, s3a: or s3n:. The keys and the
server for S3 come from the fs.s3a.* settings or the AWS_* variables.

Some settings for -D; 'quern settings' lists them all:
  quern.threads, quern.memory  The cores and the memory that a local job may use.
  quern.checks=warn            Run the job although a check foretells a wrong result.
  quern.skip.records=N         Set aside up to N records on which a mapper fails, in _skipped/.
  quern.output.exists=replace  Replace an earlier output, once the new one is whole.
  quern.task.folder=launch     Run the tasks in this folder, one at a time.
  quern.rows.as=tsv            Give rows as escaped fields, and not as JSON.
  quern.rows.columns=A,B       Give only these columns.
  quern.rows.encoding=NAME     The encoding of CSV files, if it is not UTF-8.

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
    print(formatted("{}{}{}", kStreamingUsage, describe_streaming_options(),
                    kStreamingSettingsAndExamples));
  }
  return 0;
}

}  // namespace quern::cli
