#include "format/rows/parquet_library.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>
#include <new>
#include <optional>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/process.hpp"
#include "base/shared_library.hpp"
#include "base/system.hpp"
#include "format/rows/parquet_build.hpp"

namespace quern {
namespace {

std::string fetched_arrow_folder() {
  return formatted("{}/arrow-{}", xdg_folder("XDG_DATA_HOME", ".local/share"),
                   parquet_build().arrow_version);
}

std::string arrow_file(std::string_view library) {
  return formatted("lib{}.so.{}", library, parquet_build().arrow_abi);
}

/// A build tree has a link to its Arrow at the top. Anyone may have put a link of that name in a
/// shared folder such as /tmp, so it counts only if it belongs to the owner of the program.
std::optional<std::string> arrow_folder_of_build_tree() {
  struct stat program {};
  if (::stat("/proc/self/exe", &program) != 0) return std::nullopt;
  for (std::filesystem::path folder = executable_path(); folder.has_relative_path();) {
    folder = folder.parent_path();
    const std::string link = folder / "quern-arrow";
    struct stat facts {};
    if (::lstat(link.c_str(), &facts) == 0 && facts.st_uid == program.st_uid) return link;
  }
  return std::nullopt;
}

/// Returns false if there is no such file, and throws if there is one that cannot be loaded.
bool load_if_present(const std::string& library) {
  if (::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr) return true;
  const std::string reason = ::dlerror();
  if (reason.starts_with(library + ":") && !std::filesystem::exists(library)) return false;
  fail(
      "cannot load Apache Arrow: {}. It needs glibc 2.28 and the package libstdc++6. If its files "
      "are damaged, remove their folder and run 'quern setup parquet'",
      printable(reason));
}

bool load_arrow() {
  if (parquet_build().plugin.empty()) {
    fail("this Quern was built without Parquet; configure it with -DQUERN_BUILD_PARQUET=ON");
  }
  const std::string name = arrow_file("parquet");
  const std::optional<std::string> built = arrow_folder_of_build_tree();
  // With no folder, the loader's own search finds the copy that a job on YARN ships.
  return (built && load_if_present(formatted("{}/{}", *built, name))) || load_if_present(name) ||
         load_if_present(formatted("{}/{}", fetched_arrow_folder(), name));
}

auto* load_parquet_plugin() {
  if (!load_arrow()) {
    fail("reading Parquet needs Apache Arrow's library; run 'quern setup parquet' to fetch it");
  }
  // The loader knows a library by its path, so this descriptor's number must never be reused.
  static const Descriptor image(::memfd_create("quern-parquet", MFD_CLOEXEC), "Parquet's plug-in");
  if (!image) fail_errno("cannot load Parquet's plug-in");
  image.write_at(0, parquet_build().plugin);
  const SharedLibrary plugin({formatted("/proc/self/fd/{}", image.get()).c_str()}, "libstdc++6");
  return plugin.function<decltype(parquet_plugin::quern_new_parquet_decoder)>(
      "quern_new_parquet_decoder");
}

/// The libraries have nothing of Python in them, so the wheel for one release of it serves all.
void unpack_pyarrow(const std::string& folder) {
  const ParquetBuild& build = parquet_build();
  // A Quern that pip has installed lies beside that pip, whose folder may not be on the PATH.
  const std::string beside = std::filesystem::path(executable_path()).parent_path();
  std::optional<std::string> pip = find_on_path("pip3", environment_value("PATH").value_or(beside));
  if (!pip) pip = find_on_path("pip3", beside);
  if (!pip) fail("fetching Arrow needs pip3; install it, as by 'apt install python3-pip'");
  std::vector<std::string> words{*pip, "install", "--no-compile", "--no-user", "--target", folder};
  for (std::string& word : split(build.pip_arguments, ' ')) words.push_back(std::move(word));
  Environment environment = current_environment();
  environment["PIP_ROOT_USER_ACTION"] = "ignore";
  environment["PIP_REQUIRE_VIRTUALENV"] = "0";
  ChildProcess child({.program = words[0],
                      .arguments = words,
                      .environment = std::move(environment),
                      .descriptors = {-1, 2, 2}});
  if (const ExitStatus status = child.wait(); !status.succeeded()) {
    fail(
        "pip {}, so Arrow is not there. It takes pip 20 or later, and PyPI or a mirror named in "
        "PIP_INDEX_URL",
        status.describe());
  }
}

void move_fetched(const std::string& from, const std::string& to) {
  // Another process may have been first, with the same files.
  if (std::rename(from.c_str(), to.c_str()) != 0 && errno != ENOTEMPTY) {
    fail_errno("cannot make", to);
  }
}

void fetch_arrow() {
  const InterruptScope interrupts;
  const std::string draft = formatted("{}.{}", fetched_arrow_folder(), random_token());
  make_folder(draft, 0700);
  try {
    unpack_pyarrow(draft);
    const std::string kept =
        formatted("{}/pyarrow-{}.dist-info/licenses", draft, parquet_build().arrow_version);
    for (const std::string& name : {arrow_file("arrow"), arrow_file("parquet")}) {
      const std::string library = formatted("{}/pyarrow/{}", draft, name);
      Descriptor::open(library, O_RDONLY).sync();
      move_fetched(library, formatted("{}/{}", kept, name));
    }
    move_fetched(kept, fetched_arrow_folder());
  } catch (const Error&) {
    remove_tree(draft);
    throw;
  }
  remove_tree(draft);
}

}  // namespace

std::unique_ptr<parquet_plugin::Decoder> make_parquet_decoder() {
  static auto* const new_decoder = load_parquet_plugin();
  std::unique_ptr<parquet_plugin::Decoder> decoder(new_decoder());
  if (!decoder) throw std::bad_alloc();
  return decoder;
}

void set_up_parquet() {
  if (!load_arrow()) {
    note(formatted("Fetching Apache Arrow through pip into {}", in_quotes(fetched_arrow_folder())));
    fetch_arrow();
  }
  make_parquet_decoder();
}

}  // namespace quern
