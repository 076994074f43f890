#include "base/file_appender.hpp"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace quern {
namespace {

constexpr std::uint64_t kLargeFile = 4 << 20;
constexpr std::uint64_t kMostAhead = 32 << 20;

}  // namespace

void FileAppender::append(std::string_view bytes) {
  const std::uint64_t end = length() + bytes.size();
  const std::uint64_t cut = end <= kLargeFile ? end : end - end % kPiece;
  if (cut > length()) {
    const std::size_t count = cut - length();
    write_after_held(bytes.substr(0, count));
    bytes.remove_prefix(count);
  }
  if (!bytes.empty()) held_.append(bytes);
}

void FileAppender::flush() {
  if (!held_.empty()) write_after_held({});
}

Descriptor FileAppender::finish() {
  flush();
  // Truncating frees the unused reserved space. If it fails, the content is still whole.
  if (reserved_ > written_) std::ignore = ::ftruncate(file_.get(), static_cast<off_t>(written_));
  return std::move(file_);
}

void FileAppender::write_after_held(std::string_view bytes) {
  const std::uint64_t end = length() + bytes.size();
  reserve(end);
  const std::array<iovec, 2> parts{
      {{held_.data(), held_.size()}, {const_cast<char*>(bytes.data()), bytes.size()}}};
  const ssize_t count = ::pwritev(file_.get(), parts.data(), 2, static_cast<off_t>(written_));
  // After a short or failed pwritev, write_at writes the rest or throws the error.
  const auto done = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  const std::size_t of_held = std::min(done, held_.size());
  file_.write_at(written_ + of_held, held_.view().substr(of_held));
  file_.write_at(length() + done - of_held, bytes.substr(done - of_held));
  written_ = end;
  held_.clear();
}

void FileAppender::reserve(std::uint64_t length) {
  if (length <= std::max(reserved_, kLargeFile)) return;
  reserved_ = length + std::min(length / 4, kMostAhead);
  // A refusal costs only speed: the writes will say whether the disk is really full.
  ::fallocate(file_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(written_),
              static_cast<off_t>(reserved_ - written_));
}

}  // namespace quern
