#include "exec/process/worker_driver.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <tuple>
#include <utility>

#include "base/awake_clock.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/reaper.hpp"
#include "base/system.hpp"
#include "config/keys/job.hpp"
#include "config/resources.hpp"
#include "exec/process/worker_messages.hpp"
#include "task/plan_serializer.hpp"

namespace quern {
namespace {

constexpr int kWorkerPollMilliseconds = 100;
/// A worker times its attempts out itself, and is given this much longer to say so.
constexpr double kWorkerGraceSeconds = 3;
/// Standard error is held back this long, and up to this size, in case a failure is about to
/// quote it.
constexpr double kSecondsErrorsAreHeld = 1;
constexpr std::size_t kMostHeldErrors = 64 << 10;

Descriptor memory_file(const char* name) {
  const int number = ::memfd_create(name, MFD_CLOEXEC);
  if (number < 0) fail_errno("cannot start a worker");
  return {number, name};
}

/// One worker process, from its start to its end.
class Worker {
 public:
  Worker(const PlannedJob& job, const TaskFolder& folder, Ledger& ledger, JobObserver& observer,
         std::shared_ptr<Reaper> reaper)
      : ledger_(ledger),
        observer_(observer),
        timeout_(static_cast<double>(keys::kTaskTimeout.get(job.plan.settings)) / 1000),
        is_quiet_(keys::kQuiet.get(job.plan.settings)),
        crash_note_(memory_file("quern-crash-note")),
        reaper_(reaper ? std::move(reaper) : std::make_shared<Reaper>()) {
    const Descriptor orders = memory_file("quern-job");
    orders.write_at(0, worker_orders(job, folder, ledger));
    Pipe events = Pipe::open("the worker's events");
    Pipe errors = Pipe::open("the worker's standard error");
    Command command = worker_command(job, folder);
    command.descriptors = {-1,           STDOUT_FILENO,          errors.write_end.get(),
                           orders.get(), events.write_end.get(), crash_note_.get()};
    process_.emplace(command, reaper_);
    events_ = std::move(events.read_end);
    errors_ = std::move(errors.read_end);
    ::fcntl(errors_.get(), F_SETFL, O_NONBLOCK);
  }

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    show_errors(true);
    process_.reset();
    reaper_->stop();
  }

  /// Returns whether it ran every task. Throws if the job has failed.
  bool follow() {
    // A process that the user's code forked may hold the pipes open after the worker has died.
    for (bool has_exited = false; events_;) {
      throw_if_interrupted();
      std::array<pollfd, 2> pipes{{{errors_.get(), POLLIN, 0}, {events_.get(), POLLIN, 0}}};
      if (::poll(pipes.data(), pipes.size(), has_exited ? 0 : kWorkerPollMilliseconds) < 0)
        continue;
      if (pipes[1].revents == 0) recent_ = {};
      if (pipes[0].revents != 0) read_errors();
      if (pipes[1].revents != 0) {
        read_event();
      } else if (has_exited) {
        break;
      } else if (is_overdue()) {
        return abandon();
      } else {
        has_exited = process_->has_exited();
      }
      if (ledger_.failure()) throw Error(*ledger_.failure());
      if (!unshown_.empty() && clock_.now() - unshown_since_ > kSecondsErrorsAreHeld)
        show_errors(false);
    }
    while (!process_->exits_within(errors_ ? 1 : kWorkerPollMilliseconds)) {
      throw_if_interrupted();
      read_errors();
      if (is_overdue()) return abandon();
    }
    const ExitStatus status = process_->wait();
    read_errors();
    ledger_.note_worker_memory(status.peak_memory);
    if (!finished_) end_running_attempts(status);
    if (ledger_.failure()) throw Error(*ledger_.failure());
    return finished_;
  }

 private:
  struct Running {
    AttemptId id;
    std::uint64_t thread;
    double started;
    TaskLog log;
  };

  using AttemptKey = std::tuple<TaskKind, std::uint32_t, std::uint32_t>;
  static AttemptKey key_of(AttemptId id) { return {id.task.kind, id.task.number, id.number}; }

