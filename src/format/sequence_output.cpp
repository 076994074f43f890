#include <array>
#include <random>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/ordered_work.hpp"
#include "config/keys/format.hpp"
#include "format/sequence_header.hpp"
#include "format/stock_outputs.hpp"
#include "record/writable.hpp"

namespace quern {
namespace {

/// So many bytes of records are worth a write, or a thread to compress them.
constexpr std::size_t kSequenceBatchSize = 192 << 10;

struct SequenceCompression {
  /// Null for none.
  const Codec* codec = nullptr;
  std::unique_ptr<Encoder> encoder;
  /// The bytes of keys and values that fill a block, or 0 to compress each value alone.
  std::size_t block_size = 0;

  /// About how much a writer needs for each thread that compresses.
  [[nodiscard]] std::size_t memory() const {
    // A batch is held as records, as columns, and compressed.
    return encoder ? encoder->sizes().state + 3 * (block_size + kSequenceBatchSize) : 0;
  }
};

/// A record as append_sequence_records gives it.
struct SerialisedRecord {
  std::string_view key;
  std::string_view value;

  static SerialisedRecord take_from(std::string_view& records) {
    const std::size_t length = load_big_endian<std::uint32_t>(records.data());
    const std::size_t key_length = load_big_endian<std::uint32_t>(records.data() + 4);
    const char* const key = records.data() + kSequenceLengths;
    records.remove_prefix(kSequenceLengths + length);
    return {{key, key_length}, {key + key_length, length - key_length}};
  }
};

/// Hadoop's marker is random. This one follows from the first record, so that a rerun gives the
/// same bytes, and yet a sequence file stored in another does not hold the outer one's marker.
std::string marker_for(SerialisedRecord first) {
  const std::hash<std::string_view> hash;
  std::mt19937_64 generator(hash(first.key) * 31 + hash(first.value));
  std::string marker(kSyncMarkerBytes, '\0');
  for (char& byte : marker) byte = static_cast<char>(generator());
  return marker;
}

/// What follows a file's header, with sync entries wherever they are due.
class SequenceBody {
 public:
  explicit SequenceBody(OutputFile& file) : file_(file) {}

  [[nodiscard]] bool has_started() const { return !sync_.empty(); }
  [[nodiscard]] std::string_view sync() const { return sync_; }

  void start(const SequenceHeader& header) {
    Buffer bytes;
    append_sequence_header(header, bytes);
    write(bytes.view());
    sync_ = std::string(kSyncEscape) + header.marker;
  }

  void write(std::string_view bytes) {
    if (!bytes.empty()) file_.write(bytes);
    position_ += bytes.size();
  }

  void write_records(std::string_view records) {
    while (position_ + records.size() > next_sync_) {
      std::string_view rest = records;
      while (position_ + records.size() - rest.size() < next_sync_)
        SerialisedRecord::take_from(rest);
      if (rest.empty()) break;
      write(records.substr(0, records.size() - rest.size()));
      write(sync_);
      next_sync_ = position_ + kSyncInterval;
      records = rest;
    }
    write(records);
  }

 private:
  OutputFile& file_;
  std::string sync_;
  std::uint64_t position_ = 0;
  std::uint64_t next_sync_ = kSyncInterval;
};

/// Some records, or some whole blocks of them, which any thread can compress.
class SequenceBatch final : public OrderedWork::Item {
 public:
  SequenceBatch(SequenceBody& body, std::unique_ptr<Encoder> encoder)
      : body_(body), encoder_(std::move(encoder)) {}

  void prepare() override {
    encoded_.clear();
    std::string_view rest = records.view();
    for (const std::size_t count : block_counts) compress_block(count, rest);
    while (!rest.empty()) compress_value(SerialisedRecord::take_from(rest));
  }

  void deliver() override {
    block_counts.empty() ? body_.write_records(encoded_.view()) : body_.write(encoded_.view());
    records.clear();
    block_counts.clear();
  }

  Buffer records;
  std::vector<std::size_t> block_counts;  ///< Of records. Empty if each value is compressed alone.

 private:
  void compress_value(SerialisedRecord record) {
    const std::size_t start = encoded_.size();
    append_int32(0, encoded_);
    append_int32(record.key.size(), encoded_);
    encoded_.append(record.key);
    encoder_->encode(record.value, encoded_);
    store_big_endian(static_cast<std::uint32_t>(encoded_.size() - start - kSequenceLengths),
                     encoded_.data() + start);
  }

  void compress_block(std::size_t count, std::string_view& rest) {
    auto& [key_lengths, keys, value_lengths, values] = columns_;
    for (std::size_t index = 0; index < count; ++index) {
      const SerialisedRecord record = SerialisedRecord::take_from(rest);
      append_vlong(static_cast<std::int64_t>(record.key.size()), key_lengths);
      keys.append(record.key);
      append_vlong(static_cast<std::int64_t>(record.value.size()), value_lengths);
      values.append(record.value);
    }
    encoded_.append(body_.sync());
    append_vlong(static_cast<std::int64_t>(count), encoded_);
    for (Buffer& column : columns_) {
      compressed_.clear();
      encoder_->encode(column.view(), compressed_);
      append_writable(FieldType::kText, compressed_.view(), encoded_);
      column.clear();
    }
  }

