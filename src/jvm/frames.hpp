#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <quern/error.hpp>

#include "base/descriptor.hpp"
#include "record/record.hpp"

/// How the engine talks to the JVMs of a Java job. A frame is a byte for its kind, the length of
/// its content in four bytes, big-endian, and that content. A message is a JSON object whose `op`
/// says what it is. Records lie one after another: the key's and the value's length as varints,
/// then both.
namespace quern {

using Message = nlohmann::json;

enum class FrameKind : char { kMessage, kRecords };

/// The JVM at the other end has gone.
class ChannelClosed : public Error {
 public:
  ChannelClosed() : Error("the JVM ended unexpectedly") {}
};

/// A frame of records that is being made.
class RecordFrame {
 public:
  RecordFrame() { clear(); }

  void clear();
  void add(RecordSpan records);
  /// Records that have the frame's form already.
  void add_stored(std::string_view records) { bytes_.append(records); }
  [[nodiscard]] std::size_t size() const;

 private:
  friend class FrameChannel;
  Buffer bytes_;
};

/// Takes the next batch off the front of a frame's records, which must be followed by padding.
RecordSpan take_records(std::string_view& records, std::span<Record> space);

/// Frames to and from a JVM, over two pipes. Not thread-safe.
class FrameChannel {
 public:
  /// Returns when a descriptor may be ready for these `poll` events, or throws to give up.
  using Waiter = std::function<void(int descriptor, short events)>;

  FrameChannel(Descriptor from_java, Descriptor to_java, Waiter wait);

  /// These throw ChannelClosed.
  void send(const Message& message);
  void send(RecordFrame& frame) { send(FrameKind::kRecords, frame.bytes_); }
  FrameKind receive(Buffer& content);
  Message receive_message();

  /// Whether a frame, or the end of the channel, has begun to arrive.
  [[nodiscard]] bool is_readable() const;

 private:
  void send(FrameKind kind, Buffer& frame);
  void read_fully(std::span<char> into);

  Descriptor from_java_;
  Descriptor to_java_;
  Waiter wait_;
};

Message parse_message(const Buffer& content);

}  // namespace quern
