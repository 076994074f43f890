#pragma once

#include <memory>
#include <quern/configuration.hpp>
#include <string>

#include "format/part_types.hpp"
#include "fs/file_systems.hpp"
#include "record/record.hpp"

namespace quern {

/// One task's output. Destroying it unclosed abandons it.
class RecordWriter : public RecordSink {
 public:
  virtual void close() = 0;
  /// Bytes given to storage; complete once closed.
  [[nodiscard]] virtual std::uint64_t bytes_written() const = 0;
};

/// One of Hadoop's stock output formats, as the job's settings choose it. One object serves all
/// the tasks of a process, on any thread.
class OutputFormat : public Interface {
 public:
  /// Writes only under `folder`. `name` is such as `part-00000`, without a codec's suffix.
  virtual std::unique_ptr<RecordWriter> open(const Path& folder, const std::string& name) = 0;
  /// About how much one writer needs for its codecs and for what it holds back.
  [[nodiscard]] virtual std::size_t writer_memory() const { return 0; }
};

bool is_native_output_format(std::string_view name);

/// Whether the output's files name their types in a header, as sequence files do. They keep a
/// composite's bytes for the next job, and cannot be joined end to end.
bool has_typed_output(const Configuration& conf);

/// Checks the format's settings, and refuses a class or codec that has no native version.
std::unique_ptr<OutputFormat> make_output_format(const Configuration& conf, RecordTypes types,
                                                 const PartTypes& parts, FileSystems& file_systems);

}  // namespace quern
