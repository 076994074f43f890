// An ordinary mistake in a job gives the right result or a refusal, and never garbage.
#include <sys/resource.h>

#include <optional>
#include <quern/quern.hpp>
#include <quern/rows.hpp>
#include <quern/splits.hpp>
#include <quern/testing.hpp>

#include "job_fixture.hpp"

namespace quern {
namespace {

class Mistakes : public JobFixture {
 protected:
  Mistakes() { conf.set("mapreduce.map.maxattempts", 1).set("mapreduce.reduce.maxattempts", 1); }

  Job job_over(std::string_view text) {
    return Job(conf).input(write("in", text)).output(path("out"));
  }
  Job job_over_stored(const std::string& name, const std::string& out = "out") {
    remove_tree(path(out));
    return Job(conf).input(path(name)).input_format(read_as::sequence_file()).output(path(out));
  }

  void expect_failure(Job job, const std::string& cause) {
    try {
      job.run();
      ADD_FAILURE() << "it succeeded, and should have said: " << cause;
    } catch (const Error& error) {
      EXPECT_PRED_FORMAT2(::testing::IsSubstring, cause, error.what());
      EXPECT_FALSE(std::filesystem::exists(path("out")));
    }
  }
};

std::string numbered_line(std::size_t number) {
  return std::to_string(number) + ' ' + std::string(200, static_cast<char>('a' + number % 26));
}

std::string numbered_lines(std::size_t count) {
  std::string text;
  for (std::size_t number = 0; number < count; ++number) text += numbered_line(number) + '\n';
  return text;
}

struct NumberedLine {
  explicit NumberedLine(const Text& line) : number(line.substr(0, line.find(' '))) {}
  Text number;
};

/// Keeps its input in every usual way, and counts what has changed by the end.
struct KeepLines : Mapper<Offset, Text, Long, std::pair<Text, Bytes>> {
  void map(Offset, Text line, Context& context) {
    if (lines.empty()) first = line;
    lines.push_back(line);
    rows.emplace_back(line);
    pairs.emplace_back(Bytes{line}, 0);
    for (Text word : words(line)) all_words.push_back(word);
    context.write(0, {line, {line}});
  }

  void cleanup(Context& context) {
    Long& wrong = context.counter("Test", "Wrong") += first != numbered_line(0);
    for (std::size_t number = 0; number < lines.size(); ++number) {
      wrong += lines[number] != numbered_line(number) ||
               pairs[number].first.view != lines[number] ||
               rows[number].number != std::to_string(number) ||
               all_words[2 * number] != rows[number].number;
    }
  }

