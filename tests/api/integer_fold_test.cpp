#include <map>
#include <quern/quern.hpp>
#include <random>

#include "job_fixture.hpp"

namespace quern {
namespace {

/// Jobs whose threads share one table of keys.
class IntegerFolds : public JobFixture {
 protected:
  IntegerFolds() { conf.set("quern.threads", 4); }

  Job job(const std::string& out = "out") {
    return Job(conf).input(path("in")).input_format(read_as::key_value_text()).output(path(out));
  }

  template <class Value, class Function>
  void check(const std::string& name, std::initializer_list<Value> values);
};

template <class Value>
struct ParseAs : Mapper<Text, Text, Text, Value> {
  void map(Text key, Text value, typename ParseAs::Context& context) {
    context.write(key, *to_number<Value>(value));
  }
};

/// So few values come to each key that many totals are the operation's identity.
template <class Value, class Function>
void IntegerFolds::check(const std::string& name, std::initializer_list<Value> values) {
  std::mt19937 random(1);
  std::map<std::string, Value> totals;
  for (int file = 0; file < 6; ++file) {
    std::string text;
    for (int line = 0; line < 300; ++line) {
      const std::string key = std::to_string(random() % 600);
      const Value value = values.begin()[random() % values.size()];
      const auto [total, is_new] = totals.emplace(key, value);
      if (!is_new) total->second = static_cast<Value>(Function()(total->second, value));
      text += key + '\t' + std::to_string(value) + '\n';
    }
    write("in/" + std::to_string(file), text);
  }
  std::string expected;
  for (const auto& [key, total] : totals) expected += key + '\t' + std::to_string(total) + '\n';
  job(name).template mapper<ParseAs<Value>>().combiner(Function()).run();
  EXPECT_EQ(output(name), expected) << name;
}

TEST_F(IntegerFolds, EachOperationAndWidthAgreesWithPlainArithmetic) {
  check<Long, std::plus<>>("plus", {-1, 0, 1, Long{1} << 40, -(Long{1} << 40)});
  check<std::int8_t, std::plus<>>("narrow", {-128, -1, 1, 127});
  check<std::uint32_t, std::multiplies<>>("times", {0, 1, 65'536, 0xffffffff});
  check<Int, std::multiplies<Int>>("signs", {-1, 1, 2});
  check<Long, std::bit_and<>>("and", {-1, -2, 7});
  check<std::int16_t, std::bit_or<>>("or", {0, -32'768, 5});
  check<std::uint64_t, std::bit_xor<>>("xor", {0, 1, ~std::uint64_t{0}});
}

/// The first attempt to meet "fail" writes keys that no later one does, and throws.
struct FailOnce : Mapper<Text, Text, Text, Long> {
  void map(Text key, Text value, Context& context) {
    if (key == "fail" && context.attempt_id().ends_with("_0")) {
      for (Long count = 0; count < 2000; ++count) {
        context.write("ghost" + std::to_string(count % 700), count % 2);
        context.write("apple", 100);
      }
      throw std::runtime_error("once");
    }
    context.write(key, *to_number<Long>(value));
  }
};

TEST_F(IntegerFolds, AFailedAttemptLeavesNoKeyAndNoPartOfATotal) {
  for (int file = 0; file < 9; ++file) write("in/" + std::to_string(file), "apple\t1\nnil\t0\n");
  write("in/4-bad", "apple\t1\nfail\t5\n");
  const Counters counters = job().mapper<FailOnce>().combiner(std::plus()).run();
  EXPECT_EQ(output(), "apple\t10\nfail\t5\nnil\t0\n");
  EXPECT_EQ(counters.value("Map-Reduce Framework", "Combine input records"), 20);
}

/// Writes the numbers below its value, so many times over as its key says.
struct CountUp : Mapper<Text, Text, Long, Long> {
  void map(Text key, Text value, Context& context) {
    for (Long number = 0; number < *to_number<Long>(value); ++number) {
      for (int times = *to_number<int>(key); times > 0; --times) context.write(number, number);
    }
  }
};

TEST_F(IntegerFolds, TotalsAreWholeWhetherTheKeysFitRepeatOrNeither) {
  constexpr Long kKeys = 140'000;
  write("in/few", "1\t2\n");
  for (const auto& [memory, times] : {std::pair{"1g", 2}, {"1g", 1}, {"20m", 2}}) {
    write("in/many", std::to_string(times) + '\t' + std::to_string(kKeys) + '\n');
    std::string expected;
    for (Long key = 0; key < kKeys; ++key) {
      expected += std::to_string(key) + '\t' + std::to_string(key * times + (key == 1)) + '\n';
    }
    conf.set("quern.memory", memory);
    const std::string out = memory + std::to_string(times);
    job(out).mapper<CountUp>().combiner(std::plus()).run();
    EXPECT_TRUE(output(out) == expected) << out;
  }
}

/// Writes 0 between the numbers below its value, each time with a 1.
struct CountUpAroundZero : Mapper<Text, Text, Long, Long> {
  void map(Text, Text value, Context& context) {
    for (Long number = 1; number < *to_number<Long>(value); ++number) {
      for (const Long key : {Long{0}, number, Long{0}}) context.write(key, 1);
    }
  }
};

TEST_F(IntegerFolds, ACommonKeyIsStillTotalledOnceTheTableIsFull) {
  constexpr Long kKeys = 200'000;
  write("in/few", "\t2\n");
  write("in/many", '\t' + std::to_string(kKeys) + '\n');
  std::string expected = "0\t" + std::to_string(2 * kKeys) + "\n1\t2\n";
  for (Long key = 2; key < kKeys; ++key) expected += std::to_string(key) + "\t1\n";
  conf.set("quern.memory", "16m");
  const Counters counters = job().mapper<CountUpAroundZero>().combiner(std::plus()).run();
  EXPECT_TRUE(output() == expected);
  EXPECT_LE(counters.value("Map-Reduce Framework", "Reduce input records"), kKeys + 2);
}

TEST_F(IntegerFolds, AKeyIsSortedOnceHoweverManyThreadsMeetIt) {
  for (int file = 0; file < 4; ++file) write("in/" + std::to_string(file), "50\t1000\n");
  const Counters counters = job().mapper<CountUp>().combiner(std::plus()).run();
  EXPECT_EQ(counters.value("Map-Reduce Framework", "Combine input records"), 200'000);
  // Threads that add a key at the same moment can each give it a number.
  EXPECT_LT(counters.value("Map-Reduce Framework", "Reduce input records"), 2000);
}

TEST_F(IntegerFolds, AFailureToMakeTheRunsFailsTheJob) {
  for (int file = 0; file < 4; ++file) write("in/" + std::to_string(file), "1\t10\n");
  conf.set("quern.spill.records", 5).set("quern.tmp.dir", path("missing"));
  EXPECT_THROW(job().mapper<CountUp>().combiner(std::plus()).run(), Error);
  EXPECT_FALSE(std::filesystem::exists(path("out")));
}

}  // namespace
}  // namespace quern
