#include "format/spread.hpp"

#include <chrono>
#include <condition_variable>
#include <deque>

#include "base/error.hpp"
#include "codec/codec.hpp"

namespace quern {
namespace {

constexpr std::uint64_t kSmallestShare = 128 << 10;
constexpr std::uint64_t kMostReadAhead = 128 << 20;
/// Text seldom compresses better than this. A task whose share then overflows its read-ahead keeps
/// the decompressor while its mapper runs.
constexpr std::uint64_t kGenerousRatio = 6;
/// Enough for cores that finish at different times to stay busy.
constexpr std::uint64_t kSharesForEachThread = 4;

bool is_read_from_start(const std::string& path) {
  const Codec* codec = codec_of_file(path);
  return codec != nullptr && !codec->splittable;
}

std::uint64_t read_ahead_limit(const InputContext& context) {
  return std::min<std::uint64_t>(context.budget().read_ahead(), kMostReadAhead);
}

}  // namespace

bool is_worth_spreading(const FileRange& range, std::uint64_t job_bytes, int threads) {
  return threads > 1 && range.length >= 2 * kSmallestShare &&
         range.length > job_bytes / static_cast<std::uint64_t>(threads) &&
         is_read_from_start(range.path);
}

void spread_splits(JobSplits& plan, std::uint64_t job_bytes, const InputContext& context) {
  const auto threads = static_cast<std::uint64_t>(context.threads());
  const std::uint64_t largest = read_ahead_limit(context) / kGenerousRatio;
  std::vector<InputSplit> splits;
  for (InputSplit& split : plan.splits) {
    InputSplit rest{.hosts = split.hosts};
    for (FileRange& range : split.ranges) {
      if (!is_worth_spreading(range, job_bytes, context.threads())) {
        rest.ranges.push_back(std::move(range));
        continue;
      }
      if (!rest.ranges.empty()) splits.push_back({std::exchange(rest.ranges, {}), split.hosts});
      // Tasks start longest first, so only the last share may be shorter than the others.
      const std::uint64_t share = std::max(
          kSmallestShare, std::min(largest, range.length / (kSharesForEachThread * threads) + 1));
      for (std::uint64_t start = 0; start < range.length; start += share) {
        splits.push_back(
            {{{range.path, start, std::min(share, range.length - start)}}, split.hosts});
      }
    }
    if (!rest.ranges.empty()) splits.push_back(std::move(rest));
  }
  plan.splits.swap(splits);
  if (splits.size() == plan.splits.size()) return;
  plan.reason = formatted("{}: quern.input.spread shares compressed files among {}",
                          counted(plan.splits.size(), "map task"), counted(threads, "core"));
  plan.setting_for_all_cores.clear();
}

/// A file's lines, as far as tasks have read them.
struct SpreadFiles::Decompressor {
  std::unique_ptr<LineBlockSource> lines;
  std::string last_block;  ///< The final block of the last range that was read to its end.
};

/// Passes one file's decompressor from task to task.
class SpreadFiles::Relay {
 public:
  explicit Relay(FileRange file) : file_(std::move(file)) {}

  [[nodiscard]] const FileRange& file() const { return file_; }

  /// Waits for the range's turn. Null means that it must decompress the file for itself.
  std::unique_ptr<Decompressor> take(std::uint64_t start) {
    std::unique_lock lock(mutex_);
    while (!idle_.contains(start)) {
      if (start <= reached_) break;
      // If nobody has the decompressor, the task before this one may not be coming to this process.
      const auto patience = std::chrono::seconds(2);
      if (changed_.wait_for(lock, patience) == std::cv_status::timeout && busy_ == 0) break;
    }
    ++busy_;
    reached_ = std::max(reached_, start);
    auto nearest = idle_.upper_bound(start);
    if (nearest == idle_.begin()) return nullptr;
    return std::move(idle_.extract(--nearest).mapped());
  }

  /// Ends a turn. `lines`, if not null, stand at the first block of the range that starts at
  /// `next`.
  void give_back(std::uint64_t next, std::unique_ptr<Decompressor> lines) {
    const std::lock_guard lock(mutex_);
    --busy_;
    // Without a decompressor to wait for, the next range makes its own at once.
    if (!lines) {
      reached_ = std::max(reached_, next);
    } else if (next > reached_ && next < file_.length) {
      idle_.emplace(next, std::move(lines));
    }
    changed_.notify_all();
  }

