#include "shuffle/aggregate/tables.hpp"

#include <limits>
#include <vector>

#include "shuffle/sort/sorter.hpp"

namespace quern {
namespace {

class Totals final : public AggregateTable {
 public:
  Totals(std::size_t total_size, std::size_t memory) : AggregateTable(total_size, memory) {}

  RecordSpan add(RecordSpan batch, Combiner& combiner) override {
    std::array<FoldStep, kBatchRecords> steps;
    FoldStep* end = steps.data();
    keys_.find(
        batch,
        [&](const Record& record, char* total) {
          *end++ = {total, &record};
        },
        [](const Record& record, char* total) { put_bytes(record.value, total); });
    const FoldStep* step = steps.data() + combiner.fold->apply({steps.data(), end});
    for (; step != end; ++step) declined_.push_back(*step->record);
    combiner.records_in += batch.size() - declined_.size();
    return declined_;
  }

  void drain(Combiner& combiner, RecordSink& to) override {
    std::array<Record, kBatchRecords> space;
    for (std::size_t done = 0; done < keys_.size();) to.write(keys_.read(done, space));
    combiner.records_out += keys_.size();
  }

 private:
  std::vector<Record> declined_;
};

/// The table holds the two ends of a linked list for each key. As a source, it gives the lists'
/// records, key by key.
class Lists final : public AggregateTable, private RecordSource {
 public:
  /// Sorting the keys takes as much again as the table that holds them.
  Lists(RecordTypes types, std::size_t memory, bool sorts_keys)
      : AggregateTable(sizeof(List), memory / (sorts_keys ? 4 : 2)),
        types_(types),
        sorts_keys_(sorts_keys),
        values_(std::min(memory / 2, kLongestRecord), Memory::Use::kGrowing) {}

  [[nodiscard]] bool has_room_for(RecordSpan batch) const override {
    std::size_t size = used_;
    for (const Record& record : batch) size += sizeof(Link) + record.value.size();
    return size <= values_.size() && !keys_.is_full();
  }

  RecordSpan add(RecordSpan batch, Combiner& /*combiner*/) override {
    keys_.find(
        batch,
        [&](const Record& record, char* at) {
          auto list = load_as<List>(at);
          const std::uint32_t added = keep(record.value);
          std::memcpy(values_.data() + std::exchange(list.last, added), &added, sizeof added);
          std::memcpy(at, &list, sizeof list);
        },
        [&](const Record& record, char* at) {
          const std::uint32_t added = keep(record.value);
          const List list{added, added};
          std::memcpy(at, &list, sizeof list);
        });
    return {};
  }

  void drain(Combiner& combiner, RecordSink& to) override {
    if (sorts_keys_) sort_keys();
    combiner.run(*this, to);
  }

 private:
  static constexpr std::uint32_t kEnd = ~std::uint32_t{0};

  /// Each value follows one of these.
  struct Link {
    std::uint32_t next;
    std::uint32_t size;
  };
  struct List {
    std::uint32_t first;
    std::uint32_t last;
  };
  struct SortedKey {
    std::uint64_t prefix;
    std::size_t place;
  };

  std::uint32_t keep(std::string_view value) {
    const Link link{kEnd, static_cast<std::uint32_t>(value.size())};
    std::memcpy(values_.data() + used_, &link, sizeof link);
    put_bytes(value, values_.data() + used_ + sizeof link);
    return static_cast<std::uint32_t>(std::exchange(used_, used_ + sizeof link + value.size()));
  }

  void sort_keys() {
    sorted_.reserve(keys_.size());
    for (std::size_t done = 0; done < keys_.size();) {
      for (const Record& key : keys_.read(done, key_space_)) {
        sorted_.push_back({key_prefix(key.key), sorted_.size()});
      }
    }
    std::ranges::sort(sorted_, [&](const SortedKey& one, const SortedKey& other) {
      return one.prefix != other.prefix ? one.prefix < other.prefix
                                        : key_at(one.place).key < key_at(other.place).key;
    });
  }

  [[nodiscard]] Record key_at(std::size_t place) const {
    Record key;
    keys_.read(place, {&key, 1});
    return key;
  }

