// Decodes Parquet with Apache Arrow, for src/format/rows/parquet_format.cpp.
#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/extension_type.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/size_statistics.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#include "format/rows/parquet_plugin.hpp"

namespace quern::parquet_plugin {
namespace {

void require(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T value_of(arrow::Result<T> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

/// Arrow's own pool keeps much of what is freed, which would be outside Quern's budget.
arrow::MemoryPool* pool() { return arrow::system_memory_pool(); }

class SourceFile final : public arrow::io::RandomAccessFile {
 public:
  explicit SourceFile(Source& source) : source_(source) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  arrow::Result<std::int64_t> GetSize() override { return size(); }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }

  arrow::Status Seek(std::int64_t position) override {
    position_ = std::clamp<std::int64_t>(position, 0, size());
    return arrow::Status::OK();
  }

  arrow::Result<std::int64_t> Read(std::int64_t count, void* into) override {
    count = available(count);
    if (!source_.read(static_cast<std::uint64_t>(position_),
                      {static_cast<char*>(into), static_cast<std::size_t>(count)})) {
      return arrow::Status(arrow::StatusCode::IOError, "cannot read");
    }
    position_ += count;
    return count;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t count) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer,
                          arrow::AllocateBuffer(available(count), pool()));
    ARROW_RETURN_NOT_OK(Read(buffer->size(), buffer->mutable_data()));
    return buffer;
  }

 private:
  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(source_.size()); }
  [[nodiscard]] std::int64_t available(std::int64_t count) const {
    return std::clamp<std::int64_t>(count, 0, size() - position_);
  }

  Source& source_;
  std::int64_t position_ = 0;
};

/// These are all the types that Arrow gives a file which has no Arrow schema.
Kind kind_of(const arrow::DataType& type) {
  using Type = arrow::Type;
  const Type::type id = type.id();
  if (arrow::is_signed_integer(id)) return Kind::kSigned;
  if (arrow::is_unsigned_integer(id)) return Kind::kUnsigned;
  if (arrow::is_floating(id)) return Kind::kFloat;
  if (id == Type::DECIMAL128 || id == Type::DECIMAL256) return Kind::kDecimal;
  if (id == Type::TIME32 || id == Type::TIME64) return Kind::kTime;
  if (id == Type::BINARY || id == Type::FIXED_SIZE_BINARY) return Kind::kBytes;
  if (id == Type::NA) return Kind::kNull;
  if (id == Type::BOOL) return Kind::kBoolean;
  if (id == Type::TIMESTAMP) return Kind::kTimestamp;
  if (id == Type::DATE32) return Kind::kDate;
  if (id == Type::STRING) return Kind::kText;
  if (id == Type::LIST) return Kind::kList;
  if (id == Type::MAP) return Kind::kMap;
  if (id == Type::STRUCT) return Kind::kStruct;
  throw std::runtime_error("Quern does not know the type " + type.ToString());
}

const arrow::DataType& stored_type(const arrow::DataType& type) {
  if (type.id() != arrow::Type::EXTENSION) return type;
  return *static_cast<const arrow::ExtensionType&>(type).storage_type();
}

void describe_type(const arrow::DataType& declared, Column& column) {
  const arrow::DataType& type = stored_type(declared);
  column.kind = kind_of(type);
  column.width = static_cast<std::size_t>(std::max(type.byte_width(), 0));
  if (column.kind == Kind::kDecimal) {
    column.scale = static_cast<const arrow::DecimalType&>(type).scale();
  } else if (column.kind == Kind::kTime) {
    column.scale = 3 * static_cast<const arrow::TimeType&>(type).unit();
  } else if (column.kind == Kind::kTimestamp) {
    const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
    column.scale = 3 * timestamp.unit();
    column.is_utc = !timestamp.timezone().empty();
  } else if (&type != &declared &&
             static_cast<const arrow::ExtensionType&>(declared).extension_name() == "arrow.uuid") {
    column.kind = Kind::kUuid;
  }
}

