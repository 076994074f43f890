#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "base/byte_stream.hpp"

namespace quern {

/// The unread bytes of a stream, for a parser to look at in place. It knows where in its file they
/// lie, and so makes the errors for damage. Memory is taken only as bytes really arrive, so a false
/// length field costs nothing.
class InputBuffer {
 public:
  /// Large enough to spread the cost of a system call, and small enough for the L2 cache.
  static constexpr std::size_t kBlock = 256 << 10;

  /// `subject` names the stream in errors, as in "'/data/a.gz'", and must outlive the buffer.
  /// `likely_length` is how much the caller expects to want: little is read beyond it at first.
  InputBuffer(ByteSource& source, std::string_view subject, std::uint64_t offset = 0,
              std::uint64_t likely_length = kBlock)
      : source_(&source), subject_(subject), offset_(offset), expected_(likely_length) {}

  /// Over bytes that are all at hand.
  InputBuffer(std::string_view bytes, std::string_view subject, std::uint64_t offset = 0)
      : subject_(subject), unread_(bytes), offset_(offset) {}

  /// Lasts, even once skipped, until more is read. Memory's padding follows what a source gave.
  [[nodiscard]] std::string_view view() const { return unread_; }
  [[nodiscard]] std::size_t size() const { return unread_.size(); }
  /// Where the view starts in the stream.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::string_view subject() const { return subject_; }
  /// Whether the view reaches the stream's end, as far as is known without reading.
  [[nodiscard]] bool holds_rest() const { return source_ == nullptr; }

  /// Adds to the view, or returns false at the stream's end. How much it adds depends only on the
  /// stream's bytes and on what was skipped, never on how the source hands them over.
  bool read_more();

  /// Reads until the view has `count` bytes, or returns false if the stream ends first.
  bool fill(std::size_t count) {
    while (size() < count) {
      if (!read_more()) return false;
    }
    return true;
  }
  bool at_end() { return !fill(1); }

  void skip(std::size_t count) {
    unread_.remove_prefix(count);
    offset_ += count;
  }

  /// The next `count` bytes, which are then skipped. It is an error if the stream ends first.
  std::string_view take(std::size_t count) {
    if (!fill(count)) fail_truncated();
    const std::string_view bytes(unread_.data(), count);
    skip(count);
    return bytes;
  }

  [[noreturn]] void fail_truncated() const;
  [[noreturn]] void fail_damaged(std::string_view cause) const { fail_damaged(offset_, cause); }
  [[noreturn]] void fail_damaged(std::uint64_t offset, std::string_view cause) const;
  /// For bytes that are no header of the codec. At a file's start they may well be sound data of
  /// another kind, so only later ones are called damaged.
  [[noreturn]] void fail_no_header(std::uint64_t offset, std::string_view cause) const;

 private:
  ByteSource* source_ = nullptr;
  std::string_view subject_;
  Buffer buffer_;
  std::string_view unread_;
  std::uint64_t offset_;
  std::uint64_t expected_ = 0;
  std::size_t overrun_ = 1024;  // What to read past the expected length; doubles each time.
};

}  // namespace quern
