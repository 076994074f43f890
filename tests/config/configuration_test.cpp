#include <gtest/gtest.h>

#include <quern/configuration.hpp>
#include <quern/error.hpp>

#include "config/keys/job.hpp"

namespace quern {
namespace {

TEST(Configuration, OldAndNewNamesAreOneSetting) {
  Configuration conf;
  conf.set("mapreduce.job.reduces", 2).set("mapred.reduce.tasks", 5);
  EXPECT_EQ(conf.get<int>("mapreduce.job.reduces"), 5);
  EXPECT_EQ(conf.entries().size(), 1U);
}

/// The linker puts this before the library's own static objects.
const Configuration kStaticSettings =
    Configuration().set("my.key", "early").set("mapred.cache.files", "table");

TEST(Configuration, AStaticOneLeavesOldNamesWorking) {
  Configuration conf = kStaticSettings;
  conf.set("mapred.cache.archives", "kit.zip");
  EXPECT_EQ(conf.get("mapreduce.job.cache.archives", "unset"), "kit.zip");
  EXPECT_EQ(conf.get("my.key"), "early");
}

TEST(Configuration, AStaticOneKnowsOldNames) {
  EXPECT_EQ(kStaticSettings.get("mapreduce.job.cache.files", "unset"), "table");
}

TEST(Configuration, ExpandsNestedReferencesAndLeavesUnknownOnes) {
  Configuration conf;
  conf.set("which", "b").set("a.b", "found").set("loop", "x${loop}");
  EXPECT_EQ(conf.expand("${a.${which}} ${nowhere} {} ${a b}"), "found ${nowhere} {} ${a b}");
  EXPECT_EQ(conf.get("loop"), "xx${loop}");
  EXPECT_EQ(conf.expand("${env.QUERN_NO_SUCH_VARIABLE:-else}"), "else");
}

TEST(Configuration, TypedValuesComeBackExactly) {
  Configuration conf;
  conf.set("real", 0.1 + 0.2).set("huge", UINT64_MAX).set("flag", true).set("hex", " -0x10 ");
  EXPECT_EQ(conf.get<double>("real"), 0.1 + 0.2);
  EXPECT_EQ(conf.get<std::uint64_t>("huge"), UINT64_MAX);
  EXPECT_TRUE(conf.get("flag", false));
  EXPECT_EQ(conf.get<int>("hex"), -16);
  EXPECT_EQ(conf.get("unset", 7), 7);
  EXPECT_THROW(static_cast<void>(conf.get<int>("huge")), Error);
  EXPECT_THROW(static_cast<void>(conf.get("unset")), Error);
}

TEST(Configuration, SizesTakeUnits) {
  Configuration conf;
  EXPECT_EQ(keys::kMemory.get(conf.set("quern.memory", "1.5G")).bytes, 3U << 29);
  EXPECT_EQ(keys::kMemory.get(conf.set("quern.memory", "100 MiB")).bytes, 100U << 20);
  EXPECT_THROW(static_cast<void>(keys::kMemory.get(conf.set("quern.memory", "lots"))), Error);
}

}  // namespace
}  // namespace quern
