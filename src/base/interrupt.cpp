#include "base/interrupt.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>

namespace quern {
namespace {

constexpr std::array kHandledSignals{SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};

std::atomic<int> received_signal{0};
std::atomic<pid_t> process_with_scopes{0};

std::mutex scopes_mutex;
int open_scopes = 0;
bool is_signal_reported = false;
int hang_up_ignorers = 0;
struct sigaction hang_up_action {};  ///< As it was before the first HangUpsIgnored.

bool fails_a_write(int signal) { return signal == SIGPIPE || signal == SIGXFSZ; }

void on_signal(int signal) {
  if (::getpid() != process_with_scopes) {
    // A child that the program forked has inherited this handler, but runs no job.
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
  } else if (!fails_a_write(signal)) {
    received_signal = signal;
  }
}

/// Changes the handler of each signal that has the handler `from`.
void replace_handlers(sighandler_t from, sighandler_t to) {
  for (const int signal : kHandledSignals) {
    struct sigaction current {};
    ::sigaction(signal, nullptr, &current);
    if (current.sa_handler != from) continue;
    struct sigaction action {};
    action.sa_handler = to;
    action.sa_flags = fails_a_write(signal) ? SA_RESTART : static_cast<int>(SA_RESETHAND);
    ::sigaction(signal, &action, nullptr);
  }
}

}  // namespace

InterruptScope::InterruptScope() {
  const std::lock_guard lock(scopes_mutex);
  if (open_scopes++ > 0) return;
  process_with_scopes = ::getpid();
  replace_handlers(SIG_DFL, on_signal);
}

InterruptScope::~InterruptScope() {
  const std::lock_guard lock(scopes_mutex);
  if (received_signal != 0 && std::uncaught_exceptions() > exceptions_at_start_) {
    is_signal_reported = true;
  }
  if (--open_scopes > 0) return;
  replace_handlers(on_signal, SIG_DFL);
  const int signal = received_signal.exchange(0);
  if (!std::exchange(is_signal_reported, false) && signal != 0) ::kill(::getpid(), signal);
}

HangUpsIgnored::HangUpsIgnored() {
  const std::lock_guard lock(scopes_mutex);
  if (hang_up_ignorers++ > 0) return;
  ::sigaction(SIGHUP, nullptr, &hang_up_action);
  if (hang_up_action.sa_handler == on_signal) static_cast<void>(std::signal(SIGHUP, SIG_IGN));
}

HangUpsIgnored::~HangUpsIgnored() {
  const std::lock_guard lock(scopes_mutex);
  if (--hang_up_ignorers == 0 && hang_up_action.sa_handler == on_signal) {
    ::sigaction(SIGHUP, &hang_up_action, nullptr);
  }
}

int interrupt_signal() { return received_signal.load(std::memory_order_relaxed); }

}  // namespace quern
