#include "base/file_appender.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <random>

#include "job_fixture.hpp"

namespace quern {
namespace {

using LargeFiles = JobFixture;

TEST_F(LargeFiles, HoldWhatWasAppendedAndTakeNoSpareSpace) {
  std::mt19937 random(1);
  std::string all;
  FileAppender appender(Descriptor::open(path("file"), O_WRONLY | O_CREAT));
  while (all.size() < 24 << 20) {
    const std::string bytes(random() % (std::size_t{2} << random() % 20),
                            static_cast<char>(random()));
    appender.append(bytes);
    all += bytes;
    ASSERT_EQ(appender.length(), all.size());
    if (random() % 16 != 0) continue;
    appender.flush();
    ASSERT_EQ(std::filesystem::file_size(path("file")), all.size());
  }
  appender.finish().close();
  EXPECT_TRUE(read_file(path("file")) == all);
  struct stat facts {};
  ::stat(path("file").c_str(), &facts);
  EXPECT_LT(facts.st_blocks * 512, all.size() + (256 << 10));
}

}  // namespace
}  // namespace quern
