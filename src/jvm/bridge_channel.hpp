#pragma once

#include <memory>
#include <mutex>
#include <quern/error.hpp>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "base/wire.hpp"
#include "fs/path.hpp"

namespace quern {

/// In the order of Server.Outcome in the bridge.
enum class BridgeOutcome {
  kDone,
  kFailed,
  kNotFound,
  kExists,
  kDenied,
  kNotAFolder,
  kSafeMode,
  kUnreachable,
};

/// An exception that the bridge has caught in Hadoop's JVM.
class BridgeError : public Error {
 public:
  BridgeError(BridgeOutcome outcome, std::string_view message)
      : Error(std::string(message)), outcome_(outcome) {}

  [[nodiscard]] BridgeOutcome outcome() const { return outcome_; }
  /// Throws "<what_failed>: <cause>", as a SystemError where an errno value fits.
  [[noreturn]] void throw_as(const std::string& what_failed) const;

 private:
  BridgeOutcome outcome_;
};

/// The JVM has ended.
class BridgeGone : public Error {
 public:
  BridgeGone() : Error("Hadoop's JVM ended unexpectedly") {}
};

/// The arguments of a call, after its name.
class Call : public WireWriter {
 public:
  explicit Call(std::string_view name, const auto&... arguments) { put(name, arguments...); }
};

using Texts = std::vector<std::string>;

class Answer : public WireReader {
 public:
  explicit Answer(std::string message)
      : Answer(std::make_unique<std::string>(std::move(message))) {}

  std::size_t block_size = 0;  ///< How much of a file came with it.

 private:
  explicit Answer(std::unique_ptr<std::string> message)
      : WireReader(*message), message_(std::move(message)) {}

  std::unique_ptr<std::string> message_;
};

/// Calls into a JVM that runs the bridge's Server, over two pipes. Thread-safe.
class BridgeChannel {
 public:
  static constexpr std::size_t kLargestBlock = 1 << 20;

  BridgeChannel(Descriptor from_java, Descriptor to_java);

  /// Files' contents go beside the messages, uncopied: `block` with the call, and up to the size of
  /// `room` with the answer. Throws BridgeError or BridgeGone.
  Answer call(const WireWriter& message, std::string_view block = {}, std::span<char> room = {});

  /// Waits up to `milliseconds` for the JVM to end, and says whether it has.
  [[nodiscard]] bool ends_within(int milliseconds) const;

 private:
  void receive(std::span<char> into) const;

  std::mutex mutex_;
  Descriptor from_java_;
  Descriptor to_java_;
};

}  // namespace quern
