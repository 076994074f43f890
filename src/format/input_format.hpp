#pragma once

#include <memory>
#include <quern/configuration.hpp>
#include <span>

#include "format/input_spec.hpp"
#include "fs/file_systems.hpp"
#include "record/record.hpp"
#include "split/job_splits.hpp"

namespace quern {

/// The records of one split. After the end, `next` and `next_lines` keep returning nothing.
class RecordReader : public RecordSource {
 public:
  /// Bytes taken from storage so far.
  [[nodiscard]] virtual std::uint64_t bytes_read() const = 0;
};

/// One of Hadoop's stock input formats, as the job's settings choose it. One object serves all the
/// tasks of a process, on any thread.
class InputFormat : public Interface {
 public:
  /// Lists the input and plans its splits. Runs once, in the client. It notes what tasks need in
  /// `spec`, and in `conf` only what Hadoop would.
  virtual JobSplits plan(Configuration& conf, InputSpec& spec) = 0;

  /// The types of every split's records. Known once `plan` has run, here or in the client.
  [[nodiscard]] virtual RecordTypes types() const = 0;

  /// Whether a Streaming mapper gets only the values, unless the job says otherwise.
  [[nodiscard]] virtual bool hides_key() const { return false; }

  /// Whether a record's key says where the record starts in its file, and is no part of it.
  [[nodiscard]] virtual bool keys_are_offsets() const { return false; }
  /// The format that reads this split: this one, or in a job with several inputs that of its input.
  virtual InputFormat& format_of(const InputSplit& /*split*/) { return *this; }
  virtual std::unique_ptr<RecordReader> open(const InputSplit& split) = 0;

  /// Makes the checks of some splits' content before any task starts. Tasks check every split.
  virtual void check_early(std::span<const InputSplit> /*splits*/) {}
  /// Called once a mapper has read the split, for the checks that this format's readers cannot
  /// make.
  virtual void check_after_reading(const InputSplit& /*split*/) {}
};

/// Checks the format's settings, and refuses a class that has no native version.
std::unique_ptr<InputFormat> make_input_format(const Configuration& conf, const InputSpec& spec,
                                               FileSystems& file_systems);

bool is_native_input_format(std::string_view name);

/// About how much a reader of any of these splits needs for its codec.
std::size_t reader_memory(std::span<const InputSplit> splits, const InputSpec& spec);

}  // namespace quern
