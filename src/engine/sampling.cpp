#include "engine/sampling.hpp"

#include "base/error.hpp"
#include "base/system.hpp"
#include "commit/work_folder.hpp"
#include "config/keys/cluster.hpp"
#include "config/keys/format.hpp"
#include "config/keys/job.hpp"
#include "config/resources.hpp"
#include "engine/run_job.hpp"
#include "exec/yarn/hadoop_client.hpp"

namespace quern {
namespace {

/// Returns the part file of the job that samples the input.
Path run_sample(const JobPlan& plan, const JobKind& kind, int ranges, const Path& output,
                std::string_view framework) {
  JobPlan sampling = plan;
  sampling.background = sampling.prints_output = sampling.spec.total_order = false;
  sampling.spec.input.is_sample = true;
  sampling.spec.input.api = JobApi::kMapreduce;
  for (JobSpec::Input& each : sampling.spec.inputs) each.input.is_sample = true;
  sampling.spec.sample_ranges = static_cast<std::uint32_t>(ranges);
  Configuration& conf = sampling.settings;
  keys::kReducers.set(conf, 1);
  keys::kFramework.set(conf, framework);
  keys::kOutputPath.set(conf, output.uri());
  keys::kOutputFormat.set(conf, "TeraOutputFormat");
  for (const auto* off :
       {&keys::kCompressOutput, &keys::kOutputByKey, &keys::kSyncOutput, &keys::kSpreadInput}) {
    off->set(conf, false);
  }
  try {
    run_internal_job(std::move(sampling), kind);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    fail(
        "{}\n  This was in the sample for the total order, which runs the mapper on many small "
        "parts of the input.",
        error.what());
  }
  return output / "part-r-00000";
}

/// Samples into a folder below `parent` that is private, since the result holds some of the keys.
std::string read_sample(const JobPlan& plan, const JobKind& kind, int ranges,
                        FileSystem& file_system, const Path& parent, std::string_view framework) {
  const WorkFolder scratch(file_system, parent, "quern-sample-" + random_token());
  file_system.set_permissions(scratch.path(), 0700);
  const Path part = run_sample(plan, kind, ranges, scratch.path() / "output", framework);
  std::string bytes(file_system.status(part).value().length, '\0');
  bytes.resize(file_system.open(part, 0, bytes.size())->read_fully(bytes));
  return bytes;
}

}  // namespace

void find_cut_points(const PlannedJob& job) {
  JobPlan& plan = job.plan;
  const int ranges = keys::kReducers.get(plan.settings);
  if (ranges < 2) return;
  // A worker on this machine has no Hadoop client, so input that needs one is sampled on YARN.
  const bool needs_cluster =
      yarn::needs_hadoops_client(keys::kInputPaths.get(plan.settings), plan.settings);
  const Path parent =
      needs_cluster ? job.file_systems.qualify(Path(keys::kYarnFolder.get(plan.settings)))
                    : job.file_systems.qualify_as_local(Path(temporary_folder(plan.settings)));
  const std::string cut_points = read_sample(plan, job.kind, ranges, job.file_systems.of(parent),
                                             parent, needs_cluster ? "yarn" : "local");
  WireReader(cut_points).fill(plan.spec.cut_points.emplace());
}

}  // namespace quern
