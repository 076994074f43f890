#include "jvm/bridge_file_system.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/utf8.hpp"
#include "fs/replicas.hpp"

namespace quern {
namespace {

/// One path's calls, whose failures name it.
class PathCalls {
 public:
  PathCalls(BridgeChannel& channel, Path path) : channel_(channel), path_(std::move(path)) {
    if (!is_utf8(path_.path())) {
      fail("{} is not UTF-8, as names on a cluster must be", in_quotes(path_.uri()));
    }
  }

  [[nodiscard]] Call begin(std::string_view name) const { return Call(name, path_); }

  Answer make(std::string_view what, const WireWriter& call, std::string_view block = {},
              std::span<char> room = {}) {
    try {
      return channel_.call(call, block, room);
    } catch (const BridgeError& error) {
      error.throw_as(formatted("{} {}", what, in_quotes(path_.uri())));
    }
  }

  /// For destructors: a file that is given up has nothing more to report.
  void release(const WireWriter& call) noexcept {
    try {
      channel_.call(call);
    } catch (const std::exception&) {
    }
  }

 private:
  BridgeChannel& channel_;
  Path path_;
};

class BridgeSource final : public ByteSource {
 public:
  BridgeSource(BridgeChannel& channel, const Path& path, std::uint64_t offset)
      : calls_(channel, path),
        handle_(calls_.make("cannot open", calls_.begin("open").number(offset)).number()) {}
  ~BridgeSource() override { calls_.release(Call("close source").number(handle_)); }

  std::size_t read(std::span<char> into) override {
    into = into.first(std::min(into.size(), BridgeChannel::kLargestBlock));
    return calls_.make("cannot read", Call("read").number(handle_).number(into.size()), {}, into)
        .block_size;
  }

 private:
  PathCalls calls_;
  std::uint64_t handle_;
};

class BridgeSink final : public ByteSink {
 public:
  BridgeSink(BridgeChannel& channel, const Path& path, Durability durability)
      : calls_(channel, path),
        handle_(calls_.make("cannot create", calls_.begin("create")).number()),
        durability_(durability) {}
  ~BridgeSink() override {
    if (is_open_) calls_.release(Call("close sink").number(handle_).number(0));
  }

  void write(std::string_view bytes) override {
    for (std::size_t at = 0; at < bytes.size(); at += BridgeChannel::kLargestBlock) {
      calls_.make("cannot write", Call("write").number(handle_),
                  bytes.substr(at, BridgeChannel::kLargestBlock));
    }
  }

  void close() override {
    is_open_ = false;
    calls_.make("cannot write",
                Call("close sink").number(handle_).number(durability_ != Durability::kBuffered));
  }

 private:
  PathCalls calls_;
  std::uint64_t handle_;
  Durability durability_;
  bool is_open_ = true;
};

FileStatus read_status(Path path, WireReader& from) {
  FileStatus file{.path = std::move(path)};
  from.fill(file.is_folder, file.length, file.block_size, file.modified_ms, file.accessed_ms,
            file.permissions, file.replication, file.owner, file.group, file.id);
  file.permissions &= 01777;
  return file;
}

class BridgeFileSystem final : public FileSystem {
 public:
  BridgeFileSystem(BridgeChannel& channel, const Path& path)
      : channel_(channel), root_(path.scheme(), path.authority(), "/") {}

  std::optional<FileStatus> status(const Path& path) override {
    try {
      Answer answer = ask(path, "status", "cannot look at");
      return read_status(path, answer);
    } catch (const SystemError& error) {
      if (error.code() == ENOENT || error.code() == ENOTDIR) return std::nullopt;
      throw;
    }
  }

  std::vector<FileStatus> list(const Path& folder) override {
    Answer answer = ask(folder, "list", "cannot list");
    std::vector<FileStatus> children(answer.number());
    for (FileStatus& child : children) child = read_status(folder / answer.text(), answer);
    std::ranges::sort(children, {}, &FileStatus::path);
    return children;
  }

  std::vector<BlockLocation> block_locations(const FileStatus& file) override {
    if (file.length == 0) return {};
    PathCalls calls(channel_, file.path);
    Answer answer =
        calls.make("cannot locate the blocks of", calls.begin("locate").number(file.length));
    std::vector<BlockLocation> blocks(answer.number());
    for (BlockLocation& block : blocks) {
      block = {answer.number(), answer.number(), answer.get<Texts>(), answer.get<Texts>(),
               answer.get<Texts>()};
    }
    return with_settled_replicas(std::move(blocks), file.path);
  }

  std::unique_ptr<ByteSource> open(const Path& path, std::uint64_t offset,
                                   std::uint64_t /*likely_length*/) override {
    return std::make_unique<BridgeSource>(channel_, path, offset);
  }

  std::unique_ptr<ByteSink> create(const Path& path, Durability durability) override {
    return std::make_unique<BridgeSink>(channel_, path, durability);
  }

  void make_folders(const Path& folder) override {
    ask(folder, "make folders", "cannot create the folder");
  }

  bool rename(const Path& from, const Path& to) override {
    try {
      channel_.call(PathCalls(channel_, from).begin("rename").put(to));
      return true;
    } catch (const BridgeError& error) {
      // Hadoop throws a plain IOException if one of the two is a file and the other a folder.
      if (error.outcome() == BridgeOutcome::kExists) return false;
      if (error.outcome() == BridgeOutcome::kFailed && status(to)) return false;
      error.throw_as(
          formatted("cannot rename {} to {}", in_quotes(from.uri()), in_quotes(to.uri())));
    }
  }

  bool remove(const Path& path) override {
    return ask(path, "remove", "cannot remove").number() != 0;
  }

  void set_permissions(const Path& path, unsigned permissions) override {
    PathCalls calls(channel_, path);
    calls.make("cannot change the permissions of",
               calls.begin("set permissions").number(permissions));
  }

  void set_owner(const Path& path, const std::string& owner, const std::string& group) override {
    PathCalls calls(channel_, path);
    calls.make("cannot change the owner of", calls.begin("set owner").text(owner).text(group));
  }

  void set_times(const Path& path, std::optional<std::int64_t> modified_ms,
                 std::optional<std::int64_t> accessed_ms) override {
    PathCalls calls(channel_, path);
    calls.make("cannot change the times of",
               calls.begin("set times").put(modified_ms.value_or(-1), accessed_ms.value_or(-1)));
  }

  /// Connectors of object stores copy a folder's files one by one, and a mount table may lead to
  /// one.
  bool renames_folders_atomically() override {
    return is_one_of(root_.scheme(), {"hdfs", "webhdfs", "swebhdfs"});
  }

  std::string working_folder() override {
    return std::string(ask(root_, "working folder", "cannot find your home on").text());
  }

 private:
  Answer ask(const Path& path, std::string_view name, std::string_view what) {
    PathCalls calls(channel_, path);
    return calls.make(what, calls.begin(name));
  }

  BridgeChannel& channel_;
  Path root_;
};

}  // namespace

std::unique_ptr<FileSystem> open_through_bridge(BridgeChannel& channel, const Path& path) {
  return std::make_unique<BridgeFileSystem>(channel, path);
}

}  // namespace quern
