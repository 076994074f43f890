#include "base/scheduling.hpp"

// This clashes with <sched.h>, which most of the standard library includes.
#include <linux/sched/types.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace quern {

void give_way() {
  constexpr int kNicer = 5;
  const auto thread = static_cast<id_t>(::gettid());
  ::setpriority(PRIO_PROCESS, thread,
                ::getpriority(PRIO_PROCESS, static_cast<id_t>(::getpid())) + kNicer);
}

void ask_for_long_turns() {
  constexpr unsigned kLongestTurnInNanoseconds = 100'000'000;
  // The policy and the niceness are the user's to choose, and are set by the same call.
  sched_attr attributes{};
  if (::syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  attributes.sched_runtime = kLongestTurnInNanoseconds;
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace quern
