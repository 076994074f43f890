#include "exec/yarn/yarn_executor.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "commit/committer.hpp"
#include "config/keys/cluster.hpp"
#include "config/keys/job.hpp"
#include "config/keys/side_files.hpp"
#include "config/resources.hpp"
#include "exec/yarn/application.hpp"
#include "exec/yarn/cluster_commit.hpp"
#include "exec/yarn/container_task.hpp"
#include "exec/yarn/job_file.hpp"
#include "exec/yarn/shipped_files.hpp"
#include "exec/yarn/shipped_program.hpp"
#include "exec/yarn/stale_files.hpp"

namespace quern::yarn {
namespace {

constexpr std::uint64_t kMebibyte = 1 << 20;
/// What a task's JVM needs beside its heap: classes, compiled code, stacks.
constexpr std::uint64_t kJvmOverhead = 160 * kMebibyte;
constexpr std::uint64_t kLeastRoom = 48 * kMebibyte;

/// The JVM only moves blocks, so it is tuned to start quickly. It reserves little address space,
/// which YARN by default counts against the container too.
std::string task_jvm_options(const Configuration& conf) {
  return formatted(
      "-Xms16m -Xmx{}m -XX:TieredStopAtLevel=1 -XX:CompressedClassSpaceSize=64m "
      "-XX:ReservedCodeCacheSize=32m",
      keys::kYarnHeap.get(conf).bytes / kMebibyte);
}

/// A third of what the JVM leaves is for the user's own code, unless `quern.memory` says otherwise.
ContainerShare share_of(WireReader& sizes, std::string_view phase, const Configuration& conf) {
  const std::uint64_t container = sizes.number() * kMebibyte;
  const std::uint64_t cores = std::max<std::uint64_t>(sizes.number(), 1);
  const std::uint64_t jvm = keys::kYarnHeap.get(conf).bytes + kJvmOverhead;
  if (container < jvm + kLeastRoom) {
    fail(
        "mapreduce.{}.memory.mb is {}, which leaves a task no room beside Hadoop's JVM; give at "
        "least {}",
        phase, container / kMebibyte, (jvm + kLeastRoom) / kMebibyte);
  }
  const std::uint64_t room = container - jvm;
  const std::uint64_t wanted = keys::kMemory.find(conf).value_or(ByteSize{room / 3 * 2}).bytes;
  if (wanted > room && keys::kMemory.is_set_by_job(conf)) {
    warn(formatted("{} is lowered to {} to fit the container; mapreduce.{}.memory.mb sets its size",
                   keys::kMemory.name, human_bytes(room), phase));
  }
  return {std::min(wanted, room), cores};
}

/// The roots of the file systems that tasks will use, for which they may need tokens.
std::set<Path> file_systems_of(const PlannedJob& job) {
  std::set<Path> roots;
  const auto add = [&](const Path& path) {
    // A split of generated rows names no file.
    if (!path.scheme().empty()) roots.emplace(path.scheme(), path.authority(), "/");
  };
  add(job.plan.work_folder);
  for (const InputSplit& split : job.plan.maps.splits) {
    for (const FileRange& range : split.ranges) add(Path(range.path));
  }
  return roots;
}

class YarnExecutor final : public Executor {
 public:
  explicit YarnExecutor(const Configuration& conf) : client_(conf) {
    if (client_.probe_yarn() == 0)
      warn("the cluster has no working NodeManager; the job will wait for one");
  }

  FileSystems::Opener opener() override { return std::bind_front(&HadoopClient::open, &client_); }