  RecordSpan next_keys() {
    if (!sorts_keys_) return keys_.read(keys_read_, key_space_);
    std::size_t count = 0;
    while (count < key_space_.size() && keys_read_ < sorted_.size()) {
      key_space_[count++] = key_at(sorted_[keys_read_++].place);
    }
    return {key_space_.data(), count};
  }

  [[nodiscard]] RecordTypes types() const override { return types_; }

  RecordSpan next() override {
    const auto first_of = [](const Record& key) { return load_as<List>(key.value.data()).first; };
    if (unread_keys_.empty()) {
      unread_keys_ = next_keys();
      for (const Record& key : unread_keys_) __builtin_prefetch(values_.data() + first_of(key));
    }
    std::size_t count = 0;
    while (count < batch_.size() && !unread_keys_.empty()) {
      const char* const at =
          values_.data() + (next_value_ != kEnd ? next_value_ : first_of(unread_keys_[0]));
      const auto link = load_as<Link>(at);
      batch_[count++] = {unread_keys_[0].key, {at + sizeof link, link.size}};
      next_value_ = link.next;
      if (next_value_ == kEnd) unread_keys_ = unread_keys_.subspan(1);
    }
    return {batch_.data(), count};
  }

  RecordTypes types_;
  bool sorts_keys_;
  std::vector<SortedKey> sorted_;
  Memory values_;
  std::size_t used_ = 0;
  std::size_t keys_read_ = 0;
  std::array<Record, kBatchRecords> key_space_;
  RecordSpan unread_keys_;
  std::uint32_t next_value_ = kEnd;
  std::array<Record, kBatchRecords> batch_;
};

/// Mappers that count things write one short value, such as 1, with the same keys over and over.
/// Each key goes on once, as a record that stands for many: see with_count.
class Counts final : public AggregateTable {
 public:
  explicit Counts(std::size_t memory) : AggregateTable(sizeof(RepeatCount), memory) {}

  [[nodiscard]] bool has_room_for(RecordSpan batch) const override {
    return !keys_.is_full() && records_ + batch.size() <= std::numeric_limits<RepeatCount>::max();
  }

  RecordSpan add(RecordSpan batch, Combiner& /*combiner*/) override {
    if (batch[0].value.size() > kPrefixBytes) return batch;
    if (records_ == 0) value_ = batch[0].value;
    const std::uint64_t wanted = key_prefix(batch[0].value);
    bool are_alike = batch[0].value == value_;
    for (const Record& record : batch) are_alike &= key_prefix(record.value) == wanted;
    if (!are_alike) return batch;
    const auto count_one = [](const Record& /*record*/, char* at) {
      const RepeatCount count = load_as<RepeatCount>(at) + 1;  // A new entry holds zero.
      std::memcpy(at, &count, sizeof count);
    };
    keys_.find(batch, count_one, count_one);
    records_ += batch.size();
    return {};
  }

  void drain(Combiner& /*combiner*/, RecordSink& to) override {
    std::array<Record, kBatchRecords> space;
    std::array<std::array<char, kCountSize + kPrefixBytes>, kBatchRecords> values;
    for (std::size_t done = 0; done < keys_.size();) {
      const std::span<Record> batch = keys_.read(done, space);
      for (std::size_t at = 0; at < batch.size(); ++at) {
        const auto count = load_as<RepeatCount>(batch[at].value.data());
        batch[at].value = count == 1 ? value_ : with_count(value_, count, values[at].data());
      }
      to.write(batch);
    }
  }

 private:
  std::string value_;
  std::uint64_t records_ = 0;
};

}  // namespace

std::unique_ptr<AggregateTable> make_table(const Aggregation& aggregation, RecordTypes types,
                                           std::size_t memory) {
  if (aggregation.table == Aggregation::Table::kTotals) {
    return std::make_unique<Totals>(aggregation.total_size, memory);
  }
  if (aggregation.table == Aggregation::Table::kLists)
    return std::make_unique<Lists>(types, memory, aggregation.is_exhaustive);
  return std::make_unique<Counts>(memory);
}

}  // namespace quern