  Text first;
  std::vector<Text> lines;
  std::vector<NumberedLine> rows;
  std::vector<std::pair<Bytes, int>> pairs;
  std::vector<Text> all_words;
};

struct KeepValues : Reducer<Long, std::pair<Text, Bytes>, Text, None> {
  void reduce(Long, Values values, Context& context) {
    const InValue first = *values.begin();
    std::optional<Text> second_word;
    std::vector<Text> all;
    for (const auto& [text, bytes] : values) {
      if (all.size() == 1) second_word = *words(bytes.view).begin();
      all.push_back(text);
    }
    context.write(first.second.view, {});
    context.write(*second_word, {});
    for (const Text& text : all) context.write(text, {});
  }
};

TEST_F(Mistakes, TextThatIsKeptOutlastsItsBatchAndItsSpill) {
  conf.set("quern.memory", "1m");
  const std::string text = numbered_lines(10'000);
  const Counters counters = job_over(text).mapper<KeepLines>().reducer<KeepValues>().run();
  EXPECT_EQ(counters.value("Test", "Wrong"), 0);
  EXPECT_TRUE(output() == numbered_line(0) + "\n1\n" + text);
}

struct KeepKeys : Reducer<Text, Text, Text, Text> {
  void reduce(Text key, Values values, Context& context) {
    // NOLINTNEXTLINE(bugprone-dangling-handle): a view of a value lasts until the next one.
    for (const std::string_view value : values) context.write(previous, value);
    previous = key;
  }
  Text previous = "none";
};

struct KeepWordsOfStrings : Mapper<None, Text, Text, None> {
  void map(None, Text line, Context& context) {
    Text kept;
    std::string scratch(line);
    for (const Text& word : words(scratch)) kept = word;
    const Text copy = scratch;
    scratch.assign(scratch.size(), '?');
    context.write(kept, {});
    context.write(copy, {});
  }
};

TEST(KeptText, OutlastsKeysStringsAndResults) {
  const auto records = in_memory::reduce<KeepKeys>({{"a", "1"}, {"b", "2"}}).records;
  EXPECT_EQ(records, (in_memory::Records<Text, Text>{{"none", "1"}, {"a", "2"}}));
  EXPECT_EQ(in_memory::map<KeepWordsOfStrings>({{{}, "rye oats"}}).records,
            (in_memory::Records<Text, None>{{"oats", {}}, {"rye oats", {}}}));
  constexpr Text kConstant = "rye";
  static_assert(kConstant.substr(1) == "ye");
}

TEST(KeptText, APlanOutlastsItsLayout) {
  const SplitPlan plan = plan_splits(
      ClusterLayout().add_file("/a/path/of/some/length", 9, 9).add_block(0, 9, {"host"}), {});
  EXPECT_EQ(plan.splits.at(0).path, "/a/path/of/some/length");
  EXPECT_EQ(plan.splits.at(0).hosts.at(0), "host");
}

/// Hides whatever the engine throws at it.
struct Careless : Mapper<Offset, Text, Text, Long> {
  static void limit_files(rlim_t size) {
    rlimit limit{};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = std::min(size, limit.rlim_max);
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  void setup(Context& context) {
    if (context.configuration().get("full.disk", false)) limit_files(1 << 16);
  }
  void map(Offset, Text line, Context& context) {
    for (int copy = 0; copy < 3; ++copy) {
      try {
        context.write(line, 1);
      } catch (...) {
        limit_files(RLIM_INFINITY);
      }
    }
  }
};

/// Reads its values as the setting `how` says, and hides any error.
struct Misread : Reducer<Text, Long, Text, Long> {
  void reduce(Text key, Values counts, Context& context) {
    try {
      const std::string how = context.configuration().get("how");
      Long total = how == "peek" ? *counts.begin() : 0;
      auto place = counts.begin();
      for (const Long count : counts) total += count;
      if (how == "twice") total += std::ranges::distance(counts);
      if (how == "back") total += *place;
      context.write(key, total);
    } catch (...) {
      ++context.counter("Test", "Hidden");
    }
  }
};

TEST_F(Mistakes, AnEngineErrorFailsTheAttemptEvenIfItIsCaught) {
  const std::string text = numbered_lines(10'000);
  expect_failure(job_over(text).mapper<Careless>().reducers(2).partitioner(
                     [](Text key, Long, int) { return key.starts_with("10 ") ? 2 : 0; }),
                 "the partitioner returned 2");
  conf.set("full.disk", true).set("quern.memory", "1m");
  expect_failure(job_over(text).mapper<Careless>(), "File too large");
  expect_failure(job_over(text).mapper<Careless>().reducers(0), "File too large");
}

struct Forgiving : Reader<Text, None> {
  std::optional<Record> next(SplitInput& input) {
    input.exceptions(std::ios::goodbit);
    std::string line;
    return std::getline(input, line) ? std::optional(Record(line, {})) : std::nullopt;
  }
};

TEST_F(Mistakes, AReaderCannotTakeDamageForTheEnd) {
  expect_failure(
      Job(conf).input(write("cut.gz", "\x1f\x8b\x08")).reader<Forgiving>().output(path("out")),
      "cut.gz");
}

TEST_F(Mistakes, ValuesAreReadOnce) {
  for (const char* how : {"twice", "back"}) {
    conf.set("how", how);
    expect_failure(job_over("a\n").mapper<Careless>().reducer<Misread>(), "only once");
    expect_failure(job_over("a\n").mapper<Careless>().combiner<Misread>(), "only once");
  }
  conf.set("how", "peek");
  job_over("a\n").mapper<Careless>().reducer<Misread>().run();
  EXPECT_EQ(output(), "a\t4\n");
}

struct Below {
  int operator()(Text key, Long, int) const { return key.size() < limit ? 0 : 1; }
  std::size_t limit = 2;
};

TEST_F(Mistakes, LostCountersAreNotReadAsZero) {
  Counters totals;
  EXPECT_EQ(totals.value("Graph", "Changed nodes"), 0);
  totals += Counters::lost();
  EXPECT_THROW(std::ignore = totals.value("Graph", "Changed nodes"), Error);
}

TEST_F(Mistakes, WhatWouldBeDroppedIsRefused) {
  const auto job = [&] { return job_over("a\n").mapper<Careless>(); };
  expect_failure(job().partitioner(Below{4}), "Below that the job was given has a state");
  expect_failure(job().sort_by([](Text key) { return key; }).sort_by([](Text) { return 1; }),
                 "call sort_by() once");
  expect_failure(job().output(path("other")), "call output() once");
  expect_failure(job().input_format(read_as::text()).input_format(read_as::n_lines(2)),
                 "call input_format() once");
  expect_failure(job().input_format(read_as::text()).reader<Forgiving>(),
                 "input_format() has no effect");
  expect_failure(job().input_rows(1, 1), "input() has no effect");
  expect_failure(job().reducer<Misread>().reducers(0), "reducer() has no effect");
  Job twice = job();
  twice.mapper<KeepWordsOfStrings>();
  expect_failure(twice, "call mapper() once");
  EXPECT_EQ(logged.find("Running job"), std::string::npos);
}

TEST_F(Mistakes, AJobMayBeChangedAndRunAgain) {
  Job job = job_over("a\n");
  job.mapper<Careless>().mapper<Careless>().partitioner(Below()).reducers(2).run();
  job.output(path("again")).reducers(0).run();
  EXPECT_EQ(output("again"), output());
}

TEST_F(Mistakes, ANewFormatKeepsNothingOfThatOfAnEarlierRun) {
  Job job = job_over("a,b\n1,2\n").input_format(read_as::csv({"a"}));
  job.run();
  job.input_format(read_as::csv()).output(path("all")).run();
  EXPECT_EQ(output("all"), "{\"a\":\"1\",\"b\":\"2\"}\n");

  job.input_format(read_as::key_value_text(','));
  job.output(path("by key")).output_format(write_as::text_by_key()).run();
  job.output(path("plain")).output_format(write_as::text()).run();
  EXPECT_EQ(output("plain"), "1\t2\na\tb\n");
}

template <class T>
struct Store : Mapper<None, None, Long, T> {
  void map(None, None, OutputContext<Long, T>& context) { context.write(1, {}); }
};

template <class T>
struct Load : Reducer<Long, T, Long, Long> {
  void reduce(Long key, GroupValues<Long, T> values, OutputContext<Long, Long>& context) {
    for ([[maybe_unused]] const T& value : values) context.write(key, 1);
  }
};

TEST_F(Mistakes, StoredCompositesAreReadOnlyAsTheirOwnTypes) {
  using Pair = std::pair<Long, Double>;
  using Swapped = std::pair<Double, Long>;
  const auto store = [&](const std::string& name) {
    return Job(conf)
        .input(write("in", "\n"))
        .output_format(write_as::sequence_file())
        .output(path(name));
  };
  store("pair").mapper<Store<Pair>>().run();
  store("swapped").mapper<Store<Swapped>>().run();
  EXPECT_NE(output("pair").find("quern.value.parts\x0cLong, Double"), std::string::npos);
  job_over_stored("pair", "copy").output_format(write_as::sequence_file()).run();

  expect_failure(job_over_stored("copy").reducer<Load<Swapped>>(),
                 "(Long, Double), but the job reads them as (Double, Long)");
  expect_failure(job_over_stored("pair").reducer<Load<Text>>(), "reads them as (Text)");
  expect_failure(job_over_stored("{pair,swapped}").reducer<Load<Pair>>(), "swapped/part-r-00000");
  expect_failure(job_over_stored("{pair,swapped}").output_format(write_as::sequence_file()),
                 "an earlier file holds");

  job_over_stored("copy").reducer<Load<Pair>>().run();
  job_over_stored("pair").reducer<Load<std::tuple<Long, None>>>().run();
  job_over_stored("{pair,swapped}").reducer<Load<Bytes>>().run();
  EXPECT_EQ(output(), "1\t1\n1\t1\n");
}

}  // namespace
}  // namespace quern
