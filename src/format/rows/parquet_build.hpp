#pragma once

#include <string_view>

namespace quern {

/// What cmake/parts/parquet.cmake has put into the library.
struct ParquetBuild {
  std::string_view plugin;         ///< A shared object's bytes, or none if Parquet is switched off.
  std::string_view arrow_version;  ///< The release of Arrow that it was built against.
  std::string_view arrow_abi;      ///< What the names of that release's libraries end in.
  std::string_view pip_arguments;  ///< pip's arguments for that wheel, between spaces.
};

ParquetBuild parquet_build();

}  // namespace quern
