#pragma once

#include "config/setting.hpp"

/// Settings of HDFS and of jobs on YARN.
namespace quern::keys {

QUERN_SETTING<StringList> kNameServices({.name = "dfs.nameservices",
                                         .help = "Names that stand for sets of NameNodes.",
                                         .scope = SettingScope::kCluster});
QUERN_SETTING<std::string> kHttpPolicy(
    {.name = "dfs.http.policy",
     .fallback = "HTTP_ONLY",
     .help = "With `HTTPS_ONLY`, `hdfs://` is reached over HTTPS.",
     .scope = SettingScope::kCluster});
QUERN_SETTING<bool> kHasWebHdfs(
    {.name = "dfs.webhdfs.enabled",
     .fallback = "true",
     .help = "If false, a job on YARN reaches HDFS through Hadoop's client alone.",
     .scope = SettingScope::kCluster});
QUERN_SETTING<std::string> kAuthentication({.name = "hadoop.security.authentication",
                                            .fallback = "simple",
                                            .help = "`simple` or `kerberos`.",
                                            .scope = SettingScope::kCluster});
QUERN_SETTING<std::string> kCsrfHeader(
    {.name = "dfs.webhdfs.rest-csrf.custom-header",
     .fallback = "X-XSRF-HEADER",
     .help = "The header that WebHDFS may demand of each request.",
     .scope = SettingScope::kCluster});
QUERN_SETTING<int> kReplication({.name = "dfs.replication",
                                 .help = "Copies of each new block in HDFS.",
                                 .scope = SettingScope::kCluster});
QUERN_SETTING<ByteSize> kBlockSize({.name = "dfs.blocksize",
                                    .old_names = "dfs.block.size",
                                    .help = "The block size of new files in HDFS.",
                                    .scope = SettingScope::kCluster});
QUERN_SETTING<std::string> kUmask({.name = "fs.permissions.umask-mode",
                                   .fallback = "022",
                                   .help = "The umask of new files in HDFS.",
                                   .scope = SettingScope::kCluster});
QUERN_SETTING<std::string> kCaFile(
    {.name = "quern.hdfs.ca.file",
     .help = "A PEM file of the authorities that HTTPS trusts. By default `CURL_CA_BUNDLE`, or "
             "else the system's.",
     .scope = SettingScope::kCluster});
QUERN_SETTING<double> kConnectSeconds({.name = "quern.cluster.connect.seconds",
                                       .fallback = "5",
                                       .help = "How long to wait for a connection.",
                                       .scope = SettingScope::kCluster});
QUERN_SETTING<double> kPatienceSeconds(
    {.name = "quern.hdfs.wait.seconds",
     .fallback = "60",
     .help = "How long to wait for a silent server, or for a NameNode to become active.",
     .scope = SettingScope::kCluster});
QUERN_SETTING<std::string> kHadoopClasspath(
    {.name = "quern.hadoop.classpath",
     .help = "Hadoop's jars on this machine. By default what `hadoop classpath` prints, or else "
             "those that `quern setup java` has fetched.",
     .scope = SettingScope::kCluster});
QUERN_SETTING<std::string> kYarnFolder(
    {.name = "quern.yarn.dir",
     .fallback = ".quern",
     .help = "Where executables and jobs' reports are kept for the cluster's nodes, on the default "
             "file system.",
     .scope = SettingScope::kCluster});
QUERN_SETTING<ByteSize> kYarnHeap({.name = "quern.yarn.heap",
                                   .fallback = "128m",
                                   .help = "The heap of the JVM that moves a task's bytes.",
                                   .scope = SettingScope::kCluster});
QUERN_SETTING<int> kPollInterval(
    {.name = "mapreduce.client.progressmonitor.pollinterval",
     .fallback = "1000",
     .old_names = "jobclient.progress.monitor.poll.interval",
     .help = "Milliseconds between the client's looks at a job on YARN.",
     .scope = SettingScope::kCluster});
QUERN_SETTING<bool> kEncryptIntermediate(
    {.name = "mapreduce.job.encrypted-intermediate-data",
     .fallback = "false",
     .help = "Quern does not encrypt map output, and refuses a job on YARN that asks for it.",
     .scope = SettingScope::kCluster});

}  // namespace quern::keys
