#pragma once

#include <optional>
#include <string>

#include "base/descriptor.hpp"
#include "fs/file_system.hpp"

namespace quern {

/// A hidden folder that is removed when this object is destroyed. If the process is killed, a local
/// one is removed when the same user next makes a work folder beside it, on the same machine.
class WorkFolder {
 public:
  /// `id` makes the folder's name unique.
  WorkFolder(FileSystem& file_system, const Path& parent, const std::string& id);
  /// Takes over a folder that exists. It holds no lock, so the name must be one that is not swept.
  WorkFolder(FileSystem& file_system, Path path);
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  [[nodiscard]] const Path& path() const { return path_; }
  /// Where it is on this machine, unless it is remote.
  [[nodiscard]] const std::optional<Path>& local_path() const { return local_path_; }

  /// For a folder that has been renamed, or handed to another process: this object leaves it alone.
  void release() { is_owned_ = false; }
  /// Keeps the folder for good, under `name` if it can be renamed, and returns where it is.
  Path keep_as(const std::string& name);

 private:
  void make_and_lock();

  FileSystem& file_system_;
  Path path_;
  std::optional<Path> local_path_;
  Descriptor lock_;
  bool is_owned_ = true;
};

/// While the result holds a descriptor, no job sweeps that local folder away. It holds none if the
/// folder has gone or another process has locked it.
Descriptor try_lock_folder(const std::string& path);

}  // namespace quern
