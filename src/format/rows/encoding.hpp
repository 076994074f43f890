#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "format/split_stream.hpp"

namespace quern {

/// Where the first byte lies that is not UTF-8, or npos.
std::size_t find_bad_utf8(std::string_view text);

/// What `quern.rows.encoding` names.
class TextEncoding {
 public:
  /// Throws if iconv does not know it.
  explicit TextEncoding(const Configuration& conf);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Whether decoding can start at any byte of a file.
  [[nodiscard]] bool is_splittable() const { return is_splittable_; }

  /// The same content as UTF-8. A byte that cannot be decoded becomes 0xff, which is not UTF-8.
  [[nodiscard]] std::unique_ptr<SplitStream> decoded(std::unique_ptr<SplitStream> stream,
                                                     const Path& path) const;

 private:
  std::string name_;
  bool is_utf8_;
  bool is_splittable_;
};

}  // namespace quern
