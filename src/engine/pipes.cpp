#include "engine/pipes.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "codec/content.hpp"
#include "config/keys/format.hpp"
#include "config/keys/job.hpp"
#include "config/resources.hpp"
#include "format/output_format.hpp"
#include "fs/glob.hpp"
#include "fs/local_source.hpp"
#include "task/pipeline.hpp"

namespace quern {
namespace {

constexpr std::string_view kStandardStream = "-";
constexpr std::size_t kBlockSize = 256 << 10;

bool is_local_job(const Configuration& conf) { return keys::kFramework.get(conf) == "local"; }

/// The local path of the pipe that an input path names, or `-` for standard input. A descriptor's
/// name counts as a pipe whatever it holds, since it means something else in another process.
std::optional<std::string> pipe_named(const std::string& input, FileSystems& file_systems) {
  if (input == kStandardStream || input == "/dev/stdin") return std::string(kStandardStream);
  if (input.empty() || has_glob(input)) return std::nullopt;
  if (input.starts_with("/dev/fd/") || input.starts_with("/proc/self/fd/")) return input;
  const Path path = file_systems.qualify(Path(unescape_glob(input)));
  struct stat facts {};
  const bool is_pipe =
      path.is_local() && ::stat(path.path().c_str(), &facts) == 0 && S_ISFIFO(facts.st_mode);
  return is_pipe ? std::optional(path.path()) : std::nullopt;
}

/// Fills the block, unless the pipe ends first. Ctrl-C ends the wait.
std::string_view read_block(const Descriptor& pipe, const Memory& block) {
  constexpr int kLookMilliseconds = 100;
  std::size_t size = 0;
  while (size < block.size()) {
    throw_if_interrupted();
    pollfd readable{pipe.get(), POLLIN, 0};
    if (::poll(&readable, 1, kLookMilliseconds) <= 0) continue;
    const std::size_t count = pipe.read({block.data() + size, block.size() - size});
    if (count == 0) break;
    size += count;
  }
  return {block.data(), size};
}

}  // namespace

void Pipes::redirect_output() {
  Configuration& conf = plan_.settings;
  if (keys::kOutputPath.get(conf) != kStandardStream) return;
  if (!is_local_job(conf)) {
    fail_usage(
        "tasks on YARN cannot write to this terminal's standard output; name a folder, and print "
        "it with: quern fs -cat 'FOLDER/part-*'");
  }
  if (keys::kOutputByKey.get(conf) || !plan_.spec.named_outputs.empty() || has_typed_output(conf)) {
    fail_usage(
        "standard output is one stream, so it cannot hold named outputs, folders by key or "
        "sequence files; name a folder");
  }
  keys::kOutputPath.set(conf, (folder() / "output").uri());
  keys::kSyncOutput.set(conf, false);
  plan_.prints_output = true;
}

void Pipes::save_inputs() {
  if (plan_.spec.java) return;  // Its own program has planned its splits.
  std::map<std::string, std::string> changed;
  for (const auto& [name, entry] : plan_.settings.entries()) {
    if (!name.ends_with(keys::kInputPaths.name)) continue;  // Each of several inputs has one too.
    std::vector<std::string> paths = split_path_list(plan_.settings.expand(entry.value));
    bool has_pipe = false;
    for (std::string& path : paths) {
      const std::optional<std::string> pipe = pipe_named(path, file_systems_);
      if (!pipe) continue;
      path = saved(*pipe);
      has_pipe = true;
    }
    if (has_pipe) changed[name] = joined(paths, ",");
  }
  for (const auto& [name, paths] : changed) plan_.settings.set(name, paths);
}

std::string Pipes::saved(const std::string& pipe) {
  plan_.spec.has_piped_input = true;
  const auto [entry, is_new] = saved_.try_emplace(pipe);
  if (!is_new) return entry->second;
  const bool is_standard = pipe == kStandardStream;
  if (!is_local_job(plan_.settings) && (is_standard || plan_.background)) {
    fail_usage(
        "tasks on YARN cannot read this terminal's {}; store it first, with: quern fs -put - FILE",
        is_standard ? "standard input" : "pipe once the client has left");
  }
  const Descriptor from =
      is_standard ? Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input")
                  : open_interruptibly(pipe, O_RDONLY);
  const Memory block(kBlockSize);
  std::string_view bytes = read_block(from, block);
  std::string name =
      is_standard ? "standard-input" : formatted("pipe-{}-{}", saved_.size(), Path(pipe).name());
  // A pipe has no suffix to say that it is compressed.
  const ContentKind* kind = recognise_content(bytes);
  if (kind != nullptr && kind->codec && codec_of_file(name) == nullptr) name += kind->codec->suffix;
  const Path path = folder() / name;
  const auto file = file_systems_.of(path).create(path, Durability::kBuffered);
  for (; !bytes.empty(); bytes = bytes.size() < kBlockSize ? "" : read_block(from, block))
    file->write(bytes);
  file->close();
  return entry->second = escape_glob(path.uri());
}

void Pipes::print_output() {
  if (!plan_.prints_output) return;
  const Path output = folder() / "output";
  FileSystem& file_system = file_systems_.of(output);
  std::vector<FileStatus> parts;
  for (FileStatus& file : file_system.list(output)) {
    if (file.path.name() == kSkippedFolder) {
      for (const FileStatus& list : file_system.list(file.path)) {
        for (const std::string& line : split(trimmed(read_file(list.path.path())), '\n'))
          warn("skipped " + line);
      }
    } else if (file.path.name().starts_with("part-") && !file.is_folder) {
      parts.push_back(std::move(file));
    } else if (!is_hidden_name(file.path.name())) {
      fail("a task has put {} into the output, which standard output cannot hold; name a folder",
           in_quotes(file.path.name()));
    }
  }
  // Numbers of more than five digits make longer names.
  std::ranges::stable_sort(parts, {},
                           [](const FileStatus& file) { return file.path.name().size(); });
  try {
    for (const FileStatus& part : parts) print_file(part);
  } catch (const SystemError& error) {
    if (error.code() != EPIPE) throw;  // A reader such as `head` has seen enough.
  }
}

void Pipes::print_file(const FileStatus& file) {
  const auto source = file_systems_.of(file.path).open(file.path, 0, file.length);
  const Memory block(kBlockSize);
  while (const std::size_t count = source->read({block.data(), block.size()})) {
    throw_if_interrupted();
    print({block.data(), count});
  }
}

const Path& Pipes::folder() {
  if (!folder_) {
    const Configuration& conf = plan_.settings;
    const Path parent = is_local_job(conf)
                            ? file_systems_.qualify_as_local(Path(temporary_folder(conf)))
                            : file_systems_.qualify(Path("."));
    FileSystem& file_system = file_systems_.of(parent);
    folder_.emplace(file_system, parent, "quern-pipes-" + random_token());
    file_system.set_permissions(folder_->path(), S_IRWXU);
  }
  return folder_->path();
}

}  // namespace quern
