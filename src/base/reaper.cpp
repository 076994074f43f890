#include "base/reaper.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string_view>

#include "base/error.hpp"
#include "base/reaper_messages.hpp"
#include "base/reaper_process.hpp"
#include "base/spawn.hpp"

namespace quern {
namespace {

std::array<Descriptor, 2> open_socket_pair(int type, const std::string& name) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_errno("cannot start", name);
  }
  return {Descriptor(ends[0], name), Descriptor(ends[1], name)};
}

/// The priority puts this before the program's static objects, which may be large or have side
/// effects. The C library passes a constructor the arguments of `main`.
[[gnu::constructor(101)]] void become_reaper_if_asked(int count, char** arguments) {
  if (count == 1 && std::string_view(arguments[0]) == kReaperName) ::_exit(run_as_reaper());
}

}  // namespace

Reaper::Reaper() {
  auto [own_end, reapers_end] = open_socket_pair(SOCK_STREAM, kReaperName);
  orders_ = std::move(own_end);
  Command command{"/proc/self/exe", {kReaperName}, current_environment()};
  command.descriptors = {-1, -1, -1, reapers_end.get()};
  sigset_t all;
  ::sigfillset(&all);
  id_ = spawn(command, all);
}

Reaper::~Reaper() {
  stop();
  // This fails, harmlessly, if the program ignores SIGCHLD or has reaped the helper itself.
  TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
}

void Reaper::stop() {
  if (!orders_) return;
  // Unlike closing, this is heard even if a fork of the program holds a copy of the socket.
  ::shutdown(orders_.get(), SHUT_WR);
  if (!wait_for_hang_up(orders_, 2 * kLongestKillSeconds)) ::kill(id_, SIGKILL);
  orders_ = {};
}

std::shared_ptr<Reaper> Reaper::shared() {
  static std::mutex mutex;
  static std::weak_ptr<Reaper> current;
  const std::lock_guard lock(mutex);
  std::shared_ptr<Reaper> reaper = current.lock();
  if (!reaper) current = reaper = std::make_shared<Reaper>();
  return reaper;
}

Descriptor Reaper::start(const Command& command) {
  auto [own_end, reapers_end] = open_socket_pair(SOCK_SEQPACKET, command.program);
  const std::lock_guard lock(mutex_);
  send_order(orders_, command, reapers_end);
  return std::move(own_end);
}

}  // namespace quern
