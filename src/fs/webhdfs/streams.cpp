#include "fs/webhdfs/streams.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "fs/webhdfs/name_service.hpp"

namespace quern::webhdfs {
namespace {

/// Readers go a little past what they expect, to finish their last record.
constexpr std::uint64_t kOverrun = 256 << 10;
constexpr std::size_t kMostDataNodesTried = 4;

/// Starts the requests of one transfer, and avoids the DataNodes that have failed since it last
/// made progress.
class FailedNodes {
 public:
  FailedNodes(Client& client, Path path, const char* what)
      : client_(client), path_(std::move(path)), what_(what) {}

  /// As Client::start_transfer.
  Reply start(const char* method, const std::string& query) {
    try {
      Reply reply = client_.start_transfer(method, path_, query, hosts_, what_);
      current_ = reply.location.empty() ? "" : host_of(url_authority(reply.location));
      return reply;
    } catch (const Error&) {
      throw_if_interrupted();
      if (hosts_.empty()) throw;
      give_up();  // No DataNode is left, and why they failed says more than this error.
    }
  }

  /// The reply of whichever server has the file's bytes.
  Reply follow(Reply started, Expected expected) {
    if (started.status == 200) return started;
    const HttpRequest request{.url = std::move(started.location)};
    return Reply::of(std::make_unique<HttpExchange>(client_.http(), request), expected);
  }

  void add_current(std::string cause) {
    if (!current_.empty()) hosts_.push_back(current_);
    causes_.push_back(std::move(cause));
    if (causes_.size() == kMostDataNodesTried) give_up();
  }

  void reset() {
    hosts_.clear();
    causes_.clear();
  }

 private:
  [[noreturn]] void give_up() const {
    fail("{} {}: no DataNode could serve it ({}){}", what_, in_quotes(path_.uri()),
         joined(causes_, "; "),
         hosts_.empty() ? ""
                        : "; if a firewall hides the DataNodes, name the site's HttpFS server, as "
                          "in webhdfs://HOST:14000/PATH");
  }

  Client& client_;
  Path path_;
  const char* what_;
  std::string current_;  ///< Empty if a gateway answers in the DataNodes' place.
  std::vector<std::string> hosts_;
  std::vector<std::string> causes_;
};

class Source final : public ByteSource {
 public:
  Source(Client& client, const Path& path, const FileVersion& version, std::uint64_t offset,
         std::uint64_t likely_length)
      : client_(client),
        path_(path),
        version_(version),
        length_(version.length),
        failed_(client, path, "cannot read"),
        offset_(offset),
        next_length_(std::min(likely_length, length_) + kOverrun) {}

  std::size_t read(std::span<char> into) override {
    while (!has_ended_) {
      try {
        if (!exchange_) request_range();
        if (const std::size_t count = receive(into)) return count;
      } catch (const TransportError& error) {
        // A DataNode that sent something may only have timed out on a slow reader.
        if (offset_ == range_start_) failed_.add_current(error.what());
        exchange_.reset();
      }
    }
    return 0;
  }

 private:
  void require_version() {
    const std::optional<FileStatus> now = client_.status(path_);
    require_remote_version(path_, version_, now);
    if (now) length_ = now->length;
  }

  // The NameNode's length leaves out the block that is being written. So the last range has no end,
  // and since the NameNode refuses an offset beyond its length, that range may start early.
  std::string next_query() {
    if (offset_ >= range_end_) {
      range_end_ = offset_ + next_length_ < length_ ? offset_ + next_length_ : FileSystem::kToEnd;
      next_length_ *= 2;
    }
    range_start_ = offset_;
    due_end_ = std::min(range_end_, length_);
    arriving_ = std::min(offset_, std::max<std::uint64_t>(length_, 1) - 1);
    return range_end_ == FileSystem::kToEnd
               ? formatted("OPEN&offset={}", arriving_)
               : formatted("OPEN&offset={}&length={}", arriving_, range_end_ - arriving_);
  }

  void request_range() {
    Reply reply;
    try {
      reply = failed_.start("GET", next_query());
    } catch (const Error&) {
      throw_if_interrupted();
      require_version();  // A change of the file says more than the refusal that it causes.
      throw;
    }
    reply = failed_.follow(std::move(reply), Expected::kBytes);
    // The server has opened the file by now, so a replacement cannot slip in after this check.
    require_version();
    exchange_ = std::move(reply.bytes);
    if (exchange_) return;
    if (reply.status < 500) reply.throw_failure("cannot read", path_);
    throw TransportError(formatted("HTTP status {} {}", reply.status, reply.exception.message));
  }

