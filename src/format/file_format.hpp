#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/budget.hpp"
#include "format/input_format.hpp"
#include "format/split_stream.hpp"

namespace quern {

/// What the readers of one job share. Thread-safe.
class InputContext {
 public:
  InputContext(const Configuration& conf, InputSpec spec, FileSystems& file_systems);

  [[nodiscard]] FileSystems& file_systems() const { return file_systems_; }
  [[nodiscard]] const InputSpec& spec() const { return spec_; }
  [[nodiscard]] const Budget& budget() const { return budget_; }
  /// How many tasks the job asks to run at once.
  [[nodiscard]] int threads() const { return threads_; }

  /// The content of the range's file from the range's start, decompressed if its suffix says so.
  [[nodiscard]] std::unique_ptr<SplitStream> open(const FileRange& range) const;

 private:
  FileSystems& file_systems_;
  int threads_;
  InputSpec spec_;
  Budget budget_;
};

/// Reads the records of one range of one file. `plan_input` decides which ranges make up a task.
class FileFormat : public Interface {
 public:
  /// Looks at the input before it is cut, and may note in `spec` what tasks need.
  /// By default, files may be cut at any byte that their codecs allow.
  virtual SplitRules prepare(const std::vector<FileStatus>& /*files*/,
                             const Configuration& /*conf*/, InputSpec& /*spec*/) {
    return {};
  }
  [[nodiscard]] virtual RecordTypes types() const = 0;
  /// See InputFormat::keys_are_offsets.
  [[nodiscard]] virtual bool keys_are_offsets() const { return false; }
  virtual std::unique_ptr<RecordReader> open(const FileRange& range) = 0;

  /// Runs before any task, and makes those of the reader's checks that need only the range's start.
  virtual void check_start(const FileRange& /*range*/) {}

  /// Whether `open` takes any range of a file whose codec cannot start in the middle.
  [[nodiscard]] virtual bool can_spread() const { return false; }
  /// Whether such files are spread if the job does not say. Hadoop's own formats keep them whole.
  [[nodiscard]] virtual bool spreads_by_default() const { return false; }

  /// Whether a planned range is worth a task. Known once `prepare` has run.
  [[nodiscard]] virtual bool has_records(const FileRange& /*range*/) const { return true; }
};

bool any_is_compressed_and_splittable(const std::vector<FileStatus>& files);

}  // namespace quern