  Counters run(PlannedJob& job, JobObserver& observer) override {
    JobPlan& plan = job.plan;
    plan.maps.setting_for_all_cores.clear();
    // A bad value must be refused before the job is submitted.
    static_cast<void>(keys::kPollInterval.get_within(plan.settings, 1));
    if (!keys::kJobName.is_set(plan.settings))
      keys::kJobName.set(plan.settings, Path(executable_path()).name());
    client_.configure(plan.settings);
    JobFile file = describe_containers(plan);
    const std::unique_ptr<SideFiles> held = ship_side_files_of(job, file);
    const ShippedProgram program = ship_program(plan.settings, job.file_systems);
    resources_.add(program.folder, ShippedProgram::kFolderLink, SideFile::Kind::kFile);
    resources_.add(program.jar, ShippedProgram::kJarLink, SideFile::Kind::kFile);

    const HangUpsIgnored outlives_terminal;
    const JobFolder folder = JobFolder::make(job.file_systems, plan.settings);
    try {
      submit(job, std::move(file), folder);
    } catch (const std::exception&) {
      folder.remove();
      throw;
    }
    job.output->hand_over();
    Application application(client_, job.file_systems, plan, folder, observer);
    // YARN has the job now, so whatever stops the client must kill it too, except for JobLost.
    try {
      if (!keys::kQuiet.get(plan.settings))
        note(formatted("The url to track the job: {}", job.cluster->url));
      observer.job_started(job, nullptr);
      remove_stale_files(client_, job.file_systems, program.jar.parent());
      plan.background = plan.background && interrupt_signal() == 0;  // Ctrl-C kills it.
      if (plan.background) return leave(plan);
      application.wait_for_end();
    } catch (const JobLost&) {
      throw;
    } catch (const std::exception&) {
      return application.stop(std::current_exception());
    }
    return application.conclude();
  }

 private:
  static Counters leave(const JobPlan& plan) {
    note(formatted(
        "The job goes on by itself. See 'quern jobs {0}', or stop it by 'quern kill {0}'.",
        plan.id));
    try {
      if (log_style() == LogStyle::kQuern) print(plan.id + '\n');
    } catch (const Error& error) {
      throw JobLost(error.what());  // The job goes on, so its record must not end as failed.
    }
    return Counters::lost();
  }

  JobFile describe_containers(const JobPlan& plan) {
    Answer sizes = client_.call("cannot size the containers", Call("container sizes"));
    JobFile file{.map = share_of(sizes, "map", plan.settings), .maps = plan.maps.splits.size()};
    if (plan.reducers > 0) file.reduce = share_of(sizes, "reduce", plan.settings);
    return file;
  }

  /// The result must last until the job has been submitted.
  std::unique_ptr<SideFiles> ship_side_files_of(PlannedJob& job, JobFile& file) {
    const std::vector<SideFile> side_files = list_side_files(job.plan.settings, job.file_systems);
    job.kind.check_for_cluster(job.plan, side_files);
    WireWriter description;
    auto held =
        ship_side_files(side_files, job.plan.settings, job.file_systems, resources_, description);
    describe_side_files(side_files, job.plan.settings);
    file.side_files = description.bytes();
    return held;
  }

  /// Gives the job its id and its address.
  void submit(PlannedJob& job, JobFile file, const JobFolder& folder) {
    JobPlan& plan = job.plan;
    std::set<Path> roots = file_systems_of(job);
    if (std::ranges::any_of(roots, &Path::is_local)) {
      warn("this job's input or output is local, so every node must see it at the same path");
    }
    roots.emplace(folder.path().scheme(), folder.path().authority(), "/");
    file.plan = plan;
    file.job_folder = folder.path().uri();
    resources_.add(folder.write_job_file(file), JobFile::kLink, SideFile::Kind::kFile);
    if (tolerates_failures(plan, TaskKind::kMap)) folder.write_splits(plan.maps.splits);
    client_.set_all(resources_.settings());
    throw_if_interrupted();

    Call call("submit", container_command(), task_jvm_options(plan.settings));
    call.put(roots, plan.maps.splits.size());
    for (const InputSplit& split : plan.maps.splits) {
      WireWriter description;
      write_split(description, split, job.file_systems);
      call.put(description.bytes(), split.length(), split.hosts);
    }
    Answer submitted = client_.call("cannot submit the job", call);
    keys::kJobId.set(plan.settings, plan.id = submitted.text());
    const std::optional<std::string> site = site_folder();
    job.cluster = {site ? std::filesystem::absolute(*site).string() : "", file.job_folder,
                   std::string(submitted.text())};
  }

  HadoopClient client_;
  LocalResources resources_{client_.scratch_folder()};
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Configuration& conf) {
  if (keys::kEncryptIntermediate.get(conf)) {
    fail(
        "{} is true, but Quern would leave map output unencrypted on the nodes' disks; if you may, "
        "set it to false for this job",
        keys::kEncryptIntermediate.name);
  }
  return std::make_unique<YarnExecutor>(conf);
}

}  // namespace quern::yarn
