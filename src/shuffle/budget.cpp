#include "shuffle/budget.hpp"

#include "base/system.hpp"
#include "config/keys/job.hpp"
#include "config/keys/shuffle.hpp"

namespace quern {
namespace {

/// A task's buffers for input, output, pipes and spills, and its stack.
constexpr std::size_t kTaskOverhead = 1536 << 10;
/// With less than this for each, more tasks only make more and smaller runs.
constexpr std::size_t kLeastTaskMemory = 4 << 20;
constexpr std::size_t kAmpleTaskMemory = 512 << 20;
/// What a task has on Hadoop by default.
constexpr std::size_t kCommandMemory = 1 << 30;
constexpr std::size_t kSmallestShare = 128 << 10;

}  // namespace

Budget Budget::of(const Configuration& conf) {
  const auto given = keys::kMemory.find(conf);
  const std::uint64_t total = given ? given->bytes : usable_memory() / 2;
  const auto wanted = static_cast<std::size_t>(keys::threads_of(conf));
  const std::size_t working = std::min<std::uint64_t>(total / 2, wanted * kAmpleTaskMemory);
  const std::size_t threads = std::clamp<std::size_t>(working / kLeastTaskMemory, 1, wanted);
  // Commands have the half of the machine's memory that the engine leaves.
  const bool is_bounded = given || keys::kThreads.is_set(conf) || threads == 1;
  const std::size_t commands =
      is_bounded ? threads : std::clamp<std::size_t>(total / kCommandMemory, threads, 2 * threads);
  return {.threads = static_cast<int>(threads),
          .extra_commands = static_cast<int>(commands - threads),
          .working = working,
          .retained = total - working,
          .spills = {keys::kTemporaryFolder.find(conf).value_or(
                         environment_value("TMPDIR").value_or("/var/tmp")),
                     keys::kCompressMapOutput.get(conf)}};
}

std::size_t Budget::for_each_of(std::size_t tasks) const {
  const std::size_t share = working / std::max<std::size_t>(tasks, 1);
  return std::max(share - std::min(kTaskOverhead, share / 2), kSmallestShare);
}

}  // namespace quern