  /// Returns 0 at the end of the file, and for bytes before the offset, which it drops.
  std::size_t receive(std::span<char> into) {
    const bool is_early = arriving_ < offset_;
    const std::uint64_t wanted = (is_early ? offset_ : range_end_) - arriving_;
    const std::size_t count = exchange_->receive(into.first(std::min(into.size(), wanted)));
    arriving_ += count;
    if (count == 0) {
      if (arriving_ < due_end_) throw TransportError("a server sent less than it was asked for");
      has_ended_ = true;
    }
    if (has_ended_ || arriving_ == range_end_) exchange_.reset();
    if (is_early || has_ended_) return 0;
    offset_ = arriving_;
    failed_.reset();
    return count;
  }

  Client& client_;
  Path path_;
  FileVersion version_;
  std::uint64_t length_;  ///< With what has been appended to the version.
  FailedNodes failed_;
  std::uint64_t offset_;
  std::uint64_t next_length_;
  std::uint64_t range_start_ = 0;
  std::uint64_t range_end_ = 0;
  std::uint64_t due_end_ = 0;   ///< A reply that ends before this has been cut short.
  std::uint64_t arriving_ = 0;  ///< The offset of the reply's next byte.
  bool has_ended_ = false;
  std::unique_ptr<HttpExchange> exchange_;
};

struct Upload {
  const char* method;
  const char* what;
  int status_of_success;
};

class Sink final : public ByteSink {
 public:
  Sink(Client& client, Path path, const std::string& query, const Upload& upload)
      : path_(std::move(path)), status_of_success_(upload.status_of_success) {
    FailedNodes failed(client, path_, upload.what);
    while (!exchange_) {
      try {
        const Reply redirect = failed.start(upload.method, query);
        if (redirect.status != 307) redirect.throw_failure(upload.what, path_);
        exchange_ = std::make_unique<HttpExchange>(
            client.http(),
            HttpRequest{.method = upload.method, .url = redirect.location, .has_body = true});
      } catch (const TransportError& error) {
        failed.add_current(error.what());
      }
    }
  }

  void write(std::string_view bytes) override {
    naming_the_file([&] {
      if (!exchange_->send(bytes)) take_reply().throw_failure("cannot write", path_);
    });
  }

  void close() override {
    naming_the_file([&] {
      const Reply reply = take_reply();
      if (reply.status != status_of_success_ || (reply.status == 200 && !reply.body.empty())) {
        reply.throw_failure("cannot write", path_);
      }
    });
  }

 private:
  Reply take_reply() { return Reply::of(std::move(exchange_)); }

  template <class Step>
  void naming_the_file(const Step& step) {
    if (!exchange_) fail("cannot write {}: its upload has ended", in_quotes(path_.uri()));
    try {
      step();
    } catch (const TransportError& error) {
      fail("cannot write {}: {}", in_quotes(path_.uri()), error.what());
    }
  }

  Path path_;
  int status_of_success_;
  std::unique_ptr<HttpExchange> exchange_;
};

}  // namespace

std::unique_ptr<ByteSource> open_source(Client& client, const Path& path,
                                        std::optional<FileVersion> version, std::uint64_t offset,
                                        std::uint64_t likely_length) {
  if (!version) {
    const std::optional<FileStatus> file = client.status(path);
    if (!file) throw SystemError(ENOENT, "cannot open " + in_quotes(path.uri()));
    if (file->is_folder) throw SystemError(EISDIR, "cannot read " + in_quotes(path.uri()));
    version = remote_version(*file);
  }
  return std::make_unique<Source>(client, path, *version, offset, likely_length);
}

std::unique_ptr<ByteSink> open_new_file(Client& client, const Path& path,
                                        const std::string& parameters) {
  // Unlike a DataNode, HttpFS overwrites unless it is told not to.
  return std::make_unique<Sink>(client, path, "CREATE&overwrite=false" + parameters,
                                Upload{"PUT", "cannot create", 201});
}

std::unique_ptr<ByteSink> open_for_appending(Client& client, const Path& path) {
  return std::make_unique<Sink>(client, path, "APPEND", Upload{"POST", "cannot append to", 200});
}

FileChecksum fetch_checksum(Client& client, const Path& path) {
  constexpr const char* kWhat = "cannot get the checksum of";
  FailedNodes failed(client, path, kWhat);
  while (true) {
    try {
      const Reply reply = failed.follow(failed.start("GET", "GETFILECHECKSUM"), Expected::kText);
      return parse_checksum(reply.or_fail(kWhat, path));
    } catch (const TransportError& error) {
      failed.add_current(error.what());
    }
  }
}

}  // namespace quern::webhdfs
