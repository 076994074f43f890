#include <map>
#include <quern/quern.hpp>
#include <random>

#include "job_fixture.hpp"

namespace quern {
namespace {

/// Jobs whose combiner folds, and which have no reducer to hide a total that is left in parts.
class Folds : public JobFixture {
 protected:
  Folds() { conf.set("quern.threads", 4); }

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

template <class Value, class Function>
void Folds::check(const std::string& name, std::initializer_list<Value> values) {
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

TEST_F(Folds, EachOperationAndWidthAgreesWithPlainArithmetic) {
  check<Long, std::plus<>>("plus", {-1, 0, 1, Long{1} << 40, -(Long{1} << 40)});
  check<std::int8_t, std::plus<>>("narrow", {-9, -1, 1, 9});
  check<std::uint32_t, std::multiplies<>>("times", {0, 1, 3, 5});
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

TEST_F(Folds, AFailedAttemptLeavesNoKeyAndNoPartOfATotal) {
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

TEST_F(Folds, TotalsAreWholeWhetherTheKeysFitRepeatOrNeither) {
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

TEST_F(Folds, ACommonKeyIsStillTotalledWhenTheTableFillsAgainAndAgain) {
  constexpr Long kKeys = 200'000;
  write("in/few", "\t2\n");
  write("in/many", '\t' + std::to_string(kKeys) + '\n');
  std::string expected = "0\t" + std::to_string(2 * kKeys) + "\n1\t2\n";
  for (Long key = 2; key < kKeys; ++key) expected += std::to_string(key) + "\t1\n";
  conf.set("quern.memory", "16m");
  const Counters counters = job().mapper<CountUpAroundZero>().combiner(std::plus()).run();
  EXPECT_TRUE(output() == expected);
  EXPECT_LE(counters.value("Map-Reduce Framework", "Reduce input records"), kKeys + 100);
}

/// Writes keys from `first` on, the low ones far more often, with their places as values.
void draw_keys(Long first, const auto& write) {
  std::mt19937 random(1);
  for (Long place = 0; place < 600'000; ++place) {
    const auto bits = random() % 19;
    write(first + static_cast<Long>(random() % (2U << bits)), place);
  }
}

struct DrawKeys : Mapper<Text, Text, Long, Long> {
  void map(Text first, Text, Context& context) {
    draw_keys(*to_number<Long>(first), [&](Long key, Long place) { context.write(key, place); });
  }
};

TEST_F(Folds, AFullTableServesItsKeysInOrderUntilOthersBecomeCommon) {
  std::map<Long, Long> last_places;
  for (const Long first : {0, 1'000'000})
    draw_keys(first, [&](Long key, Long place) { last_places[key] = place; });
  std::string expected;
  for (const auto& [key, place] : last_places)
    expected += std::to_string(key) + '\t' + std::to_string(place) + '\n';
  write("in", "0\n1000000\n");
  conf.set("quern.memory", "4m").set("quern.threads", 1);
  const auto keep_last = [](Long /*earlier*/, Long later) { return later; };
  const Counters counters = job().mapper<DrawKeys>().combiner(keep_last).run();
  EXPECT_TRUE(output() == expected);
  // Emptying the table whenever it is full would give 410,000, and never doing so 760,000.
  EXPECT_LE(counters.value("Map-Reduce Framework", "Reduce input records"), 360'000);
}

struct AddUp : Reducer<Text, Long, Text, Long> {
  void reduce(Text key, Values values, Context& context) {
    Long total = 0;
    for (const Long value : values) total += value;
    context.write(key, total);
  }
};

TEST_F(Folds, EachKeyIsReducedOnceUnderAComparatorThatTiesIt) {
  write("in/0", "7\t1\n07\t2\n10\t3\n7\t4\n");
  write("in/1", "07\t10\n7\t20\n");
  conf.set("mapreduce.job.output.key.comparator.class", "KeyFieldBasedComparator")
      .set("mapreduce.partition.keycomparator.options", "-nr");
  job("reduced").mapper<ParseAs<Long>>().reducer<AddUp>().run();
  job("folded").mapper<ParseAs<Long>>().combiner(std::plus()).run();
  EXPECT_EQ(output("reduced"), "10\t3\n07\t12\n7\t25\n");
  EXPECT_EQ(output("folded"), output("reduced"));
}

TEST_F(Folds, AKeyIsSortedOnceForEachGroupOfSplits) {
  for (int file = 0; file < 12; ++file) write("in/" + std::to_string(file), "5\t1000\n");
  const Counters counters = job().mapper<CountUp>().combiner(std::plus()).run();
  EXPECT_EQ(counters.value("Map-Reduce Framework", "Combine input records"), 60'000);
  EXPECT_EQ(counters.value("Map-Reduce Framework", "Reduce input records"), 4000);
}

TEST_F(Folds, ASumOrProductThatOverflowsStopsTheJobWhereverItsValuesMeet) {
  const auto expect_overflow = [](auto described) {
    try {
      described.run();
      ADD_FAILURE() << "the job succeeded";
    } catch (const Error& error) {
      EXPECT_NE(std::string_view(error.what()).find("overflows its"), std::string_view::npos);
    }
  };
  write("in/0", "k\t100\n");
  write("in/1", "k\t100\n");
  expect_overflow(job().mapper<ParseAs<std::int8_t>>().combiner(std::plus()));
  expect_overflow(job().mapper<ParseAs<std::uint8_t>>().combiner(std::multiplies()));
  write("in/1", "k\t9000000000000000000\nk\t9000000000000000000\n");
  expect_overflow(job().mapper<ParseAs<Long>>().combiner(std::plus<Long>()));
}

/// Its first attempt at the file with "fail" throws.
struct Fractions : Mapper<Text, Text, Text, Double> {
  void map(Text key, Text value, Context& context) {
    if (key == "fail" && context.configuration().contains("fails") &&
        context.attempt_id().ends_with("_0")) {
      throw std::runtime_error("once");
    }
    context.write("sum", 1 / *to_number<Double>(value));
  }
};

TEST_F(Folds, AFailedMapRerunsOnlyItsGroupAndSumsOfDoublesStayTheSame) {
  for (int file = 10; file < 22; ++file) {
    std::string text = file == 14 ? "fail\t7\n" : "fine\t7\n";
    for (int line = 100; line < 200; ++line) text += "k\t" + std::to_string(line * file) + '\n';
    write("in/" + std::to_string(file), text);
  }
  job("calm").mapper<Fractions>().combiner(std::plus()).run();
  conf.set("fails", true);
  const Counters counters = job().mapper<Fractions>().combiner(std::plus()).run();
  EXPECT_EQ(output(), output("calm"));
  EXPECT_EQ(counters.value("Job Counters ", "Launched map tasks"), 14);
}

TEST_F(Folds, AFailureToMakeTheRunsFailsTheJob) {
  for (int file = 0; file < 4; ++file) write("in/" + std::to_string(file), "1\t10\n");
  conf.set("quern.spill.records", 5).set("quern.tmp.dir", path("missing"));
  EXPECT_THROW(job().mapper<CountUp>().combiner(std::plus()).run(), Error);
  EXPECT_FALSE(std::filesystem::exists(path("out")));
}

}  // namespace
}  // namespace quern
