#include <array>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "config/keys/format.hpp"
#include "format/stock_inputs.hpp"

namespace quern {
namespace {

constexpr RecordTypes kFixedLengthTypes{FieldType::kLong, FieldType::kBytes};

class FixedLengthReader final : public RecordReader {
 public:
  FixedLengthReader(std::unique_ptr<SplitStream> stream, std::size_t length)
      : stream_(std::move(stream)), input_(stream_->buffered()), length_(length) {
    const std::size_t begun_earlier = (length - stream_->start() % length) % length;
    input_.fill(begun_earlier);
    input_.skip(std::min(begun_earlier, input_.size()));
  }

  [[nodiscard]] RecordTypes types() const override { return kFixedLengthTypes; }
  [[nodiscard]] std::uint64_t bytes_read() const override { return stream_->bytes_read(); }

  RecordSpan next() override {
    if (!in_split() || input_.at_end()) return {};
    if (!input_.fill(length_)) {
      fail("{} ends with a record of {} at byte {}, but {} is {}", stream_->subject(),
           counted(input_.size(), "byte"), input_.offset(), keys::kFixedLength.name, length_);
    }
    std::size_t count = 0;
    for (; count < kBatchRecords && input_.size() >= length_ && in_split(); ++count) {
      char* const key = keys_.data() + count * sizeof(std::int64_t);
      store_ordered(static_cast<std::int64_t>(input_.offset()), key);
      records_[count] = {{key, sizeof(std::int64_t)}, input_.take(length_)};
    }
    return {records_.data(), count};
  }

 private:
  [[nodiscard]] bool in_split() const { return input_.offset() < stream_->end(); }

  std::unique_ptr<SplitStream> stream_;
  InputBuffer input_;
  std::size_t length_;
  std::array<Record, kBatchRecords> records_;
  std::array<char, kBatchRecords * sizeof(std::int64_t) + Memory::kPadding> keys_;
};

class FixedLengthFormat final : public FileFormat {
 public:
  FixedLengthFormat(InputContext& context, std::size_t length)
      : context_(context), length_(length) {}

  SplitRules prepare(const std::vector<FileStatus>& files, const Configuration& /*conf*/,
                     InputSpec& /*spec*/) override {
    return {.splittable = !any_is_compressed_and_splittable(files)};
  }

  [[nodiscard]] RecordTypes types() const override { return kFixedLengthTypes; }

  [[nodiscard]] bool keys_are_offsets() const override { return true; }

  std::unique_ptr<RecordReader> open(const FileRange& range) override {
    return std::make_unique<FixedLengthReader>(context_.open(range), length_);
  }

 private:
  InputContext& context_;
  std::size_t length_;
};

}  // namespace

std::unique_ptr<FileFormat> make_fixed_length_format(const Configuration& conf,
                                                     InputContext& context) {
  if (!keys::kFixedLength.is_set(conf)) {
    fail("FixedLengthInputFormat needs -D {}=BYTES", keys::kFixedLength.name);
  }
  const int length = keys::kFixedLength.get_within(conf, 1, static_cast<int>(kLongestRecord));
  return std::make_unique<FixedLengthFormat>(context, static_cast<std::size_t>(length));
}

}  // namespace quern