void describe_buffers(const arrow::ArrayData& data, Column& column) {
  const auto bytes = [&](std::size_t index) {
    const bool exists = index < data.buffers.size() && data.buffers[index];
    return exists ? std::string_view(*data.buffers[index]) : std::string_view();
  };
  const arrow::Type::type id = stored_type(*data.type).id();
  const bool has_offsets = arrow::is_binary_like(id) || arrow::is_list_like(id);
  column.first = static_cast<std::size_t>(data.offset);
  if (data.null_count != 0)
    column.validity = reinterpret_cast<const std::uint8_t*>(bytes(0).data());
  if (has_offsets) column.offsets = reinterpret_cast<const std::int32_t*>(bytes(1).data());
  column.values = bytes(has_offsets ? 2 : 1);
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

std::uint64_t not_negative(std::int64_t number) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(number, 0));
}

std::uint64_t start_of(const parquet::ColumnChunkMetaData& chunk) {
  const bool has_dictionary = chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0;
  return not_negative(has_dictionary ? chunk.dictionary_page_offset() : chunk.data_page_offset());
}

/// Only newer writers say how much text a dictionary stands for.
std::uint64_t decoded_size(const parquet::ColumnChunkMetaData& chunk) {
  const auto sizes = chunk.size_statistics();
  const std::int64_t text = sizes ? sizes->unencoded_byte_array_data_bytes.value_or(0) : 0;
  return not_negative(std::max(text, chunk.total_uncompressed_size()));
}

/// A decoder holds a page, stored and decompressed, and the dictionary, decompressed and decoded. A
/// chunk that does not count its pages may be a single one, as DuckDB's are.
std::uint64_t memory_for(const parquet::ColumnChunkMetaData& chunk, std::uint64_t buffer) {
  const std::uint64_t stored = not_negative(chunk.total_compressed_size());
  const std::uint64_t whole = not_negative(chunk.total_uncompressed_size());
  std::uint64_t pages = 0;
  for (const parquet::PageEncodingStats& each : chunk.encoding_stats()) {
    if (each.page_type != parquet::PageType::DICTIONARY_PAGE) pages += not_negative(each.count);
  }
  const std::uint64_t dictionary =
      std::min(whole, (not_negative(chunk.data_page_offset()) - start_of(chunk)) *
                          (whole / std::max<std::uint64_t>(stored, 1) + 1));
  return std::min(buffer, stored) + (stored + whole) / std::max<std::uint64_t>(pages, 1) +
         3 * dictionary;
}

class ArrowDecoder final : public Decoder {
 public:
  [[nodiscard]] std::string_view error() const noexcept override { return error_; }

  bool open(Source& source, std::span<const std::string_view>& names) noexcept override {
    return attempt([&] {
      file_ = std::make_shared<SourceFile>(source);
      make_reader(parquet::kDefaultBufferSize);
      for (const auto& field : reader_->manifest().schema_fields) {
        names_.emplace_back(kept_names_.emplace_back(field.field->name()));
      }
      names = names_;
    });
  }

  bool choose(std::span<const std::size_t> places, std::size_t read_ahead,
              std::span<const RowGroup>& groups) noexcept override {
    return attempt([&] {
      for (const std::size_t place : places) {
        add_leaves(reader_->manifest().schema_fields.at(place), leaves_);
      }
      const std::size_t buffer = std::max<std::size_t>(
          read_ahead / std::max<std::size_t>(leaves_.size(), 1), parquet::kDefaultBufferSize);
      make_reader(static_cast<std::int64_t>(buffer));
      for (int group = 0; group < footer_->num_row_groups(); ++group) {
        groups_.push_back(describe_group(*footer_->RowGroup(group), buffer));
      }
      groups = groups_;
    });
  }

