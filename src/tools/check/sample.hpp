#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "format/input_format.hpp"
#include "task/pipeline.hpp"

namespace quern {

/// A part of a job's input, the same however it is cut into splits.
class InputSample {
 public:
  /// Plans the job's splits. Takes them all if they hold about `most_bytes` or less. Otherwise it
  /// takes the starts of a few from all over the input, and the whole of any small inputs.
  InputSample(const JobKind& kind, JobPlan& plan, FileSystems& file_systems,
              std::uint64_t most_bytes);

  /// "all 12 KiB of the input", "4 MiB of the input's 10 GiB".
  [[nodiscard]] std::string describe() const;

  /// Gives `plan` the sample's splits. With several `pieces`, each is cut in about so many, where
  /// other settings or another cluster could cut it.
  void give_splits(JobPlan& plan, std::uint64_t pieces) const;
  [[nodiscard]] std::size_t count_splits(std::uint64_t pieces) const { return cut(pieces).size(); }

  /// Reads as `format` does, but only the start of a file that is too long and cannot be cut.
  [[nodiscard]] std::unique_ptr<InputFormat> limit(std::unique_ptr<InputFormat> format) const;

 private:
  struct Piece {
    std::size_t input;  ///< Which `-inputmapper` it belongs to, or 0 if the job has none.
    std::vector<FileRange> ranges;
  };

  void find_cuttable_files(const JobKind& kind, JobPlan plan, FileSystems& file_systems);
  void keep_coarse_files_uncut(const InputSplit& split, const JobKind& kind, const JobPlan& plan,
                               FileSystems& file_systems);
  /// Returns the places in `planned` of the splits to start on.
  std::set<std::size_t> choose_splits(const std::vector<InputSplit>& planned,
                                      const std::map<std::string, std::string>& input_paths,
                                      std::uint64_t most_bytes);
  void take(const InputSplit& split, std::size_t input, std::uint64_t room);
  [[nodiscard]] std::vector<Piece> cut(std::uint64_t pieces) const;

  std::vector<Piece> pieces_;
  std::set<std::string> cuttable_;
  std::set<std::string> whole_files_;
  std::uint64_t input_bytes_ = 0;
  std::uint64_t sampled_bytes_ = 0;
  std::uint64_t bytes_per_split_;
};

}  // namespace quern
