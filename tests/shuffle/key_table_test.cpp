#include "shuffle/key_table.hpp"

#include <gtest/gtest.h>

#include <set>

#include "base/parallel.hpp"

namespace quern {
namespace {

/// Short and long keys in turn, padded as the engine pads them.
class NumberedKeys {
 public:
  explicit NumberedKeys(std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) {
      texts_.push_back(std::string(index % 3 * 7, '\0') + std::to_string(index));
      texts_.back().reserve(texts_.back().size() + Memory::kPadding);
    }
    for (const std::string& text : texts_) records_.push_back({text, {}});
  }

  /// Looks all up in turn, until the table is full. Returns the numbers that it got.
  std::vector<KeyTable::Number> find_in(KeyTable& table, KeyTable::Finder& finder) const {
    std::vector<KeyTable::Number> numbers;
    const auto note = [&](const Record&, KeyTable::Number number, char*) {
      numbers.push_back(number);
    };
    while (numbers.size() < records_.size() && !table.is_full()) {
      const RecordSpan rest = RecordSpan(records_).subspan(numbers.size());
      finder.find(rest.first(std::min(rest.size(), kBatchRecords)), note, note);
    }
    return numbers;
  }

  /// The number of each, or 0.
  [[nodiscard]] std::vector<KeyTable::Number> find_known_in(const KeyTable& table) const {
    std::vector<KeyTable::Number> numbers;
    for (const Record& record : records_) {
      table.find_known(
          {&record, 1},
          [&](const Record&, KeyTable::Number number, char*) { numbers.push_back(number); },
          [&](const Record&) { numbers.push_back(0); });
    }
    return numbers;
  }

  void expect_named_by(std::span<const KeyTable::Number> numbers, const KeyTable& table) const {
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      ASSERT_LT(numbers[index], table.capacity());
      ASSERT_EQ(table.record(numbers[index]).key, texts_[index]);
    }
  }

 private:
  std::vector<std::string> texts_;
  std::vector<Record> records_;
};

TEST(KeyTable, ASingleFinderNumbersKeysInTurn) {
  const NumberedKeys keys(20'000);
  KeyTable table({.memory = 8 << 20});
  KeyTable::Finder finder(table);
  const std::vector<KeyTable::Number> numbers = keys.find_in(table, finder);
  ASSERT_EQ(numbers.size(), 20'000);
  for (std::size_t index = 0; index < numbers.size(); ++index) ASSERT_EQ(numbers[index], index + 1);
  keys.expect_named_by(numbers, table);
  EXPECT_EQ(keys.find_in(table, finder), numbers);
}

TEST(KeyTable, AFullOneStillFindsExactlyTheKeysThatItHas) {
  const NumberedKeys keys(50'000);
  KeyTable table({.memory = 512 << 10});
  KeyTable::Finder finder(table);
  std::vector<KeyTable::Number> numbers = keys.find_in(table, finder);
  ASSERT_TRUE(table.is_full());
  numbers.resize(50'000);
  EXPECT_TRUE(keys.find_known_in(table) == numbers);
}

TEST(KeyTable, RacingFindersShareNumbersWhileItGrows) {
  constexpr std::size_t kKeys = 100'000;
  constexpr int kFinders = 6;
  const NumberedKeys keys(kKeys);
  KeyTable table({.memory = 64 << 20, .finders = kFinders});
  std::array<std::vector<KeyTable::Number>, kFinders> numbers;
  parallel_for(kFinders, kFinders, [&](std::size_t thread) {
    KeyTable::Finder finder(table);
    numbers[thread] = keys.find_in(table, finder);
  });
  std::set<KeyTable::Number> distinct;
  for (const auto& found : numbers) {
    EXPECT_EQ(found.size(), kKeys);
    keys.expect_named_by(found, table);
    distinct.insert(found.begin(), found.end());
  }
  EXPECT_LT(distinct.size(), kKeys + kKeys / 10);
}

TEST(KeyTable, FillsUpWithinItsCapacityWhateverTheMemory) {
  const NumberedKeys keys(50'000);
  for (const int finders : {1, 2, 9}) {
    for (std::size_t memory = 100; memory < 1 << 20; memory += memory / 2) {
      KeyTable table({.memory = memory, .finders = static_cast<std::size_t>(finders)});
      parallel_for(static_cast<std::size_t>(finders), finders, [&](std::size_t) {
        KeyTable::Finder finder(table);
        keys.expect_named_by(keys.find_in(table, finder), table);
      });
      EXPECT_TRUE(table.is_full()) << memory;
      EXPECT_LE(table.end(), table.capacity());
    }
  }
}

}  // namespace
}  // namespace quern