  /// While tasks run, a worker reports its progress several times a second. So silence means that
  /// it hangs where it cannot watch itself: in a static object's constructor or destructor, say.
  bool is_overdue() {
    return timeout_ > 0 && clock_.now() - last_event_ > timeout_ + kWorkerGraceSeconds;
  }

  /// As on Hadoop, a process that hangs only after its work is done does not fail the job.
  bool abandon() {
    show_errors(true);
    const std::string silence =
        formatted("{} ({} sets that)", human_duration(timeout_), keys::kTaskTimeout.name);
    if (!finished_) {
      fail(
          "the job's worker timed out outside any task, after {}; does a static object's "
          "constructor hang?",
          silence);
    }
    warn(
        formatted("all tasks have succeeded, but their process was killed, since it had not exited "
                  "after {}; does a static object's destructor hang?",
                  silence));
    return true;
  }

  /// Attempts share standard error. It is shown soon after it comes, and goes to the log of every
  /// attempt that may be running.
  void read_errors() {
    std::array<char, 64 << 10> bytes;
    const ssize_t count = errors_ ? ::read(errors_.get(), bytes.data(), bytes.size()) : -1;
    if (count == 0) errors_ = {};
    if (count <= 0) return;
    const std::string_view text(bytes.data(), static_cast<std::size_t>(count));
    recent_.append(text);
    for (const auto& [thread, id] : latest_of_thread_) {
      const auto running = running_.find(key_of(id));
      if (running != running_.end()) running->second.log.append(text);
    }
    if (is_quiet_) return;
    if (unshown_.empty()) unshown_since_ = clock_.now();
    unshown_ += text;
    if (unshown_.size() > kMostHeldErrors) show_errors(unshown_.find('\n') == std::string::npos);
  }

  void show_errors(bool with_unfinished_line) {
    const bool shows_all = with_unfinished_line && !unshown_.empty() && !unshown_.ends_with('\n');
    const std::size_t end = shows_all ? unshown_.size() : unshown_.rfind('\n');
    if (end == std::string::npos) return;
    note(std::string_view(unshown_).substr(0, end));
    unshown_.erase(0, end + 1);
    unshown_since_ = clock_.now();
  }

  /// The message of the attempt's failure will show the end of its log.
  void drop_errors_quoted_by(const AttemptReport& report) {
    const std::string_view quoted = end_of_log(report.standard_error);
    const std::string_view held = end_of_log(unshown_);
    const std::size_t size = std::min(quoted.size(), held.size());
    if (size == 0 || !quoted.ends_with(held.substr(held.size() - size))) return;
    unshown_.resize(static_cast<std::size_t>(held.data() - unshown_.data()) + held.size() - size);
  }

  void read_event() {
    const std::optional<std::string> message = receive_message(events_);
    if (!message) {
      events_ = {};
      return;
    }
    last_event_ = clock_.now();
    WireReader from(*message);
    switch (from.get<WorkerEvent>()) {
      case WorkerEvent::kAttemptStarted: {
        const auto id = from.get<AttemptId>();
        const std::uint64_t thread = from.number();
        running_.emplace(key_of(id), Running{id, thread, epoch_seconds(), recent_});
        latest_of_thread_[thread] = id;
        ledger_.note_start(id);
        return observer_.attempt_started(id);
      }
      case WorkerEvent::kAttemptEnded:
        read_errors();
        return end_attempt(from.get<AttemptReport>());
      case WorkerEvent::kProgress:
        return observer_.progressed({from.real(), from.real()});
      case WorkerEvent::kLog: {
        const auto level = from.get<LogLevel>();
        return log(level, from.text());
      }
      case WorkerEvent::kGivingUp:
        gave_up_ = true;
        return;
      case WorkerEvent::kFinished:
        finished_ = true;
        if (const std::string_view failure = from.text(); !failure.empty()) fail("{}", failure);
    }
  }

  void end_attempt(AttemptReport report) {
    if (const auto running = running_.extract(key_of(report.id))) {
      report.standard_error = running.mapped().log.text();
    }
    if (report.outcome == Outcome::kFailed) drop_errors_quoted_by(report);
    ledger_.note_end(report);
    observer_.attempt_ended(report);
  }

