#include "format/rows/parquet_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "codec/content.hpp"
#include "format/rows/parquet_library.hpp"

namespace quern {
namespace {

/// The chosen columns share this much read-ahead. Each remote read costs a round trip.
constexpr std::size_t kLocalParquetReadAhead = 1 << 20;
constexpr std::size_t kRemoteParquetReadAhead = 64 << 20;

std::uint64_t planned_length(FileSystems& file_systems, const std::string& uri) {
  if (const auto version = file_systems.pinned(uri)) return version->length;
  const Path path(uri);
  const std::optional<FileStatus> file = file_systems.of(path).status(path);
  if (!file) fail("{} has gone since the job was planned", in_quotes(path.shown()));
  return file->length;
}

}  // namespace

ParquetFile::ParquetFile(const InputContext& context, const std::string& uri)
    : context_(context),
      uri_(uri),
      subject_("'" + printable(Path(uri).shown()) + "'"),
      size_(planned_length(context.file_systems(), uri)),
      decoder_(make_parquet_decoder()) {
  if (size_ == 0) return;
  std::span<const std::string_view> names;
  if (!decoder_->open(*this, names)) fail_to_open();
  names_.assign(names.begin(), names.end());
}

std::vector<parquet_plugin::RowGroup> ParquetFile::choose(std::span<const std::size_t> places) {
  if (size_ == 0) return {};
  const std::size_t most = Path(uri_).is_local() ? kLocalParquetReadAhead : kRemoteParquetReadAhead;
  std::span<const parquet_plugin::RowGroup> found;
  require(decoder_->choose(places, std::min(most, context_.budget().read_ahead()), found));
  std::vector groups(found.begin(), found.end());
  for (parquet_plugin::RowGroup& group : groups) group.middle = std::min(group.middle, size_ - 1);
  return groups;
}

void ParquetFile::start(std::size_t group) { require(decoder_->start(group)); }

parquet_plugin::Batch ParquetFile::next(std::size_t most_rows) {
  parquet_plugin::Batch batch;
  require(decoder_->next(most_rows, batch));
  return batch;
}

bool ParquetFile::read(std::uint64_t offset, std::span<char> into) noexcept {
  if (into.empty()) return true;
  try {
    bytes_read_ +=
        open_stored_stream(context_.file_systems(), {uri_, offset, into.size()})->read_fully(into);
    return true;
  } catch (...) {
    read_failure_ = std::current_exception();
    return false;
  }
}

void ParquetFile::fail_to_open() {
  std::string head(std::min<std::uint64_t>(size_, kLongestMagic), '\0');
  std::string tail(std::min<std::uint64_t>(size_, 4), '\0');
  require(read(0, head) && read(size_ - tail.size(), tail));
  if (head.starts_with("PARE")) fail("{} is encrypted; decrypt it first", subject_);
  if (head.starts_with("PAR1")) {
    require(tail != "PAR1");
    fail("{} is cut short, or is still being written; get a whole copy, or leave it out", subject_);
  }
  const ContentKind* kind = recognise_content(head);
  fail("{} {}, but the job reads it as Parquet; {}", subject_,
       kind != nullptr ? formatted("starts with {}", kind->what) : "does not start with PAR1",
       kind != nullptr && kind->codec ? "decompress it first"
                                      : "leave it out, or name its format with -inputformat");
}

void ParquetFile::require(bool succeeded) const {
  if (read_failure_) std::rethrow_exception(read_failure_);
  if (succeeded) return;
  fail("{} cannot be decoded as Parquet: {}", subject_, printable(trimmed(decoder_->error())));
}

}  // namespace quern
