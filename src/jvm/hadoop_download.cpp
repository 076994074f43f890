#include "jvm/hadoop_download.hpp"

#include <cstdio>

#include "base/error.hpp"
#include "base/folders.hpp"
#include "base/interrupt.hpp"
#include "base/process.hpp"
#include "base/system.hpp"

namespace quern {
namespace {

constexpr std::string_view kFetchedVersion = "3.4.2";

std::string dependency(std::string_view group, std::string_view name, std::string_view version) {
  return formatted(
      "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
      "</dependency>",
      group, name, version);
}

void run_maven(const std::string& maven, const std::string& folder) {
  std::string dependencies = dependency("org.lz4", "lz4-java", "1.7.1") +
                             dependency("org.slf4j", "slf4j-reload4j", "1.7.36");
  for (const char* name : {"hadoop-common", "hadoop-client", "hadoop-mapreduce-examples"}) {
    dependencies += dependency("org.apache.hadoop", name, kFetchedVersion);
  }
  replace_file(folder + "/pom.xml",
               formatted("<project><modelVersion>4.0.0</modelVersion><groupId>org.quern</groupId>"
                         "<artifactId>hadoop-jars</artifactId><version>1</version>"
                         "<dependencies>{}</dependencies></project>",
                         dependencies));
  ChildProcess child(
      {.program = maven,
       .arguments = {maven, "--batch-mode", "--quiet", "-DoutputDirectory=jars",
                     "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"},
       .environment = current_environment(),
       .folder = folder,
       .descriptors = {-1, 2, 2}});
  if (const ExitStatus status = child.wait(); !status.succeeded()) {
    fail(
        "Maven {}, so Hadoop's jars are not there. It needs Maven Central, or a mirror named in "
        "~/.m2/settings.xml",
        status.describe());
  }
}

}  // namespace

std::string fetched_jars_folder() {
  return formatted("{}/hadoop-{}", xdg_folder("XDG_DATA_HOME", ".local/share"), kFetchedVersion);
}

void fetch_hadoop_jars() {
  const auto maven = find_on_path("mvn", environment_value("PATH").value_or(""));
  if (!maven) fail("fetching Hadoop's jars needs Maven; install it, as by 'apt install maven'");
  const InterruptScope interrupts;
  const std::string draft = formatted("{}.{}", fetched_jars_folder(), random_token());
  make_folder(draft, 0700);
  try {
    run_maven(*maven, draft);
    // Another process may have been first, with the same jars.
    if (std::rename((draft + "/jars").c_str(), fetched_jars_folder().c_str()) != 0 &&
        errno != ENOTEMPTY) {
      fail_errno("cannot make", fetched_jars_folder());
    }
  } catch (const Error&) {
    remove_tree(draft);
    throw;
  }
  remove_tree(draft);
}

}  // namespace quern
