#pragma once

#include <optional>
#include <quern/splits.hpp>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "format/part_types.hpp"
#include "record/record.hpp"

namespace quern {

/// What reading a job's input takes, beyond the settings and the splits.
struct InputSpec {
  JobApi api = JobApi::kMapred;  ///< Whose rules cut the splits, and name the part files.
  std::string record_reader;     ///< What `-inputreader` gave, whole.
  /// The types as which a C++ job reads composites. Unset if it only copies them.
  std::optional<PartTypes> read_as;
  /// A sample has other split boundaries than the job, so they are not checked for quoted fields.
  bool is_sample = false;

  // Planning finds these in the headers of sequence files.
  RecordTypes sequence_types;
  PartTypes copied_parts;
  std::size_t decoder_memory = 0;
  /// The columns of the first CSV or Parquet file, if rows are given as tab-separated fields.
  std::vector<std::string> row_columns;
  QUERN_FIELDS(api, record_reader, read_as, is_sample, sequence_types, copied_parts, decoder_memory,
               row_columns)
};

}  // namespace quern
