#include "format/sequence_reader.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "format/search.hpp"
#include "record/writable.hpp"

namespace quern {
namespace {

constexpr std::size_t kRecordPrefix = 8;  // The record's length, then the key's.
/// Room for the longest record, and for what a block held before it.
constexpr std::size_t kLargestColumn = kLongestRecord + (kLongestRecord >> 1);

}  // namespace

SequenceReader::SequenceReader(FileSystems& file_systems, const FileRange& range, Fields fields)
    : stream_(open_stored_stream(file_systems, range.start == 0 ? range : FileRange{range.path})),
      input_(stream_->buffered()),
      header_(read_sequence_header(input_)),
      sync_entry_(std::string(kSyncEscape) + header_.marker),
      fields_(fields),
      types_(fields == Fields::kParsed ? header_.types(stream_->subject())
                                       : RecordTypes{FieldType::kBytes, FieldType::kBytes}),
      end_(range.start + range.length),
      decoder_(header_.codec != nullptr ? header_.codec->make_decoder() : nullptr) {
  if (range.start > input_.offset()) {
    stream_ = open_stored_stream(file_systems, range);
    input_ = stream_->buffered();
    finished_ = !seek_sync();
  } else {
    finished_ = input_.offset() >= end_;
  }
}

RecordSpan SequenceReader::next() {
  const std::size_t count = header_.in_blocks ? take_from_block() : take_records();
  if (fields_ == Fields::kParsed) parse_fields(count);
  return {records_.data(), count};
}

bool SequenceReader::seek_sync() {
  for (;;) {
    const std::size_t found = find_bytes(input_.view(), sync_entry_);
    const std::size_t undecided = std::min(input_.size(), sync_entry_.size() - 1);
    input_.skip(found == kNotFound ? input_.size() - undecided : found);
    if (input_.offset() >= end_) return false;
    if (found != kNotFound) return true;
    if (!input_.read_more()) return false;
  }
}

/// Passes the sync entry that must come next. False if it is a later split's.
bool SequenceReader::pass_sync() {
  const std::uint64_t offset = input_.offset();
  // A later split's entry is checked too, since that split would pass over a damaged one.
  if (input_.take(sync_entry_.size()) != sync_entry_) {
    input_.fail_damaged(offset, "the sync mark there is not the header's");
  }
  return offset < end_;
}

/// Only the first record of a batch may cause reading, which would move the others.
std::size_t SequenceReader::take_records() {
  // Values can expand a thousandfold, so they come a few at a time unless they are small.
  const std::size_t enough_bytes = decoder_ ? 16 << 10 : InputBuffer::kBlock;
  std::size_t count = 0;
  for (std::size_t bytes = 0; !finished_ && count < kBatchRecords && bytes < enough_bytes;) {
    if (count != 0 && input_.size() < sync_entry_.size()) break;
    if (input_.at_end()) break;
    if (!input_.fill(kRecordPrefix)) input_.fail_truncated();
    if (input_.view().starts_with(kSyncEscape)) {
      finished_ = !pass_sync();
      continue;
    }
    const std::size_t length = load_big_endian<std::uint32_t>(input_.view().data());
    const std::size_t key_length = load_big_endian<std::uint32_t>(input_.view().data() + 4);
    if (length > kLongestRecord || key_length > length) {
      input_.fail_damaged(formatted("a record claims {} with a key of {}, and the limit is {}",
                                    counted(length, "byte"), with_commas(key_length),
                                    human_bytes(kLongestRecord)));
    }
    if (count != 0 && input_.size() < kRecordPrefix + length) break;
    offsets_[count] = input_.offset();
    const std::string_view record = input_.take(kRecordPrefix + length).substr(kRecordPrefix);
    records_[count++] = {record.substr(0, key_length), record.substr(key_length)};
    bytes += length;
  }
  if (decoder_) expand_values(count);
  return count;
}

void SequenceReader::expand_values(std::size_t count) {
  Buffer& expanded = values_.bytes;
  expanded.clear();
  std::array<std::size_t, kBatchRecords + 1> starts{};
  for (std::size_t index = 0; index < count; ++index) {
    const Record& record = records_[index];
    InputBuffer value(record.value, stream_->subject(),
                      offsets_[index] + kRecordPrefix + record.key.size());
    decode_all(*decoder_, value, expanded, kLargestColumn);
    starts[index + 1] = expanded.size();
  }
  for (std::size_t index = 0; index < count; ++index) {
    records_[index].value =
        expanded.view().substr(starts[index], starts[index + 1] - starts[index]);
  }
}

bool SequenceReader::load_block() {
  block_offset_ = input_.offset();
  finished_ = finished_ || input_.at_end() || !pass_sync();
  if (finished_) return false;
  left_in_block_ = take_vlength(input_, kLargestColumn, "a block's count of records");
  for (Column* column : {&key_lengths_, &keys_, &value_lengths_, &values_}) {
    const std::size_t length = take_vlength(input_, kLargestColumn, "the length of a block's part");
    const std::uint64_t offset = input_.offset();
    InputBuffer compressed(input_.take(length), stream_->subject(), offset);
    column->bytes.clear();
    decode_all(*decoder_, compressed, column->bytes, kLargestColumn);
    column->unread = column->bytes.view();
  }
  return true;
}

std::size_t SequenceReader::take_from_block() {
  while (left_in_block_ == 0) {
    for (const Column* column : {&key_lengths_, &keys_, &value_lengths_, &values_}) {
      if (!column->unread.empty()) {
        input_.fail_damaged(block_offset_, "the block there holds more than its count of records");
      }
    }
    if (!load_block()) return 0;
  }
  const std::size_t count = std::min(left_in_block_, kBatchRecords);
  for (std::size_t index = 0; index < count; ++index) {
    records_[index] = {take_cell(key_lengths_, keys_), take_cell(value_lengths_, values_)};
    offsets_[index] = block_offset_;
  }
  left_in_block_ -= count;
  return count;
}

std::string_view SequenceReader::take_cell(Column& lengths, Column& cells) {
  const std::optional<std::int64_t> length = take_vlong(lengths.unread);
  if (!length || *length < 0 ||
      std::cmp_greater(*length, std::min(cells.unread.size(), kLongestRecord))) {
    input_.fail_damaged(block_offset_, "the lengths in the block there do not fit its content");
  }
  const std::string_view cell = cells.unread.substr(0, static_cast<std::size_t>(*length));
  cells.unread.remove_prefix(cell.size());
  return cell;
}

void SequenceReader::parse_fields(std::size_t count) {
  char* scratch = numbers_.data();
  for (std::size_t index = 0; index < count; ++index, scratch += 2 * kNumberBytes) {
    const auto key = parse_writable(types_.key, records_[index].key, scratch);
    const auto value = parse_writable(types_.value, records_[index].value, scratch + kNumberBytes);
    if (!key || !value) {
      input_.fail_damaged(offsets_[index],
                          formatted("a {} there is not a valid {}", key ? "value" : "key",
                                    key ? header_.value_class : header_.key_class));
    }
    records_[index] = {*key, *value};
  }
}

}  // namespace quern
