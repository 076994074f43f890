#pragma once

#include <array>
#include <optional>

#include "base/thread_pool.hpp"
#include "codec/codec.hpp"

namespace quern {

/// Has an idle thread decode the next few blocks while its reader is busy with these.
/// Nothing else may use the decoder or its input while this object lives.
class DecodeAhead final : public ByteSource {
 public:
  DecodeAhead(Decoder& decoder, InputBuffer& from) : decoder_(decoder), from_(from) {
    ask_for_next();
  }

  std::size_t read(std::span<char> into) override;
  /// Where the decoder stood in its input after the block being read: never a matter of timing.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

 private:
  struct Block {
    Memory memory{InputBuffer::kBlock};
    std::size_t size = 0;  ///< Short of the memory's only at the end.
    std::uint64_t offset = 0;
  };
  /// Enough work to be worth waking a thread.
  using Blocks = std::array<Block, 4>;

  void ask_for_next();

  Decoder& decoder_;
  InputBuffer& from_;
  Blocks current_;
  std::size_t taken_ = current_.size();
  std::string_view unread_;
  std::uint64_t offset_ = 0;
  Blocks next_;
  std::optional<BackgroundWork> decoding_;  ///< None after the last block.
};

}  // namespace quern
