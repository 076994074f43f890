#pragma once

#include <functional>

#include "cli/fs/item.hpp"

/// Writes a copy: whole, on disk, and with no permissions beyond `allowed`.
namespace quern::cli::fs {

enum class Overwrite {
  kNo,
  kYes,
  kKeepingOriginal,  ///< The old file goes to the trash; see may_mean_hdfs.
};

using Fill = std::function<void(ByteSink&)>;

/// Gives `target` what `fill` writes, whole or not at all.
void write_whole(const Item& target, Overwrite overwrite, unsigned allowed, const Fill& fill);

/// Writes a file that is a draft or lies in one. A failure leaves no file.
void write_new(FileSystem& file_system, const Path& path, unsigned allowed, const Fill& fill);

/// Gives a finished draft the target's name, and forces that to disk.
void publish(const Path& draft, const Item& target, Overwrite overwrite);

/// Runs `work`, and removes the draft if that throws.
void discarding_on_failure(FileSystem& file_system, const Path& draft,
                           const std::function<void()>& work);

}  // namespace quern::cli::fs
