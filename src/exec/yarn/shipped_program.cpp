#include "exec/yarn/shipped_program.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "codec/deflate.hpp"
#include "config/keys/cluster.hpp"
#include "config/keys/job.hpp"
#include "jvm/bridge_jar.hpp"
#include "side_files/digest.hpp"

namespace quern::yarn {
namespace {

constexpr std::string_view kProgramFolder = "program";
constexpr std::string_view kJarName = ShippedProgram::kJarLink;

/// Files' contents, by their path in the shipment.
using Shipment = std::map<std::string, std::string>;

/// The C library works only with the loader that it came with, so nodes use their own.
bool is_part_of_libc(std::string_view name) {
  constexpr std::array kPrefixes{"ld-",        "libc.",       "libm.",  "libmvec.",
                                 "libdl.",     "libpthread.", "librt.", "libutil.",
                                 "libresolv.", "libanl.",     "libnss_"};
  return std::ranges::any_of(kPrefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

/// Where the program has the C++ runtime linked in, a shared one has come only with a library that
/// was loaded on demand. The nodes' own serves that, and this machine's may need a newer C library.
bool is_borrowed_cpp_runtime(std::string_view name) {
  return (name.starts_with("libstdc++.") || name.starts_with("libgcc_s.")) &&
         ::dlsym(RTLD_NEXT, "__cxa_throw") == nullptr;
}

std::vector<std::string> loaded_libraries() {
  deflate_library_path();  // Loads it: any task may meet gzip.
  std::vector<std::string> paths;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        static_cast<std::vector<std::string>*>(found)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  std::erase_if(paths, [](const std::string& path) {
    // The kernel's library has no folder, and one that the executable holds is loaded from /proc.
    if (path.find('/') == std::string::npos || path.starts_with("/proc/")) return true;
    const std::string name = Path(path).name();
    return is_part_of_libc(name) || is_borrowed_cpp_runtime(name);
  });
  return paths;
}

Shipment gather_shipment() {
  Shipment files{{std::string(kJarName), std::string(bridge_jar())}};
  files[formatted("{}/{}", kProgramFolder, ShippedProgram::kExecutable)] =
      read_file("/proc/self/exe");
  for (const std::string& library : loaded_libraries()) {
    files[formatted("{}/{}", kProgramFolder, Path(library).name())] = read_file(library);
  }
  return files;
}

std::string fingerprint(const Shipment& files) {
  Digest digest;
  for (const auto& [name, content] : files) digest.add_field(name).add_field(content);
  return digest.hex();
}

/// The folder appears whole or not at all; of two jobs that race, either's copy will do.
/// Returns its size.
std::uint64_t upload(const Shipment& files, FileSystem& file_system, const Path& folder) {
  const Path draft =
      folder.parent() / formatted("{}{}", ShippedProgram::kDraftPrefix, random_token());
  std::uint64_t bytes = 0;
  file_system.make_folders(draft);
  try {
    file_system.set_permissions(draft, 0700);
    for (const auto& [name, content] : files) {
      const auto sink = file_system.create(draft / name, Durability::kBuffered);
      sink->write(content);
      sink->close();
      bytes += content.size();
    }
    if (!file_system.rename(draft, folder)) file_system.remove(draft);
  } catch (const Error&) {
    file_system.remove(draft);
    throw;
  }
  return bytes;
}

/// A build's name is predictable, so another user could have left any program under it. This
/// compares its owner with that of a new folder, which shows who this user is to the file system.
void require_own_build(FileSystem& file_system, const FileStatus& build) {
  const Path probe =
      build.path.parent() / formatted("{}{}", ShippedProgram::kDraftPrefix, random_token());
  file_system.make_folders(probe);
  const std::optional<FileStatus> own = file_system.status(probe);
  file_system.remove(probe);
  if (own && own->owner != build.owner) {
    throw SystemError(EACCES, formatted("{} belongs to the user {}", in_quotes(build.path.shown()),
                                        in_quotes(build.owner)));
  }
}

}  // namespace

ShippedProgram ship_program(const Configuration& conf, FileSystems& file_systems) {
  const Shipment files = gather_shipment();
  const Path folder = file_systems.qualify(Path(keys::kYarnFolder.get(conf))) / fingerprint(files);
  FileSystem& file_system = file_systems.of(folder);
  try {
    if (!file_system.status(folder)) {
      const std::uint64_t bytes = upload(files, file_system, folder);
      if (!keys::kQuiet.get(conf))
        note(formatted("Uploaded this build ({}) to {}", human_bytes(bytes), folder.shown()));
    }
    if (const auto build = file_system.status(folder)) require_own_build(file_system, *build);
    file_system.set_times(folder, epoch_milliseconds(), std::nullopt);
  } catch (const SystemError& error) {
    fail("{}; {} can name another folder for Quern's executable", error.what(),
         keys::kYarnFolder.name);
  }
  return {folder / kProgramFolder, folder / kJarName};
}

}  // namespace quern::yarn
