#include "jvm/frames.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "shuffle/run/stored_record.hpp"

namespace quern {
namespace {

constexpr std::size_t kHeaderSize = 5;

}  // namespace

void RecordFrame::clear() {
  bytes_.clear();
  bytes_.room(kHeaderSize);
  bytes_.advance(kHeaderSize);
}

std::size_t RecordFrame::size() const { return bytes_.size() - kHeaderSize; }

void RecordFrame::add(RecordSpan records) {
  std::size_t most = 0;
  for (const Record& record : records) {
    most += kLongestRecordHeader + record.key.size() + record.value.size();
  }
  char* const start = bytes_.room(most).data();
  char* end = start;
  for (const Record& record : records) end = store_record(record, end);
  bytes_.advance(static_cast<std::size_t>(end - start));
}

RecordSpan take_records(std::string_view& records, std::span<Record> space) {
  const char* at = records.data();
  const char* const end = at + records.size();
  std::size_t count = 0;
  for (; count < space.size() && at < end; ++count) {
    space[count] = stored_record(at);
    at = end_of(space[count]);
  }
  if (at > end) fail("the JVM sent a record that is not whole");
  records = {at, end};
  return space.first(count);
}

FrameChannel::FrameChannel(Descriptor from_java, Descriptor to_java, Waiter wait)
    : from_java_(std::move(from_java)), to_java_(std::move(to_java)), wait_(std::move(wait)) {
  // A frame that fits in the pipe crosses with one switch between the processes.
  constexpr int kPipeSize = 256 << 10;
  for (const int pipe : {from_java_.get(), to_java_.get()}) {
    ::fcntl(pipe, F_SETPIPE_SZ, kPipeSize);
    ::fcntl(pipe, F_SETFL, O_NONBLOCK);
  }
}

void FrameChannel::send(const Message& message) {
  RecordFrame frame;
  frame.add_stored(message.dump(-1, ' ', false, Message::error_handler_t::replace));
  send(FrameKind::kMessage, frame.bytes_);
}

void FrameChannel::send(FrameKind kind, Buffer& frame) {
  if (frame.size() > INT32_MAX)
    fail("{} at once is more than a JVM can take", human_bytes(frame.size()));
  frame.data()[0] = static_cast<char>(kind);
  store_big_endian(static_cast<std::uint32_t>(frame.size() - kHeaderSize), frame.data() + 1);
  for (std::string_view rest = frame.view(); !rest.empty();) {
    const ssize_t count = ::write(to_java_.get(), rest.data(), rest.size());
    if (count < 0 && errno != EAGAIN && errno != EINTR) throw ChannelClosed();
    count < 0 ? wait_(to_java_.get(), POLLOUT)
              : rest.remove_prefix(static_cast<std::size_t>(count));
  }
}

FrameKind FrameChannel::receive(Buffer& content) {
  std::array<char, kHeaderSize> header{};
  read_fully(header);
  const auto size = load_big_endian<std::uint32_t>(header.data() + 1);
  content.clear();
  read_fully(content.room(size).first(size));
  content.advance(size);
  return static_cast<FrameKind>(header[0]);
}

Message FrameChannel::receive_message() {
  Buffer content;
  receive(content);
  return parse_message(content);
}

bool FrameChannel::is_readable() const {
  pollfd readable{from_java_.get(), POLLIN, 0};
  return ::poll(&readable, 1, 0) > 0;
}

void FrameChannel::read_fully(std::span<char> into) {
  while (!into.empty()) {
    const ssize_t count = ::read(from_java_.get(), into.data(), into.size());
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) throw ChannelClosed();
    if (count < 0) {
      wait_(from_java_.get(), POLLIN);
    } else {
      into = into.subspan(static_cast<std::size_t>(count));
    }
  }
}

Message parse_message(const Buffer& content) { return Message::parse(content.view()); }

}  // namespace quern
