#pragma once

#include <memory>

#include "codec/codec.hpp"
#include "fs/file_system.hpp"

namespace quern {

/// A part file, made when first written to or, unless it is lazy, when closed. Idle threads
/// compress and write it, in order, while its writer goes on. The file has the same bytes on any
/// number of threads.
class OutputFile {
 public:
  struct Options {
    Durability durability = Durability::kBuffered;
    bool lazy = false;
  };

  /// `encoder`, if not null, compresses all that is written.
  OutputFile(FileSystem& file_system, Path path, Options options,
             std::unique_ptr<Encoder> encoder = nullptr);
  OutputFile(OutputFile&& other) noexcept;
  ~OutputFile();

  /// Whether a file that gets no record should not exist at all.
  [[nodiscard]] bool is_lazy() const { return is_lazy_; }
  /// The bytes that have been stored: all of them, once it is closed.
  [[nodiscard]] std::uint64_t length() const;

  /// May report the failure of an earlier write.
  void write(std::string_view bytes);
  void close();

 private:
  class Storage;
  class PlainStream;
  class EncodedStream;

  bool is_lazy_;
  bool written_ = false;
  std::unique_ptr<Storage> storage_;
  std::unique_ptr<ByteSink> stream_;
};

/// Handing bytes over to be written costs a copy of them. That pays only if there are so many idle
/// threads that the copy takes no core from other work.
inline constexpr std::size_t kThreadsWorthACopy = 2;

}  // namespace quern
