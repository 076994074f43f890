#include "base/scheduling.hpp"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <thread>

namespace quern {
namespace {

/// The calling thread's `sched_runtime`, which a kernel before 6.12 gives as 0.
std::uint64_t turn_in_nanoseconds() {
  std::array<std::uint64_t, 6> attributes{};
  EXPECT_EQ(::syscall(SYS_sched_getattr, 0, attributes.data(), sizeof attributes, 0), 0);
  return attributes[3];
}

TEST(LongTurns, ChangeOnlyTheCallingThread) {
  const std::uint64_t usual = turn_in_nanoseconds();
  if (usual == 0) GTEST_SKIP() << "this kernel's turns are all alike";
  std::jthread([] {
    ask_for_long_turns();
    EXPECT_EQ(turn_in_nanoseconds(), 100'000'000U);
  }).join();
  EXPECT_EQ(turn_in_nanoseconds(), usual);
}

TEST(LongTurns, KeepTheUsersPolicyAndNiceness) {
  std::jthread([] {
    const auto thread = static_cast<id_t>(::gettid());
    const sched_param none{};
    ASSERT_EQ(::sched_setscheduler(0, SCHED_BATCH, &none), 0);
    ASSERT_EQ(::setpriority(PRIO_PROCESS, thread, 19), 0);
    ask_for_long_turns();
    EXPECT_EQ(::sched_getscheduler(0), SCHED_BATCH);
    EXPECT_EQ(::getpriority(PRIO_PROCESS, thread), 19);
  }).join();
}

}  // namespace
}  // namespace quern
