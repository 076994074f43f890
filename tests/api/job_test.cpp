#include <quern/quern.hpp>

#include "job_fixture.hpp"

namespace quern {
namespace {

using namespace std::string_literals;
using Parts = std::vector<std::string>;

class Library : public JobFixture {
 protected:
  Job job_over(std::string_view text) {
    return Job(conf).input(write("in", text)).output(path("out"));
  }
};

template <class Number>
struct ToNumbers : Mapper<None, Text, Number, None> {
  void map(None, Text line, OutputContext<Number, None>& context) {
    context.write(*to_number<Number>(line), {});
  }
};

TEST_F(Library, NumbersSortByValueAndGoWhereJavasTypesGo) {
  job_over("10\n-3\n9\n4294967297\n-20\n").mapper<ToNumbers<Long>>().reducers(3).run();
  // LongWritable's hash is its low 32 bits, of which the partitioner drops the top one.
  EXPECT_EQ(parts(), (Parts{"-20\n9\n", "10\n4294967297\n", "-3\n"}));
  EXPECT_EQ(names_in(path("out")).size(), 4);
  EXPECT_TRUE(std::filesystem::exists(path("out/part-r-00002")));
}

TEST_F(Library, AMapOnlyJobKeepsItsOrder) {
  job_over("2.5\n-1e10\n").mapper<ToNumbers<Double>>().reducers(0).run();
  EXPECT_EQ(read_file(path("out/part-m-00000")), "2.5\n-1.0E10\n");
}

struct ByRemainder {
  void setup(const Configuration& conf) { offset = conf.get<int>("offset"); }
  int operator()(Int key, None, int reducers) const { return (key + offset) % reducers; }
  int offset = 0;
};

TEST_F(Library, PartitionersAndOrdersAreTheJobsOwn) {
  conf.set("offset", 1);
  job_over("21\n13\n4\n30\n11\n")
      .mapper<ToNumbers<Int>>()
      .partitioner<ByRemainder>()
      .sort_by([](Int key) { return Descending<Int>{key % 10}; })
      .reducers(2)
      .run();
  EXPECT_EQ(parts(), (Parts{"13\n11\n21\n", "4\n30\n"}));
}

TEST_F(Library, ATotalOrderSortsAcrossEvenParts) {
  std::string text;
  std::string reversed;
  for (int number = 0; number < 30'000; ++number) {
    text += std::to_string(number) + '\n';
    reversed += std::to_string(29'999 - number) + '\n';
  }
  job_over(text).mapper<ToNumbers<Int>>().sort_descending().total_order().reducers(5).run();
  EXPECT_TRUE(output() == reversed);
  for (const std::string& part : parts())
    EXPECT_NEAR(static_cast<double>(std::ranges::count(part, '\n')), 6000, 600);
}

using Visit = std::pair<Text, Long>;

struct ToVisits : Mapper<Text, Text, Visit, Long> {
  void map(Text user, Text time, Context& context) {
    context.write({user, *to_number<Long>(time)}, *to_number<Long>(time));
  }
};

struct FirstTwo : Reducer<Visit, Long, Text, std::tuple<Long, Long>> {
  void reduce(const Visit& first, Values times, Context& context) {
    auto time = times.begin();
    ++time;
    context.write(first.first, {first.second, time == times.end() ? -1 : *time});
  }
};

TEST_F(Library, ASecondarySortGroupsByTheFirstPartAndAReducerMayStopEarly) {
  std::string text = "b\t7\na\0\t1\n"s;
  for (int time = 5000; time > 1; --time) text += "a\t" + std::to_string(time) + '\n';
  const Counters counters = job_over(text)
                                .input_format(read_as::key_value_text())
                                .mapper<ToVisits>()
                                .secondary_sort()
                                .reducer<FirstTwo>()
                                .reducers(2)
                                .run();
  EXPECT_EQ(parts(), (Parts{"a\t2\t3\na\0\t1\t-1\n"s, "b\t7\t-1\n"}));
  EXPECT_EQ(counters.value("Map-Reduce Framework", "Reduce input groups"), 3);
}

struct ShowVisits : Mapper<Visit, Long, Long, Text> {
  void map(const Visit& visit, Long, Context& context) { context.write(visit.second, visit.first); }
};

TEST_F(Library, CompositesPassBetweenJobsInSequenceFiles) {
  {
    const TemporaryOutput between(conf);
    Job(conf)
        .input(write("in", "x\t2\ny\t1\n"))
        .input_format(read_as::key_value_text())
        .mapper<ToVisits>()
        .output(between.path())
        .output_format(write_as::sequence_file())
        .compress_output(Compression::kZstd)
        .run();
    Job(conf)
        .input(between.path())
        .input_format(read_as::sequence_file())
        .mapper<ShowVisits>()
        .output(path("out"))
        .run();
  }
  EXPECT_EQ(output(), "1\ty\n2\tx\n");
  for (const std::string& name : names_in(path(""))) {
    EXPECT_EQ(name.find("quern-"), std::string::npos) << name;
  }
}

TEST_F(Library, CompositesKeepTheirBytesInLazySequenceFiles) {
  Configuration lazy = conf;
  lazy.set("mapred.output.format.class", "LazyOutputFormat")
      .set("mapreduce.output.lazyoutputformat.outputformat", "SequenceFileOutputFormat");
  Job(lazy)
      .input(write("in", "x\t2\n"))
      .input_format(read_as::key_value_text())
      .mapper<ToVisits>()
      .output(path("between"))
      .run();
  Job(conf)
      .input(path("between"))
      .input_format(read_as::sequence_file())
      .mapper<ShowVisits>()
      .output(path("out"))
      .run();
  EXPECT_EQ(output(), "2\tx\n");
}

TEST_F(Library, ALoopOfJobsKeepsOnlyItsLastTemporaryOutput) {
  const auto copy = [&](const std::string& from, const std::string& to) {
    Job(conf).input(from).input_format(read_as::key_value_text()).output(to).run();
  };
  TemporaryOutput last(conf);
  copy(write("in", "b\t2\na\t1\n"), last.path());
  for (int round = 0; round < 3; ++round) {
    TemporaryOutput next(conf);
    copy(last.path(), next.path());
    last = std::move(next);
  }
  const auto is_temporary = [](const std::string& name) { return name.starts_with(".quern-"); };
  EXPECT_EQ(std::ranges::count_if(names_in(path("")), is_temporary), 1);
  copy(last.path(), path("out"));
  EXPECT_EQ(output(), "a\t1\nb\t2\n");
}

/// Records end in a semicolon.
struct Statements : Reader<Long, std::string> {
  static constexpr bool kSplittable = true;

  void setup(SplitInput& input) {
    if (input.position() != 0) input.ignore(std::numeric_limits<std::streamsize>::max(), ';');
  }

  std::optional<Record> next(SplitInput& input) {
    Record record{static_cast<Long>(input.position()), {}};
    if (input.position() > input.split_end() || !std::getline(input, record.second, ';')) return {};
    return record;
  }
};

TEST_F(Library, AReaderOfOnesOwnSeesEachRecordOnceAtAnySplitSize) {
  for (const int size : {1, 4, 9, 100}) {
    remove_tree(path("out"));
    conf.set("mapreduce.input.fileinputformat.split.maxsize", size);
    const Counters counters = job_over("one;two words;;last").reader<Statements>().run();
    EXPECT_EQ(output(), "0\tone\n4\ttwo words\n14\t\n15\tlast\n");
    EXPECT_GE(counters.value("Job Counters ", "Launched map tasks"), 19 / size);
  }
}

struct DescribeTask : Mapper<None, None, Text, Text> {
  void setup(Context& context) {
    context.write("bytes", context.configuration().get("odd"));
    context.write("large", std::to_string(context.configuration().get("large").size()));
    context.write("split", context.split().path + '+' + std::to_string(context.split().length));
    context.write("task", context.task_id().substr(context.task_id().size() - 8));
    for (const CacheFile& file : context.cache_files())
      context.write(file.name, read_file(file.name));
  }
  void map(None, None, Context& context) { context.counter("Test", "Lines") += 2; }
};

TEST_F(Library, ATaskHasItsSettingsSplitAndSideFiles) {
  const std::string odd = "\0\1<&\xff"s;
  conf.set("odd", odd).set("large", std::string(1 << 20, 'x'));
  const auto folder = std::filesystem::current_path();
  const Counters counters = job_over("a\nb\n")
                                .add_cache_file(write("z, z.dat", "first"))
                                .add_cache_file(write("a.dat", "second") + "#test.dat")
                                .mapper<DescribeTask>()
                                .reducers(0)
                                .run();
  EXPECT_EQ(output(), "bytes\t" + odd + "\nlarge\t1048576\nsplit\tfile:" + path("in") +
                          "+4\ntask\tm_000000\nz, z.dat\tfirst\ntest.dat\tsecond\n");
  EXPECT_EQ(counters.value("Test", "Lines"), 4);
  EXPECT_EQ(std::filesystem::current_path(), folder);
}

struct OneKey : Mapper<Long, None, Text, Text> {
  void map(Long, None, Context& context) { context.write("key", Text(filler)); }
  std::string filler = std::string(1000, 'v');
};

struct Weigh : Reducer<Text, Text, Text, Long> {
  void reduce(Text key, Values values, Context& context) {
    Long bytes = 0;
    for (const Text value : values) bytes += static_cast<Long>(value.size());
    context.write(key, bytes);
  }
};

TEST_F(Library, OneKeysValuesMayExceedTheBudget) {
  conf.set("quern.memory", "1m");
  const Counters counters =
      Job(conf).input_rows(20'000, 3).output(path("out")).mapper<OneKey>().reducer<Weigh>().run();
  EXPECT_EQ(output(), "key\t20000000\n");
  EXPECT_GT(counters.value("Map-Reduce Framework", "Spilled Records"), 19'000);
}

struct Remainders : Mapper<Long, None, Long, Long> {
  void setup(Context& context) { keys = context.configuration().get<Long>("keys"); }
  void map(Long row, None, Context& context) { context.write(row % keys, 1); }
  Long keys = 0;
};

TEST_F(Library, PreAggregationIsSkippedWhenNearlyEveryKeyIsDistinct) {
  const auto combined = [&](Long keys) {
    conf.set("keys", keys);
    return Job(conf)
        .input_rows(300'000, 1)
        .output(path("out" + std::to_string(keys)))
        .output_format(write_as::nothing())
        .mapper<Remainders>()
        .combiner(std::plus())
        .run();
  };
  constexpr std::string_view kGroup = "Map-Reduce Framework";
  EXPECT_EQ(combined(1000).value(kGroup, "Reduce input records"), 1000);
  const Counters distinct = combined(300'000);
  EXPECT_LT(distinct.value(kGroup, "Combine input records"), 150'000);
  EXPECT_EQ(distinct.value(kGroup, "Reduce input records"), 300'000);
}

}  // namespace
}  // namespace quern
