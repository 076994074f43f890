#pragma once

#include <optional>

#include "base/process.hpp"
#include "kinds/streaming/large_pipe.hpp"
#include "kinds/streaming/protocol.hpp"
#include "kinds/streaming/reporter.hpp"

namespace quern {

/// One run of a command. A single thread serves all three of its pipes and never blocks on one, so
/// no order of reading and writing can deadlock it.
class Pump {
 public:
  struct Ends {
    RecordSource& records_in;
    CommandInput& input;
    CommandOutput& output;
    RecordSink& records_out;
    Reporter& reporter;
  };

  struct Result {
    ExitStatus status;
    /// A process that it started kept that pipe open in silence, and has been killed.
    bool left_output_open = false;
    bool left_errors_open = false;
  };

  struct InputUse {
    std::uint64_t bytes;
    std::uint64_t unread_bytes;
  };

  /// How long processes that a command left behind may hold its pipes without writing records.
  static constexpr double kStragglerSeconds = 5;

  /// Starts the command, which is killed if this object goes first.
  Pump(Command command, Ends ends, Heartbeat& heartbeat);

  /// Before `run`: takes more input only when the command has read all that came before.
  void feed_in_lockstep();

  /// Before `run`: between these places in its input, gives the command one line at a time. A
  /// command that buffers its input then reads no further than the line at which it fails.
  void feed_line_by_line(std::uint64_t from, std::uint64_t to);

  Result run();

  /// After `run`: how much of its input the command has read.
  [[nodiscard]] std::uint64_t bytes_read() const {
    return fed_.bytes + unwritten_.size() - unread_bytes();
  }

  /// After `run`: whether the command read nothing of the last input that was taken.
  [[nodiscard]] bool has_left_last_batch() const;

  /// After `run`, unless the command failed: passes on the last of its records.
  void finish_output();

  /// After `run`: how much of its input the command did not read. Reads the rest to find out.
  InputUse measure_input();

 private:
  /// Counts the bytes through a pipe, and enlarges the pipe once they would have filled it.
  struct Flow {
    std::uint64_t bytes = 0;
    LargePipe large_pipe;

    void note(const Descriptor& pipe, std::size_t count);
  };

  bool adjust_pace();
  bool serve_pipes();
  void rest();
  void feed();
  [[nodiscard]] std::size_t size_of_next_write() const;
  void read_output();
  void read_errors();
  /// Bytes that were taken from `records_in`, and that the command has not read.
  [[nodiscard]] std::uint64_t unread_bytes() const;

  Ends ends_;
  Heartbeat& heartbeat_;
  /// Keeping the read end open too is what lets unread bytes be counted.
  Pipe input_;
  Descriptor output_;
  Descriptor errors_;
  std::optional<ChildProcess> child_;
  std::string_view unwritten_;
  std::size_t last_batch_size_ = 0;
  bool is_in_lockstep_ = false;
  std::uint64_t single_lines_from_ = 0;
  std::uint64_t single_lines_to_ = 0;
  int usual_pipe_size_ = 0;
  bool all_fed_ = false;
  int rest_milliseconds_ = 1;
  std::uint64_t moved_before_rest_ = 0;
  Flow fed_;
  Flow read_;
  Buffer undecoded_;
  std::size_t worth_decoding_ = 0;
};

}  // namespace quern