 private:
  FileRange file_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::uint64_t, std::unique_ptr<Decompressor>> idle_;
  std::uint64_t reached_ = 0;  // No range that starts up to here has anything to wait for.
  int busy_ = 0;
};

/// One range's lines.
class SpreadFiles::Turn final : public LineBlockSource {
 public:
  Turn(std::shared_ptr<Relay> relay, const FileRange& range, const Opener& open_lines,
       std::size_t limit)
      : relay_(std::move(relay)),
        open_lines_(open_lines),
        start_(range.start),
        end_(range.start + range.length),
        limit_(limit) {}

  ~Turn() override {
    if (has_turn_) relay_->give_back(end_, nullptr);
  }

  LineBlock next() override {
    if (!std::exchange(started_, true)) begin_turn();
    if (blocks_.empty() && has_turn_) read_ahead();
    if (blocks_.empty()) return {};
    const Held held = blocks_.front();
    blocks_.pop_front();
    return {text_.view().substr(held.place, held.length), held.offset, held.first_key};
  }

  [[nodiscard]] std::uint64_t bytes_read() const override {
    return started_ && !has_turn_ ? end_ - start_ : 0;
  }

  std::string lines_before() override { return lines_before_; }

 private:
  struct Held {
    std::size_t place;
    std::size_t length;
    std::uint64_t offset;
    std::uint64_t first_key;
  };

  /// Blocks begun after the last compressed byte was taken belong to the last range.
  [[nodiscard]] std::uint64_t position() const {
    return std::min(file_->lines->bytes_read(), relay_->file().length - 1);
  }

  /// Empty once the decompressor has reached `end`.
  LineBlock next_block_before(std::uint64_t end) {
    if (position() >= end) return {};
    const LineBlock block = file_->lines->next();
    if (position() >= end) file_->last_block = block.text;
    return block;
  }

  void begin_turn() {
    file_ = relay_->take(start_);
    has_turn_ = true;
    if (!file_) file_ = std::make_unique<Decompressor>(Decompressor{open_lines_(relay_->file())});
    while (!next_block_before(start_).text.empty()) continue;
    lines_before_ = file_->last_block;
    text_ = Buffer(std::min(limit_, kGenerousRatio * (end_ - start_)) + 2 * InputBuffer::kBlock);
  }

  void read_ahead() {
    text_.clear();
    while (text_.size() <= limit_) {
      const LineBlock block = next_block_before(end_);
      if (block.text.empty()) {
        has_turn_ = false;
        relay_->give_back(end_, std::move(file_));
        return;
      }
      blocks_.push_back({text_.size(), block.text.size(), block.offset, block.first_key});
      text_.append(block.text);
    }
  }

  std::shared_ptr<Relay> relay_;
  const Opener& open_lines_;
  std::uint64_t start_;
  std::uint64_t end_;
  std::size_t limit_;
  bool started_ = false;
  bool has_turn_ = false;
  std::unique_ptr<Decompressor> file_;
  std::string lines_before_;
  Buffer text_;
  std::deque<Held> blocks_;
};

std::unique_ptr<LineBlockSource> SpreadFiles::open(const FileRange& range) {
  if (!is_read_from_start(range.path) || (range.start == 0 && range.length < kSmallestShare)) {
    return open_lines_(range);
  }
  const Path path(range.path);
  std::optional<FileStatus> file = context_.file_systems().of(path).status(path);
  if (!file || file->length < range.start + range.length) {
    fail("{} has gone or shrunk since the job was planned", in_quotes(path.shown()));
  }
  if (const auto version = context_.file_systems().pinned(range.path)) {
    file->length = version->length;
  }
  if (file->length == range.length) return open_lines_(range);
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Relay>& relay = relays_[range.path];
  if (!relay) relay = std::make_shared<Relay>(whole_file(*file));
  return std::make_unique<Turn>(relay, range, open_lines_, read_ahead_limit(context_));
}

}  // namespace quern
