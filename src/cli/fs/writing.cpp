#include "cli/fs/writing.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/log.hpp"
#include "cli/fs/trash.hpp"
#include "fs/drafts.hpp"
#include "fs/local_source.hpp"

namespace quern::cli::fs {
namespace {

/// Waits for a full pipe in a way that a signal ends.
class StreamSink final : public ByteSink {
 public:
  explicit StreamSink(Descriptor stream) : stream_(std::move(stream)) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      throw_if_interrupted();
      const ssize_t count = ::write(stream_.get(), bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) fail_errno("cannot write", stream_.name());
      bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    }
  }
  void close() override { stream_.close(); }

 private:
  Descriptor stream_;
};

/// A pipe, a device or /dev/stdout is written to, never replaced.
bool is_stream(const Item& target) {
  if (!target.path.is_local() || !target.status) return false;
  const std::string& path = target.path.path();
  return target.status->is_special ||
         (target.status->is_link && (path.starts_with("/dev/") || path.starts_with("/proc/")));
}

}  // namespace

void write_whole(const Item& target, Overwrite overwrite, unsigned allowed, const Fill& fill) {
  if (target.status && (target.is_folder() || overwrite == Overwrite::kNo)) {
    target.refuse("File exists");
  }
  if (is_stream(target)) {
    StreamSink sink(open_interruptibly(target.path.path(), O_WRONLY | O_APPEND));
    fill(sink);
    return sink.close();
  }
  if (const auto sink =
          target.file_system->create_whole(target.path, overwrite != Overwrite::kNo)) {
    fill(*sink);
    throw_if_interrupted();  // As in publish.
    return sink->close();
  }
  const Path draft = target.path.parent() / draft_name_for(target.path.name());
  write_new(*target.file_system, draft, allowed, fill);
  discarding_on_failure(*target.file_system, draft, [&] { publish(draft, target, overwrite); });
}

void write_new(FileSystem& file_system, const Path& path, unsigned allowed, const Fill& fill) {
  std::unique_ptr<ByteSink> created = file_system.create_restricted(path, allowed);
  discarding_on_failure(file_system, path, [&] {
    const std::unique_ptr<ByteSink> sink = std::move(created);  // Ends before the file is removed.
    fill(*sink);
    sink->close();
  });
}

void publish(const Path& draft, const Item& target, Overwrite overwrite) {
  // Ctrl-C also ends the program that feeds standard input, so the input may have been cut short.
  throw_if_interrupted();
  FileSystem& file_system = *target.file_system;
  if (overwrite == Overwrite::kKeepingOriginal && target.status) keep_local_original(target);
  if (overwrite != Overwrite::kNo) {
    file_system.replace(draft, target.path);
  } else if (!file_system.rename(draft, target.path)) {
    target.refuse("File exists");
  }
  file_system.sync_folder(target.path.parent());
}

void discarding_on_failure(FileSystem& file_system, const Path& draft,
                           const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    try {
      file_system.remove(draft);
    } catch (const Error& error) {
      warn(formatted("the draft {} is left behind: {}", in_quotes(draft.shown()), error.what()));
    }
    throw;
  }
}

}  // namespace quern::cli::fs
