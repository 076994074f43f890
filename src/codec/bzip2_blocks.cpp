#include "codec/bzip2_blocks.hpp"

#include <atomic>
#include <bit>

namespace quern {
namespace {

constexpr std::uint64_t kBitAfterHeader = 32;
/// Decoding a smaller block takes less time than waking a thread for it.
constexpr std::size_t kWorthAThread = 4096;
/// How many false markers one block may hold. One block in ten million has a marker's bits by
/// chance, and a block's tables can be crafted to hold them.
constexpr std::size_t kMostChanceMarkers = 4;

std::atomic<int> bzip2_readers = 0;

}  // namespace

Bzip2Blocks::Bzip2Blocks(InputBuffer& from, std::uint64_t likely_end, int threads)
    : from_(from),
      cutter_(from),
      likely_end_(likely_end),
      threads_(threads),
      needs_header_(from.offset() == 0),
      has_sync_point_(needs_header_) {
  ++bzip2_readers;
}

Bzip2Blocks::~Bzip2Blocks() { --bzip2_readers; }

std::optional<Bzip2Blocks::Block> Bzip2Blocks::next() {
  if (std::exchange(needs_header_, false)) check_header();
  if (current_) {
    const std::string_view more = current_->next_bytes();
    if (!more.empty()) return Block{current_offset_, more};
    spare_.push_back(std::move(current_));
  }
  for (;;) {
    look_ahead();
    if (ahead_.empty()) {
      if (!file_may_end_) from_.fail_truncated();
      return std::nullopt;
    }
    const Bzip2Piece& piece = ahead_.front().piece;
    if (!has_sync_point_ && piece.offset() >= likely_end_) return std::nullopt;
    const bool ended_file = piece.ends_file;
    const bool belongs_to_first_split = !has_sync_point_ && piece.first_bit == kBitAfterHeader;
    if (!belongs_to_first_split && settle_front()) {
      if (const std::optional<Block> block = accept_front()) return block;
    } else if (!has_sync_point_) {
      ahead_.pop_front();
    } else if (piece.is_trailer) {
      from_.fail_damaged(piece.offset(),
                         "the bzip2 stream that ends there is cut short, or "
                         "something other than bzip2 follows it");
    } else if (ended_file) {
      from_.fail_truncated();
    } else {
      from_.fail_damaged(piece.offset(), "the bzip2 block that starts there is not valid");
    }
  }
}

void Bzip2Blocks::check_header() {
  if (from_.at_end()) return;
  if (!from_.fill(4)) from_.fail_truncated();
  if (!starts_bzip2_stream(from_.view())) from_.fail_no_header(0, "no bzip2 stream starts there");
  if (!cut_piece()) from_.fail_truncated();
  if (ahead_.front().piece.first_bit != kBitAfterHeader) {
    from_.fail_damaged(kBitAfterHeader / 8, "no bzip2 block starts there");
  }
  checksum_ = 0;
}

bool Bzip2Blocks::cut_piece() {
  std::optional<Bzip2Piece> piece = cutter_.next();
  if (!piece) return false;
  Work& work = ahead_.emplace_back(Work{std::move(*piece)});
  if (work.piece.is_trailer) return true;
  if (spare_.empty()) spare_.push_back(std::make_unique<Bzip2BlockDecoder>());
  work.decoder = std::move(spare_.back());
  spare_.pop_back();
  if (threads_ > 1 && work.piece.bytes.size() >= kWorthAThread &&
      work.piece.offset() < likely_end_) {
    work.decoding = std::make_unique<BackgroundWork>(
        [&work] { work.is_valid = work.decoder->decode(work.piece); });
  }
  return true;
}

void Bzip2Blocks::look_ahead() {
  // Blocks finish out of order, so keeping each core busy takes more blocks than cores. But
  // each has a table that is read at random, and they compete for the CPU cache.
  const auto share = static_cast<std::size_t>(threads_ / bzip2_readers);
  const std::size_t wanted = share > 1 ? share + share / 2 : 1;
  while (ahead_.size() < wanted && (ahead_.empty() || ahead_.back().piece.offset() < likely_end_) &&
         cut_piece()) {
  }
}

bool Bzip2Blocks::decode_front() {
  Work& front = ahead_.front();
  if (!front.decoding) return front.decoder->decode(front.piece);
  // While another thread has the first block, this one takes later ones.
  for (auto work = ahead_.begin(); work != ahead_.end() && !front.decoding->is_done(); ++work) {
    if (work->decoding) work->decoding->run_here();
  }
  front.decoding->finish();
  return front.is_valid;
}

/// Whether the first piece is valid, if need be once joined with some that follow it.
bool Bzip2Blocks::settle_front() {
  Work& front = ahead_.front();
  if (front.piece.is_trailer ? front.piece.is_whole_trailer() : decode_front()) return true;
  for (std::size_t joined = 1; joined <= kMostChanceMarkers; ++joined) {
    if (joined == ahead_.size() && !cut_piece()) return false;
    front.piece.extend(ahead_[joined].piece);
    if (front.piece.is_trailer ? front.piece.is_whole_trailer()
                               : front.decoder->decode(front.piece)) {
      // Only the ends of a deque can go without moving the pieces that threads are reading.
      Work whole = std::move(front);
      for (std::size_t index = 0; index <= joined; ++index) ahead_.pop_front();
      ahead_.push_front(std::move(whole));
      return true;
    }
  }
  return false;
}

std::optional<Bzip2Blocks::Block> Bzip2Blocks::accept_front() {
  Work work = std::move(ahead_.front());
  ahead_.pop_front();
  const Bzip2Piece& piece = work.piece;
  has_sync_point_ = true;
  file_may_end_ = piece.is_trailer;
  if (piece.is_trailer) {
    if (checksum_ && *checksum_ != piece.checksum()) {
      from_.fail_damaged(piece.offset(), "the bzip2 stream that ends there fails its checksum");
    }
    checksum_ = 0;
    return std::nullopt;
  }
  if (checksum_) checksum_ = std::rotl(*checksum_, 1) ^ piece.checksum();
  current_ = std::move(work.decoder);
  current_offset_ = piece.first_bit == kBitAfterHeader ? 0 : piece.offset();
  return Block{current_offset_, current_->next_bytes()};
}

}  // namespace quern
