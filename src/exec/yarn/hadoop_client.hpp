#pragma once

#include <memory>
#include <optional>
#include <quern/configuration.hpp>

#include "base/process.hpp"
#include "fs/file_systems.hpp"
#include "jvm/bridge_channel.hpp"

namespace quern::yarn {

/// Whether the job runs on YARN and only Hadoop's client can reach some of these paths, which are
/// listed as a job's inputs are.
bool needs_hadoops_client(const std::string& paths, const Configuration& conf);

/// How a driver reaches these paths between its jobs. It starts Hadoop's client only if they need
/// it.
FileSystems::Opener opener_for_driver(const std::string& paths, const Configuration& conf);

/// The JVM through which a client reaches the cluster. It can submit only one job.
class HadoopClient {
 public:
  /// Throws if Java or Hadoop is not there.
  explicit HadoopClient(const Configuration& conf);
  ~HadoopClient();

  /// How many NodeManagers are working. Throws, within seconds, if the ResourceManager is not
  /// there, or if YARN's client cannot use the default file system.
  std::uint64_t probe_yarn();

  /// Gives Hadoop the job's own settings, as far as they are Hadoop's business and fit its XML.
  void configure(const Configuration& conf);
  /// Gives it every one of these.
  void set_all(const Configuration& conf);

  /// Throws "<what_failed>: <cause>".
  Answer call(const std::string& what_failed, const WireWriter& message);

  /// For FileSystems::Opener. Throws, within seconds, if it cannot be reached.
  std::unique_ptr<FileSystem> open(const Path& path);

  /// A private local folder that lasts as long as this object.
  [[nodiscard]] const std::string& scratch_folder() const { return scratch_.path; }

 private:
  struct Scratch {
    explicit Scratch(const Configuration& conf);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();
    std::string path;
  };

  void start(const Configuration& conf);

  Configuration conf_;
  std::uint64_t patience_ms_;
  Scratch scratch_;
  std::string program_;
  Descriptor log_;
  std::optional<ChildProcess> jvm_;
  std::optional<BridgeChannel> channel_;
};

}  // namespace quern::yarn