  SequenceBody& body_;
  std::unique_ptr<Encoder> encoder_;
  std::array<Buffer, 4> columns_;
  Buffer compressed_;
  Buffer encoded_;
};

class SequenceWriter final : public RecordWriter {
 public:
  SequenceWriter(OutputFile file, RecordTypes types, PartTypes part_types,
                 SequenceCompression compression)
      : file_(std::move(file)),
        types_(types),
        part_types_(std::move(part_types)),
        compression_(std::move(compression)),
        compressing_(compression_.memory(), [this] {
          return std::make_unique<SequenceBatch>(body_, compression_.encoder->clone());
        }) {}

  void write(RecordSpan records) override {
    for (const Record& record : records) {
      append_sequence_records({&record, 1}, types_, pending_);
      if (pending_.size() >= kSequenceBatchSize) flush();
    }
  }

  /// With this, a merge serialises its records on many threads.
  [[nodiscard]] const LineStyle* line_style() const override { return &style_; }

  void write_lines(Lines lines) override {
    if (lines.text.size() >= kWorthItsOwnWrite) {
      flush();
      take(lines.text);
    } else {
      pending_.append(lines.text);
      if (pending_.size() >= kSequenceBatchSize) flush();
    }
  }

  void close() override {
    flush();
    if (!body_.has_started() && !file_.is_lazy()) start({});
    if (block_records_ != 0) end_block();
    compressing_.finish();
    file_.close();
  }

  [[nodiscard]] std::uint64_t bytes_written() const override { return file_.length(); }

 private:
  static constexpr std::size_t kWorthItsOwnWrite = 32 << 10;

  void start(SerialisedRecord first) {
    body_.start({std::string(writable_class(types_.key)), std::string(writable_class(types_.value)),
                 compression_.codec, compression_.block_size != 0, marker_for(first), part_types_});
  }

  void flush() {
    take(pending_.view());
    pending_.clear();
  }

  void take(std::string_view records) {
    if (records.empty()) return;
    if (std::string_view first = records; !body_.has_started()) {
      start(SerialisedRecord::take_from(first));
    }
    if (!compression_.encoder) return body_.write_records(records);
    while (!records.empty()) {
      auto& batch = compressing_.current<SequenceBatch>();
      const std::string_view part = records.substr(0, length_of_next_part(records));
      records.remove_prefix(part.size());
      batch.records.append(part);
      if (is_block_full()) end_block();
      if (block_records_ == 0 && batch.records.size() >= kSequenceBatchSize) compressing_.submit();
    }
  }

  /// The length of the records that fill the current block, which counts them, or else one batch.
  std::size_t length_of_next_part(std::string_view records) {
    std::string_view rest = records;
    if (compression_.block_size == 0) {
      while (!rest.empty() && records.size() - rest.size() < kSequenceBatchSize) {
        SerialisedRecord::take_from(rest);
      }
    } else {
      for (; !rest.empty() && !is_block_full(); ++block_records_) {
        const SerialisedRecord record = SerialisedRecord::take_from(rest);
        block_bytes_ += record.key.size() + record.value.size();
      }
    }
    return records.size() - rest.size();
  }

  /// The count matters only for records of two nulls, which have no bytes.
  [[nodiscard]] bool is_block_full() const {
    return block_records_ != 0 && std::max(block_bytes_, block_records_) >= compression_.block_size;
  }

  void end_block() {
    compressing_.current<SequenceBatch>().block_counts.push_back(std::exchange(block_records_, 0));
    block_bytes_ = 0;
  }

  OutputFile file_;
  RecordTypes types_;
  PartTypes part_types_;
  SequenceCompression compression_;
  LineStyle style_{.is_serialised = true};
  SequenceBody body_{file_};
  Buffer pending_;
  std::size_t block_records_ = 0;
  std::size_t block_bytes_ = 0;
  OrderedWork compressing_;  ///< Last, since its helpers use the others.
};

class SequenceOutput final : public FileOutputFormat {
 public:
  explicit SequenceOutput(const OutputChoices& choices)
      : FileOutputFormat(choices), parts_(choices.parts) {
    if (codec_ == nullptr) return;
    const std::string unit = keys::kSequenceCompression.get(conf_);
    if (unit == "BLOCK") {
      constexpr int kLargestBlock = 256 << 20;
      block_size_ =
          static_cast<std::size_t>(keys::kSequenceBlockSize.get_within(conf_, 1, kLargestBlock));
    } else if (unit == "NONE") {
      codec_ = nullptr;
    } else if (unit != "RECORD") {
      fail("{} is {}; use RECORD, BLOCK or NONE", keys::kSequenceCompression.name, in_quotes(unit));
    }
  }

  std::unique_ptr<RecordWriter> open(const Path& folder, const std::string& name) override {
    return std::make_unique<SequenceWriter>(file_at(folder / name, nullptr), types_, parts_,
                                            compression());
  }

  [[nodiscard]] std::size_t writer_memory() const override { return compression().memory(); }

 private:
  [[nodiscard]] SequenceCompression compression() const {
    return {codec_, make_encoder(), block_size_};
  }

  PartTypes parts_;
  std::size_t block_size_ = 0;
};

}  // namespace

std::unique_ptr<OutputFormat> make_sequence_output(const OutputChoices& choices) {
  return std::make_unique<SequenceOutput>(choices);
}

}  // namespace quern
