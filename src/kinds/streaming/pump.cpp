#include "kinds/streaming/pump.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "base/awake_clock.hpp"
#include "base/error.hpp"
#include "base/reaper.hpp"

namespace quern {
namespace {

constexpr std::size_t kDefaultPipeSize = 64 << 10;
constexpr std::size_t kPipeReadSize = 256 << 10;
/// The pump rests after a round in which no more than this moved.
constexpr std::size_t kTrickle = 32 << 10;
/// A rest should let about this much gather, which leaves most of a large pipe for a burst.
constexpr std::size_t kWorthWaking = 128 << 10;
constexpr int kLongestRestMilliseconds = 16;
/// How soon a quiet attempt notices that it should stop.
constexpr int kPollMilliseconds = 50;

}  // namespace

void Pump::Flow::note(const Descriptor& pipe, std::size_t count) {
  if (bytes < kDefaultPipeSize && bytes + count >= kDefaultPipeSize) large_pipe.enlarge(pipe);
  bytes += count;
}

Pump::Pump(Command command, Ends ends, Heartbeat& heartbeat)
    : ends_(ends), heartbeat_(heartbeat), input_(Pipe::open("a command's input")) {
  Pipe output = Pipe::open("a command's output");
  Pipe errors = Pipe::open("a command's standard error");
  ::fcntl(input_.write_end.get(), F_SETFL, O_NONBLOCK);
  command.descriptors = {input_.read_end.get(), output.write_end.get(), errors.write_end.get()};
  child_.emplace(command, Reaper::shared());
  output_ = std::move(output.read_end);
  errors_ = std::move(errors.read_end);
}

void Pump::feed_in_lockstep() {
  // A pipe of one page has room only when it is empty.
  ::fcntl(input_.write_end.get(), F_SETPIPE_SZ, 1);
  is_in_lockstep_ = true;
}

void Pump::feed_line_by_line(std::uint64_t from, std::uint64_t to) {
  single_lines_from_ = from;
  single_lines_to_ = to;
}

/// Enters lockstep at the first of the single lines, and leaves it after the last. Returns false
/// while the pipe holds too much to be made small.
bool Pump::adjust_pace() {
  if (fed_.bytes < single_lines_from_ || single_lines_to_ == 0 || !input_.write_end) return true;
  const int pipe = input_.write_end.get();
  if (fed_.bytes >= single_lines_to_) {
    ::fcntl(pipe, F_SETPIPE_SZ, usual_pipe_size_);
    single_lines_to_ = 0;
    is_in_lockstep_ = false;
  } else if (!is_in_lockstep_) {
    usual_pipe_size_ = ::fcntl(pipe, F_GETPIPE_SZ);
    if (::fcntl(pipe, F_SETPIPE_SZ, 1) < 0 && errno == EBUSY) return false;
    is_in_lockstep_ = true;
  }
  return true;
}

Pump::Result Pump::run() {
  AwakeClock clock;
  double busy_at = 0;
  while (output_ || errors_ || !child_->has_exited()) {
    heartbeat_.throw_if_stopped();
    const std::uint64_t moved = fed_.bytes + read_.bytes;
    if (serve_pipes()) heartbeat_.beat();
    const double now = clock.now();
    if (fed_.bytes + read_.bytes != moved || !child_->has_exited()) busy_at = now;
    if (now - busy_at > kStragglerSeconds) break;
  }
  const Result result{.status = child_->wait(),
                      .left_output_open = static_cast<bool>(output_),
                      .left_errors_open = static_cast<bool>(errors_)};
  ends_.reporter.finish();
  return result;
}

/// Waits a little for a pipe to be ready, and says whether one was.
bool Pump::serve_pipes() {
  if (!output_ && !errors_ && !input_.write_end) {
    static_cast<void>(child_->exits_within(kPollMilliseconds));
    return false;
  }
  const bool may_feed = adjust_pace();
  std::array<pollfd, 3> pipes{{{may_feed ? input_.write_end.get() : -1, POLLOUT, 0},
                               {output_.get(), POLLIN, 0},
                               {errors_.get(), POLLIN, 0}}};
  const int ready =
      ::poll(pipes.data(), pipes.size(), may_feed && (output_ || errors_) ? kPollMilliseconds : 1);
  if (ready < 0 && errno != EINTR) fail_errno("cannot wait for a command");
  const std::uint64_t before = fed_.bytes + read_.bytes;
  if (pipes[0].revents != 0) feed();
  if (pipes[1].revents != 0) read_output();
  if (pipes[2].revents != 0) read_errors();
  // A script reads and writes a few kilobytes at a time, and waking for each costs both sides more
  // than the bytes do. Large pipes let them gather.
  const std::uint64_t moved = fed_.bytes + read_.bytes - before;
  if (!is_in_lockstep_ && moved > 0 && moved <= kTrickle && pipes[2].revents == 0 &&
      (pipes[0].revents == 0 || (fed_.large_pipe && !unwritten_.empty())) &&
      (pipes[1].revents == 0 || read_.large_pipe)) {
    rest();
  }
  return ready > 0;
}

/// Sleeps so that bytes gather in the pipes: for longer if few did last time, and shorter if many
/// did. Wakes early if the command writes to standard error or closes its output.
void Pump::rest() {
  const std::uint64_t moved = fed_.bytes + read_.bytes;
  const std::uint64_t gathered = moved - std::exchange(moved_before_rest_, moved);
  if (gathered < kWorthWaking) {
    rest_milliseconds_ = std::min(2 * rest_milliseconds_, kLongestRestMilliseconds);
  } else if (gathered > 3 * kWorthWaking) {
    rest_milliseconds_ = std::max(rest_milliseconds_ / 4, 1);
  }
  std::array<pollfd, 2> pipes{{{output_.get(), 0, 0}, {errors_.get(), POLLIN, 0}}};
  ::poll(pipes.data(), pipes.size(), rest_milliseconds_);
}

void Pump::feed() {
  if (unwritten_.empty()) {
    unwritten_ = ends_.input.next(ends_.records_in);
    last_batch_size_ = unwritten_.size();
  }
  if (unwritten_.empty()) {
    all_fed_ = true;
    input_.write_end = {};
    return;
  }
  const ssize_t count = ::write(input_.write_end.get(), unwritten_.data(), size_of_next_write());
  if (count < 0 && errno != EAGAIN && errno != EINTR) fail_errno("cannot write to a command");
  if (count <= 0) return;
  unwritten_.remove_prefix(static_cast<std::size_t>(count));
  if (is_in_lockstep_) {
    fed_.bytes += static_cast<std::size_t>(count);
  } else {
    fed_.note(input_.write_end, static_cast<std::size_t>(count));
  }
}

std::size_t Pump::size_of_next_write() const {
  if (fed_.bytes >= single_lines_to_) return unwritten_.size();
  if (fed_.bytes < single_lines_from_) {
    return std::min<std::uint64_t>(unwritten_.size(), single_lines_from_ - fed_.bytes);
  }
  return std::min(unwritten_.find('\n'), unwritten_.size() - 1) + 1;
}

void Pump::read_output() {
  const std::size_t count = output_.read(undecoded_.room(kPipeReadSize).first(kPipeReadSize));
  undecoded_.advance(count);
  if (count == 0) {
    output_ = {};
    return;
  }
  read_.note(output_, count);
  if (undecoded_.size() < worth_decoding_) return;
  undecoded_.erase_front(ends_.output.take(undecoded_.view(), false, ends_.records_out));
  if (undecoded_.size() > kLongestRecord) {
    fail("a command wrote more than {} with no end of a record", human_bytes(kLongestRecord));
  }
  // Searching a long record again only when it has doubled keeps the time linear.
  worth_decoding_ = std::min(2 * undecoded_.size(), kLongestRecord + 1);
}

void Pump::read_errors() {
  std::array<char, 16 << 10> bytes;
  const std::size_t count = errors_.read(bytes);
  if (count == 0) errors_ = {};
  ends_.reporter.take({bytes.data(), count});
}

void Pump::finish_output() {
  if (!undecoded_.empty()) ends_.output.take(undecoded_.view(), true, ends_.records_out);
}

std::uint64_t Pump::unread_bytes() const {
  int in_pipe = 0;
  ::ioctl(input_.read_end.get(), FIONREAD, &in_pipe);
  return static_cast<std::uint64_t>(in_pipe) + unwritten_.size();
}

bool Pump::has_left_last_batch() const {
  return last_batch_size_ > 0 && unread_bytes() >= last_batch_size_;
}

Pump::InputUse Pump::measure_input() {
  std::uint64_t untaken = 0;
  while (!all_fed_) {
    heartbeat_.beat();
    const std::string_view more = ends_.input.next(ends_.records_in);
    untaken += more.size();
    all_fed_ = more.empty();
  }
  return {fed_.bytes + unwritten_.size() + untaken, unread_bytes() + untaken};
}

}  // namespace quern
