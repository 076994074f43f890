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
    combiner.records_in += batch.size() - declined_.size() - keys_.missed_count();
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

/// Each key's values lie in a chain of blocks, which grow so that reading a long list seldom misses
/// the CPU cache. As a source, the table gives the lists' records, key by key.
class Lists final : public AggregateTable, private RecordSource {
 public:
  /// Sorting the keys takes as much again as the table that holds them.
  Lists(RecordTypes types, std::size_t memory, bool sorts_keys)
      : AggregateTable(sizeof(List), memory / (sorts_keys ? 4 : 2)),
        types_(types),
        sorts_keys_(sorts_keys),
        values_(std::min(memory / 2, kLongestRecord), Memory::Use::kGrowing),
        largest_block_(static_cast<std::uint32_t>(
            std::min(values_.size() / kBatchRecords / 8, kLargestBlock))) {}

  [[nodiscard]] bool has_room_for(RecordSpan batch) const override {
    std::size_t size = used_;
    for (const Record& record : batch)
      size += sizeof(Link) + largest_block_ + kLongestVarint + record.value.size();
    return size <= values_.size();
  }

  RecordSpan add(RecordSpan batch, Combiner& /*combiner*/) override {
    const auto append = [&](const Record& record, char* at) {
      auto list = load_as<List>(at);  // A new entry holds zeros.
      const auto size = static_cast<std::uint32_t>(record.value.size());
      const auto needed = static_cast<std::uint32_t>(size + (size < 0x80 ? 1 : kLongestVarint));
      if (needed > list.limit - list.end) add_block(list, needed);
      char* const start = put_varint(size, values_.data() + list.end);
      list.end = static_cast<std::uint32_t>(put_bytes(record.value, start) - values_.data());
      std::memcpy(at, &list, sizeof list);
    };
    keys_.find(batch, append, append);
    return {};
  }

  void drain(Combiner& combiner, RecordSink& to) override {
    if (sorts_keys_) sort_keys();
    combiner.run(*this, to);
  }

 private:
  static constexpr std::size_t kLargestBlock = 512;

  /// A block starts with this, once another follows it. Then come values, each after its size.
  struct Link {
    std::uint32_t next;
    std::uint32_t end;
  };
  /// Places in `values_`: of the first and last block, and of the end of that one's values and
  /// room.
  struct List {
    std::uint32_t first;
    std::uint32_t last;
    std::uint32_t end;
    std::uint32_t limit;
  };
  struct SortedKey {
    std::uint64_t prefix;
    std::size_t place;
  };

  void add_block(List& list, std::uint32_t needed) {
    const auto block = static_cast<std::uint32_t>(used_);
    if (list.limit == 0) {
      list.first = block;
    } else {
      const Link link{block, list.end};
      std::memcpy(values_.data() + list.last, &link, sizeof link);
    }
    used_ +=
        sizeof(Link) + std::max(needed, std::min(2 * (list.limit - list.last), largest_block_));
    list = {list.first, block, block + std::uint32_t{sizeof(Link)},
            static_cast<std::uint32_t>(used_)};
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
      constexpr std::size_t kAhead = 16;
      if (keys_read_ + kAhead < sorted_.size()) keys_.prefetch(sorted_[keys_read_ + kAhead].place);
      key_space_[count++] = key_at(sorted_[keys_read_++].place);
    }
    return {key_space_.data(), count};
  }

  [[nodiscard]] RecordTypes types() const override { return types_; }

  RecordSpan next() override {
    if (unread_keys_.empty()) {
      unread_keys_ = next_keys();
      for (const Record& key : unread_keys_)
        __builtin_prefetch(values_.data() + list_of(key).first);
    }
    std::size_t count = 0;
    while (count < batch_.size() && !unread_keys_.empty()) {
      const Record key = unread_keys_[0];
      if (at_ == nullptr) enter_block(list_of(key).first, list_of(key));
      const char* at = at_;
      for (const char* const end = values_.data() + link_.end;
           count < batch_.size() && at != end;) {
        const std::uint32_t size = take_varint(at);
        batch_[count++] = {key.key, {at, size}};
        at += size;
      }
      at_ = at;
      if (at != values_.data() + link_.end) break;
      if (link_.next != 0) {
        enter_block(link_.next, list_of(key));
      } else {
        at_ = nullptr;
        unread_keys_ = unread_keys_.subspan(1);
      }
    }
    return {batch_.data(), count};
  }

  static List list_of(const Record& key) { return load_as<List>(key.value.data()); }

  void enter_block(std::uint32_t block, const List& list) {
    link_ = block == list.last ? Link{0, list.end} : load_as<Link>(values_.data() + block);
    __builtin_prefetch(values_.data() + link_.next);
    at_ = values_.data() + block + sizeof(Link);
  }

  RecordTypes types_;
  bool sorts_keys_;
  std::vector<SortedKey> sorted_;
  Memory values_;
  std::uint32_t largest_block_;  ///< An empty table has room for a batch of these.
  std::size_t used_ = 0;
  std::size_t keys_read_ = 0;
  std::array<Record, kBatchRecords> key_space_;
  RecordSpan unread_keys_;
  const char* at_ = nullptr;  ///< The next value of the first unread key, unless that is its first.
  Link link_{};               ///< Of the block that holds it.
  std::array<Record, kBatchRecords> batch_;
};

/// Mappers that count things write one short value, such as 1, with the same keys over and over.
/// Each key goes on once, as a record that stands for many: see with_count.
class Counts final : public AggregateTable {
 public:
  explicit Counts(std::size_t memory) : AggregateTable(sizeof(RepeatCount), memory) {}

  [[nodiscard]] bool has_room_for(RecordSpan batch) const override {
    return records_ + batch.size() <= std::numeric_limits<RepeatCount>::max();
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
