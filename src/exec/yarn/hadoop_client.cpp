#include "exec/yarn/hadoop_client.hpp"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "base/utf8.hpp"
#include "config/keys/cluster.hpp"
#include "config/keys/job.hpp"
#include "config/keys/s3.hpp"
#include "config/keys/split.hpp"
#include "config/keys/streaming.hpp"
#include "config/resources.hpp"
#include "fs/glob.hpp"
#include "fs/s3/s3.hpp"
#include "fs/webhdfs/webhdfs_file_system.hpp"
#include "jvm/bridge_file_system.hpp"
#include "jvm/bridge_jar.hpp"
#include "jvm/hadoop_installation.hpp"

namespace quern::yarn {
namespace {

constexpr std::size_t kLongestHadoopSetting = 64 << 10;
constexpr std::size_t kLogTail = 1000;
constexpr std::string_view kS3Prefix = "fs.s3a.";

bool fits_xml(std::string_view text) {
  while (!text.empty()) {
    const CodePoint next = first_code_point(text);
    const bool is_control = next.code < ' ' && next.code != '\t' && next.code != '\n';
    if (!next.valid || is_control || next.code == 0xfffe || next.code == 0xffff) return false;
    text.remove_prefix(next.length);
  }
  return true;
}

/// Whether Hadoop is given this setting. Quern's declared settings about records and side files are
/// kept back, since Quern does that work itself and they would mislead Hadoop.
bool is_hadoops_business(std::string_view name) {
  const DeclaredSetting* setting = DeclaredSetting::find(name);
  if (setting == nullptr || setting->scope == SettingScope::kCluster) return true;
  if (name.starts_with(kS3Prefix)) return true;  // On YARN, Hadoop's own connector reaches S3.
  const std::initializer_list<const DeclaredSetting*> shared{&keys::kJobName,
                                                             &keys::kFramework,
                                                             &keys::kDefaultFileSystem,
                                                             &keys::kReducers,
                                                             &keys::kMapAttempts,
                                                             &keys::kReduceAttempts,
                                                             &keys::kTaskTimeout,
                                                             &keys::kMaxSplitLocations,
                                                             &keys::kMapEnvironment,
                                                             &keys::kReduceEnvironment,
                                                             &keys::kChildEnvironment,
                                                             &keys::kMapFailurePercent,
                                                             &keys::kReduceFailurePercent};
  return std::ranges::find(shared, setting) != shared.end();
}

/// Refuses an S3 endpoint that only the environment names. Hadoop's connector may ignore it, and
/// send a job that is meant for a private server to Amazon's bucket of the same name.
void require_same_s3_server(const Path& bucket, const Configuration& conf) {
  if (keys::kS3Endpoint.is_set(conf) ||
      conf.contains(formatted("{}bucket.{}.endpoint", kS3Prefix, bucket.authority()))) {
    return;
  }
  for (const char* variable : {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}) {
    if (!environment_value(variable)) continue;
    fail("on YARN, Hadoop's own connector reaches {}, and it may not read {}; set {} to the same",
         in_quotes(bucket.uri()), variable, keys::kS3Endpoint.name);
  }
}

}  // namespace

bool needs_hadoops_client(const std::string& paths, const Configuration& conf) {
  if (keys::kFramework.get(conf) != "yarn") return false;
  return std::ranges::any_of(split_path_list(paths), [&](const std::string& name) {
    if (name.empty()) return false;
    const Path path(name);
    const Path place = path.scheme().empty() ? default_file_system(conf) : path;
    return !place.is_local() && !(is_on_hdfs(place) && keys::kHasWebHdfs.get(conf));
  });
}

FileSystems::Opener opener_for_driver(const std::string& paths, const Configuration& conf) {
  if (!needs_hadoops_client(paths, conf)) return {};
  return std::bind_front(&HadoopClient::open, std::make_shared<HadoopClient>(conf));
}

HadoopClient::Scratch::Scratch(const Configuration& conf)
    : path(formatted("{}/quern-yarn-{}", std::filesystem::absolute(temporary_folder(conf)).string(),
                     random_token())) {
  make_folder(path, 0700);
}

HadoopClient::Scratch::~Scratch() { remove_tree(path); }

HadoopClient::HadoopClient(const Configuration& conf)
    : conf_(conf),
      patience_ms_(
          static_cast<std::uint64_t>(std::max(keys::kConnectSeconds.get(conf), 1.0) * 1000)),
      scratch_(conf) {
  start(conf);
  configure(conf);
}

HadoopClient::~HadoopClient() {
  constexpr int kExitMs = 2000;
  channel_.reset();
  static_cast<void>(jvm_->exits_within(kExitMs));  // `hadoop jar` has files to remove as it exits.
}

std::uint64_t HadoopClient::probe_yarn() {
  call(formatted("YARN's client cannot use the file system in {}", keys::kDefaultFileSystem.name),
       Call("probe default file system", patience_ms_));
  return call("cannot reach YARN's ResourceManager", Call("probe yarn", patience_ms_)).number();
}

void HadoopClient::start(const Configuration& conf) {
  if (bridge_jar().empty()) {
    fail(
        "this build of Quern cannot run jobs on YARN; install Maven and a JDK, and build it again");
  }
  const std::string jar = scratch_.path + "/quern-bridge.jar";
  replace_file(jar, bridge_jar());
  Command command = hadoop_java_command(conf, jar, "org.quern.bridge.Client");
  command.arguments.push_back(scratch_.path);
  program_ = command.program;

  log_ = Descriptor::open(scratch_.path + "/client.log", O_RDWR | O_CREAT | O_APPEND);
  Pipe calls = Pipe::open("Hadoop's JVM");
  Pipe answers = Pipe::open("Hadoop's JVM");
  command.descriptors = {-1, log_.get(), log_.get(), calls.read_end.get(), answers.write_end.get()};
  command.survives_parent = true;
  jvm_.emplace(command);
  channel_.emplace(std::move(answers.read_end), std::move(calls.write_end));
}

void HadoopClient::configure(const Configuration& conf) {
  Configuration shared;
  for (const auto& [name, entry] : conf.entries()) {
    if (!entry.from_site && is_hadoops_business(name) && fits_xml(name) && fits_xml(entry.value) &&
        entry.value.size() <= kLongestHadoopSetting) {
      shared.set(name, entry.value);
    }
  }
  set_all(shared);
}

void HadoopClient::set_all(const Configuration& conf) {
  Texts names_and_values;
  for (const auto& [name, entry] : conf.entries()) {
    names_and_values.insert(names_and_values.end(), {name, entry.value});
    // A connector before Hadoop 3.3.2 knows only the old names of the settings for encryption.
    const DeclaredSetting* setting = DeclaredSetting::find(name);
    if (setting == nullptr || !name.starts_with(kS3Prefix) || setting->old_names.empty()) continue;
    for (const std::string& old_name : split(setting->old_names, ' '))
      names_and_values.insert(names_and_values.end(), {old_name, entry.value});
  }
  call("Hadoop refused the job's settings", Call("configure", names_and_values));
}

Answer HadoopClient::call(const std::string& what_failed, const WireWriter& message) {
  try {
    return channel_->call(message);
  } catch (const BridgeError& error) {
    error.throw_as(what_failed);
  } catch (const BridgeGone&) {
    const ExitStatus status = jvm_->wait();
    std::string log =
        Descriptor::open(formatted("/proc/self/fd/{}", log_.get()), O_RDONLY).read_to_end();
    if (log.find("NoClassDefFoundError: org/apache/hadoop") != std::string::npos) {
      fail("Hadoop's jars are not on the class path that {} or `hadoop classpath` gives",
           keys::kHadoopClasspath.name);
    }
    log.erase(0, log.size() - std::min(log.size(), kLogTail));
    fail("Hadoop's client, started by {}, {}{}{}", in_quotes(program_), status.describe(),
         trimmed(log).empty() ? "" : ":\n", trimmed(log));
  }
}

std::unique_ptr<FileSystem> HadoopClient::open(const Path& path) {
  const Path root(path.scheme(), path.authority(), "/");
  const bool is_bucket = is_on_s3(root.uri());
  if (is_bucket) require_same_s3_server(root, conf_);
  try {
    call("cannot reach " + in_quotes(root.uri()), Call("probe file system", root, patience_ms_));
  } catch (const Error& error) {
    if (!is_bucket) throw;
    fail(
        "{}\n  On YARN, Hadoop's own connector reaches S3. It takes s3a:// paths, and needs "
        "hadoop-aws on this machine and on the nodes. With -D {}=local, Quern needs neither.",
        error.what(), keys::kFramework.name);
  }
  return open_through_bridge(*channel_, root);
}

}  // namespace quern::yarn
