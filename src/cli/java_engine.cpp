#include <poll.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/subcommands.hpp"
#include "config/options.hpp"
#include "engine/run_job.hpp"
#include "kinds/java/java_job.hpp"

namespace quern::cli {
namespace {

/// Runs the jobs of the driver at the other end of standard input and output.
///
/// The driver sends `warm_up`, `submit` and `kill`. For each job the engine sends `set_up` and
/// `commit`, to each of which it awaits a `reply`; `progress` and `attempt`; and last `ended`.
class Engine final : public JavaDriver {
 public:
  Engine(std::shared_ptr<JvmPool> pool, const Configuration& conf)
      : pool_(std::move(pool)),
        conf_(conf),
        channel_({STDIN_FILENO, "the driver"}, {STDOUT_FILENO, "the driver"},
                 [](int descriptor, short events) {
                   pollfd wanted{descriptor, events, 0};
                   ::poll(&wanted, 1, -1);
                 }) {}

  /// Ends by ChannelClosed, when the driver has gone.
  [[noreturn]] void serve() {
    channel_.send(Message{{"op", "ready"}, {"scratch", pool_->scratch_folder()}});
    while (true) {
      const Message message = channel_.receive_message();
      if (message.at("op") == "warm_up") warm_up();
      if (message.at("op") == "submit") channel_.send(run(message));
    }
  }

  void set_up(const JavaHost& host) override {
    call({{"op", "set_up"}, {"redirects", host.redirects}, {"output", host.output}});
    stop_if_killed();
  }

  void commit() override {
    stop_if_killed();
    call({{"op", "commit"}});
  }

 private:
  class Reporter final : public JobObserver {
   public:
    Reporter(Engine& engine, const JavaJob& job)
        : engine_(engine), job_(job.plan.id), finished_(*job.finished) {}

    void progressed(JobProgress progress) override {
      engine_.tell({{"op", "progress"}, {"map", progress.map}, {"reduce", progress.reduce}});
      engine_.stop_if_killed();
    }

    void attempt_ended(const AttemptReport& report) override {
      finished_.attempt_ended(report);
      engine_.tell({{"op", "attempt"},
                    {"id", report.id.name(job_)},
                    {"has_succeeded", report.outcome == Outcome::kSucceeded},
                    {"error", report.error},
                    {"status", report.status},
                    {"started_ms", static_cast<std::int64_t>(1000 * report.started)},
                    {"ended_ms", static_cast<std::int64_t>(1000 * report.ended)},
                    {"counters", counter_list(report.counters)}});
    }

   private:
    Engine& engine_;
    std::string job_;
    FinishedTasks& finished_;
  };

  void warm_up() {
    try {
      pool_->warm_up(jvm_options(conf_, TaskKind::kMap));
    } catch (const Error&) {
      return;  // A job will meet the same bad setting, and report it.
    }
  }

  /// Returns the `ended` message.
  Message run(const Message& submission) {
    is_killed_ = false;
    Message ended{{"op", "ended"}};
    try {
      JavaJob job = submitted_java_job(submission, pool_, *this);
      Reporter reporter(*this, job);
      ended["counters"] = counter_list(run_job(std::move(job.plan), *job.kind, &reporter));
      ended["statics"] = job.finished->statics();
    } catch (const std::exception& error) {
      ended["error"] = is_killed_ ? "the job was killed" : error.what();
      log(LogLevel::kError, ended["error"].get<std::string>());
    }
    return ended;
  }

  void tell(const Message& message) {
    try {
      channel_.send(message);
    } catch (const ChannelClosed&) {
      is_killed_ = true;
    }
  }

  /// The driver's next message during a job. Notes a `kill`, which may come at any time.
  Message receive() {
    Message message = channel_.receive_message();
    if (message.at("op") == "kill") is_killed_ = true;
    return message;
  }

  void call(const Message& message) {
    channel_.send(message);
    Message reply = receive();
    while (reply.at("op") != "reply") reply = receive();
    if (reply.contains("error")) fail("{}", reply.at("error").get<std::string>());
  }

  void stop_if_killed() {
    try {
      while (channel_.is_readable()) receive();
    } catch (const ChannelClosed&) {
      is_killed_ = true;
    }
    if (is_killed_) throw Interrupted();
  }

  std::shared_ptr<JvmPool> pool_;
  const Configuration& conf_;
  FrameChannel channel_;
  bool is_killed_ = false;
};

}  // namespace

int run_java_engine(Words words) {
  if (words.empty() || ::isatty(STDIN_FILENO) == 1)
    fail_usage("'java-engine' is for Quern's own use");
  if (words[0] == "hadoop") set_log_style(LogStyle::kHadoop);
  Configuration conf = Configuration::from_site_files();
  std::vector<std::string> java =
      parse_options(words.subspan(1), generic_options(conf), UnknownOptions::kKeep);
  // Ctrl-C reaches the driver too. This process ends when the driver closes the channel.
  const InterruptScope interrupts;
  try {
    Engine(std::make_shared<JvmPool>(std::move(java), conf), conf).serve();
  } catch (const ChannelClosed&) {
    return 0;
  }
}

}  // namespace quern::cli
