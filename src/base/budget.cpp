#include "base/budget.hpp"

#include <algorithm>

namespace quern {
namespace {

/// A task's buffers for input, output, pipes and spills, and its stack.
constexpr std::size_t kTaskOverhead = 1536 << 10;
/// Tasks with less memory than this would only make more and smaller runs, so fewer run at once.
constexpr std::size_t kLeastTaskMemory = 4 << 20;
constexpr std::size_t kAmpleTaskMemory = 512 << 20;
/// The memory assumed for a Streaming command: what Hadoop gives a task by default.
constexpr std::size_t kCommandMemory = 1 << 30;
constexpr std::size_t kSmallestShare = 128 << 10;
/// A helper has one item of work in hand and one waiting, and so has the task that it helps.
constexpr std::size_t kItemsPerHelper = 3;
/// Writing output that is not compressed needs a few buffers, however many the helpers are.
constexpr std::size_t kPlainOutput = 128 << 10;

}  // namespace

Budget::Budget(std::uint64_t bytes, std::size_t threads, bool may_add_tasks)
    : bytes_(bytes),
      threads_(threads),
      working_(std::min<std::uint64_t>(bytes / 2, threads * kAmpleTaskMemory)) {
  // Users' code has the half of the machine's memory that the engine leaves.
  if (may_add_tasks && threads > 1) {
    extra_tasks_ = std::clamp<std::size_t>(bytes / kCommandMemory, threads, 2 * threads) - threads;
  }
}

Budget Budget::with_decoders(std::size_t decoder_memory) const {
  Budget wider = *this;
  wider.working_ = std::min<std::uint64_t>(bytes_ / 2, working_ + threads_ * decoder_memory);
  return wider;
}

std::size_t Budget::threads(std::size_t codec_memory) const {
  return std::clamp<std::size_t>(working_ / (kLeastTaskMemory + codec_memory), 1, threads_);
}

std::uint64_t Budget::longest_window() const {
  constexpr std::uint64_t kAlwaysAllowed = 128 << 20;
  return std::max(bytes_ / 2, kAlwaysAllowed);
}

Budget::Shares Budget::shares_of(std::size_t tasks, std::size_t codec_memory,
                                 std::optional<std::size_t> output_memory) const {
  const std::size_t helpers = threads(codec_memory) - std::min(threads(codec_memory), tasks);
  const std::size_t item = output_memory ? *output_memory + kPlainOutput : kLeastTaskMemory;
  const std::size_t needed = tasks * (kLeastTaskMemory + codec_memory);
  const std::size_t for_helpers = std::min(
      {helpers * kItemsPerHelper * item, working_ / 3, working_ - std::min(working_, needed)});
  const std::size_t share = (working_ - for_helpers) / std::max<std::size_t>(tasks, 1);
  // A lone task whose codec does not fit still needs room to work.
  const std::size_t left =
      std::max(share - std::min(codec_memory, share), std::min(share, kLeastTaskMemory));
  return {std::max(left - std::min(kTaskOverhead, left / 2), kSmallestShare), for_helpers};
}

}  // namespace quern