  bool start(std::size_t group) noexcept override {
    return attempt([&] {
      batches_.reset();
      batches_ = value_of(reader_->GetRecordBatchReader({static_cast<int>(group)}, leaves_));
    });
  }

  bool next(std::size_t most_rows, Batch& batch) noexcept override {
    return attempt([&] {
      batch = {};
      batch_.reset();
      columns_.clear();
      reader_->set_batch_size(static_cast<std::int64_t>(most_rows));
      require(batches_->ReadNext(&batch_));
      if (!batch_) return;
      require(batch_->Validate());
      batch = {not_negative(batch_->num_rows()),
               not_negative(arrow::util::TotalBufferSize(*batch_)),
               describe_columns(batch_->schema()->fields(), batch_->column_data())};
    });
  }

 private:
  bool attempt(auto work) noexcept {
    try {
      work();
      return true;
    } catch (const std::exception& error) {
      error_ = error.what();
      return false;
    }
  }

  void make_reader(std::int64_t buffer) {
    parquet::ReaderProperties reading(pool());
    reading.enable_buffered_stream();
    reading.set_buffer_size(buffer);
    reading.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties decoding(/*use_threads=*/false);
    decoding.set_pre_buffer(false);
    decoding.set_arrow_extensions_enabled(true);
    // In nanoseconds, Hive's and Spark's times after the year 2262 would wrap round.
    decoding.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);

    parquet::arrow::FileReaderBuilder builder;
    require(builder.Open(file_, reading, footer_));
    footer_ = builder.raw_reader()->metadata();
    // Drop the Arrow schema that pyarrow and Polars store. It changes only the layout of values in
    // memory, and without it Arrow gives only the types that kind_of knows.
    if (const auto& notes = footer_->key_value_metadata()) {
      while (const_cast<arrow::KeyValueMetadata&>(*notes).Delete("ARROW:schema").ok()) continue;
    }
    reader_ = value_of(builder.memory_pool(pool())->properties(decoding)->Build());
  }

  [[nodiscard]] RowGroup describe_group(const parquet::RowGroupMetaData& group,
                                        std::size_t buffer) const {
    RowGroup described{.rows = not_negative(group.num_rows())};
    if (const int columns = group.num_columns(); columns > 0) {
      const auto last = group.ColumnChunk(columns - 1);
      const std::uint64_t end = start_of(*last) + not_negative(last->total_compressed_size());
      described.middle = start_of(*group.ColumnChunk(0)) / 2 + end / 2;
    }
    for (const int leaf : leaves_) {
      const auto chunk = group.ColumnChunk(leaf);
      if (!chunk->file_path().empty()) throw std::runtime_error("its rows are in other files");
      described.bytes += decoded_size(*chunk);
      described.memory += memory_for(*chunk, buffer);
    }
    return described;
  }

  std::span<const Column> describe_columns(const arrow::FieldVector& fields,
                                           const arrow::ArrayDataVector& arrays) {
    std::vector<Column>& columns = columns_.emplace_back(arrays.size());
    for (std::size_t index = 0; index < arrays.size(); ++index) {
      const arrow::ArrayData& data = *arrays[index];
      Column& column = columns[index];
      column.name = fields.at(index)->name();
      describe_type(*data.type, column);
      describe_buffers(data, column);
      column.children = describe_columns(stored_type(*data.type).fields(), data.child_data).data();
      column.child_count = data.child_data.size();
    }
    return columns;
  }

  std::string error_;
  std::shared_ptr<SourceFile> file_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::deque<std::string> kept_names_;
  std::vector<std::string_view> names_;
  std::vector<int> leaves_;  // The columns that are stored for the chosen ones.
  std::vector<RowGroup> groups_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::RecordBatch> batch_;
  std::deque<std::vector<Column>> columns_;
};

}  // namespace

Decoder* quern_new_parquet_decoder() { return new (std::nothrow) ArrowDecoder; }

}  // namespace quern::parquet_plugin
