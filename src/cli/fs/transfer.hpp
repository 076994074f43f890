#pragma once

#include "base/buffer.hpp"
#include "base/interrupt.hpp"
#include "cli/fs/item.hpp"

namespace quern::cli::fs {

/// The bytes that one command copies. It shows their progress on a terminal, and while it lives a
/// signal stops the copy cleanly.
class Transfer {
 public:
  Transfer();
  ~Transfer();

  /// Copies one version of a file, or all that a pipe gives. Returns how many bytes that was.
  std::uint64_t copy_file(const Item& source, ByteSink& sink);
  void copy_standard_input(ByteSink& sink);

 private:
  /// `length` is for showing progress, and is FileSystem::kToEnd if it is unknown. With
  /// `ends_there`, the copy also stops at that length.
  std::uint64_t copy(ByteSource& source, ByteSink& sink, std::string_view name,
                     std::uint64_t length, bool ends_there = false);
  void show_progress(std::string_view name, std::uint64_t done, std::uint64_t length);

  InterruptScope interrupts_;
  Memory block_;
  double started_;
  double last_shown_;
  std::uint64_t copied_ = 0;
};

}  // namespace quern::cli::fs