  /// The note of the first thread that crashed.
  [[nodiscard]] std::optional<CrashNote> read_crash_note() const {
    std::optional<CrashNote> first;
    CrashNote next;
    for (std::uint64_t at = 0;
         crash_note_.read_at(at, {reinterpret_cast<char*>(&next), sizeof next}) == sizeof next;
         at += sizeof next) {
      if (!first || (next.attempt == first->attempt && next.has_key)) first = next;
    }
    return first;
  }

  /// With no crash note, as when the kernel kills for memory, every thread's attempt is blamed.
  void end_running_attempts(ExitStatus status) {
    const std::optional<CrashNote> found = read_crash_note();
    const bool has_note = found.has_value();
    const CrashNote crash = found.value_or(CrashNote());
    if (has_note && crash.signal != 0) status.signal = crash.signal;
    const std::string cause =
        formatted("its process {}{}", status.describe(),
                  status.signal == SIGKILL ? "; if memory ran out, try a lower quern.memory" : "");
    bool is_explained = gave_up_;
    for (const auto& [key, running] : std::exchange(running_, {})) {
      const auto latest = latest_of_thread_.find(running.thread);
      const bool is_blamed = !gave_up_ && running.id == (has_note ? crash.attempt : latest->second);
      is_explained = is_explained || is_blamed;
      end_attempt(
          {.id = running.id,
           .outcome = is_blamed ? Outcome::kFailed : Outcome::kKilled,
           .slot = static_cast<std::uint32_t>(std::distance(latest_of_thread_.begin(), latest)),
           .started = running.started,
           .ended = epoch_seconds(),
           .error = is_blamed ? cause : "",
           .standard_error = running.log.text(),
           .is_measured = false,
           .key = is_blamed && crash.has_key
                      ? std::optional(std::string(crash.key.data(), crash.key_size))
                      : std::nullopt});
    }
    if (!is_explained) fail("the job's worker failed outside any task: {}", cause);
  }

  Ledger& ledger_;
  JobObserver& observer_;
  double timeout_;
  bool is_quiet_;
  AwakeClock clock_;
  double last_event_ = 0;
  Descriptor crash_note_;
  std::shared_ptr<Reaper> reaper_;
  Descriptor events_;
  Descriptor errors_;
  std::optional<ChildProcess> process_;
  /// All but each thread's latest are maps that wait for the end of their group.
  std::map<AttemptKey, Running> running_;
  std::map<std::uint64_t, AttemptId> latest_of_thread_;
  /// Standard error that was read while events were waiting. It may come from an attempt whose
  /// start is among those events.
  TaskLog recent_;
  std::string unshown_;
  double unshown_since_ = 0;
  bool gave_up_ = false;
  bool finished_ = false;
};

}  // namespace

Command worker_command(const PlannedJob& job, const TaskFolder& folder) {
  const bool is_own = job.plan.executable == executable_path();
  Command command{.program = is_own ? "/proc/self/exe" : job.plan.executable,
                  .arguments = {job.plan.executable},
                  .environment = current_environment(),
                  .folder = folder.working_folder()};
  command.environment[kTaskVariable] = kWorkerTask;
  command.environment["PWD"] = command.folder;
  folder.add_search_paths(command.environment);
  return command;
}

std::string worker_orders(const PlannedJob& job, const TaskFolder& folder, const Ledger& ledger) {
  JobPlan plan = job.plan;
  Configuration& conf = plan.settings;
  folder.add_task_settings(conf);
  keys::kTemporaryFolder.set(conf, std::filesystem::absolute(temporary_folder(conf)).string());
  WireWriter message;
  message.text(serialize(plan)).number(job.plan.maps.splits.size());
  for (const InputSplit& split : job.plan.maps.splits)
    write_split(message, split, job.file_systems);
  ledger.write(message);
  return WireWriter().text(message.bytes()).bytes();
}

void run_tasks_in_worker(const PlannedJob& job, SideFiles& side_files, Ledger& ledger,
                         JobObserver& observer, std::shared_ptr<Reaper> reaper) {
  for (int number = 0;; ++number) {
    const auto folder = side_files.make_task_folder(formatted("worker_{}", number));
    if (Worker(job, *folder, ledger, observer, std::exchange(reaper, nullptr)).follow()) return;
    if (job.plan.reducers > 0) ledger.forget_maps();
  }
}

}  // namespace quern
