#include "base/scheduling.hpp"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace quern {
namespace {

/// The first version of the kernel's `sched_attr`, whose own header clashes with <sched.h>.
struct SchedulingAttributes {
  std::uint32_t size;
  std::uint32_t policy;
  std::uint64_t flags;
  std::int32_t niceness;
  std::uint32_t priority;
  std::uint64_t runtime;
  std::uint64_t deadline;
  std::uint64_t period;
};

}  // namespace

void give_way() {
  constexpr int kNicer = 5;
  const auto thread = static_cast<id_t>(::gettid());
  ::setpriority(PRIO_PROCESS, thread,
                ::getpriority(PRIO_PROCESS, static_cast<id_t>(::getpid())) + kNicer);
}

void ask_for_long_turns() {
  constexpr unsigned kLongestTurnInNanoseconds = 100'000'000;
  // The policy and the niceness are the user's to choose, and are set by the same call.
  SchedulingAttributes attributes{};
  if (::syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  attributes.runtime = kLongestTurnInNanoseconds;
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace quern
