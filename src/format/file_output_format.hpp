#pragma once

#include <memory>
#include <string>

#include "format/output_file.hpp"
#include "format/output_format.hpp"

namespace quern {

/// What an output format is made from.
struct OutputChoices {
  const Configuration& conf;
  RecordTypes types;
  const PartTypes& parts;
  FileSystems& file_systems;
  bool lazy;  ///< A task that writes no record makes no file.
};

/// The base of the formats that write files. It applies the job's settings for compression,
/// durability and lazy output.
class FileOutputFormat : public OutputFormat {
 public:
  [[nodiscard]] std::size_t writer_memory() const override { return encoder_memory_; }

 protected:
  explicit FileOutputFormat(const OutputChoices& choices);

  /// Null if the output is not compressed.
  [[nodiscard]] std::unique_ptr<Encoder> make_encoder() const;
  [[nodiscard]] OutputFile file_at(const Path& path, std::unique_ptr<Encoder> encoder) const;
  /// A file that is compressed as a whole, and has its codec's suffix.
  [[nodiscard]] OutputFile encoded_file(const Path& folder, const std::string& name) const;

  Configuration conf_;
  RecordTypes types_;
  const Codec* codec_ = nullptr;

 private:
  FileSystems& file_systems_;
  OutputFile::Options options_;
  std::size_t encoder_memory_ = 0;
};

}  // namespace quern
