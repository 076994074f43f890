package org.quern.host;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.quern.fs.StandIn;

/** The settings in which Quern's JVMs differ from Hadoop's defaults. */
public final class Defaults {
  public static final String HDFS = "org.apache.hadoop.hdfs.DistributedFileSystem";
  private static final String OWN = "org/quern/defaults.xml";
  private static final String OWN_FOR_STAND_IN = "org/quern/stand-in.xml";
  private static final List<String> RESOURCES = Arrays.asList(OWN, OWN_FOR_STAND_IN,
      "core-default.xml", "hdfs-default.xml", "hdfs-rbf-default.xml", "mapred-default.xml",
      "yarn-default.xml");

  private Defaults() {}

  public static void install() throws ClassNotFoundException {
    Class.forName(JobConf.class.getName()); // It adds MapReduce's defaults, which must come first.
    Configuration.addDefaultResource(OWN);
    if (System.getProperty(StandIn.FOLDER) != null) {
      Configuration.addDefaultResource(OWN_FOR_STAND_IN);
    }
  }

  /** Whether the setting's value is one that every JVM of Quern's has by itself. */
  public static boolean isDefault(Configuration conf, String name) {
    String[] sources = conf.getPropertySources(name);
    return sources != null && sources.length > 0 && RESOURCES.contains(sources[0]);
  }

  /** Hadoop's default would show each task's files before the job has succeeded. */
  public static void commitAtTheEnd(Configuration conf) {
    conf.setInt("mapreduce.fileoutputcommitter.algorithm.version", 1);
  }

  /** Takes Quern's defaults out of a job that goes to a cluster. */
  public static void undo(Configuration conf) {
    String[][] hadoops = {
      {"fs.file.impl", LocalFileSystem.class.getName()},
      {"fs.hdfs.impl", HDFS},
      {Job.PROGRESS_MONITOR_POLL_INTERVAL_KEY, "1000"},
      {Job.COMPLETION_POLL_INTERVAL_KEY, "5000"},
      {Job.OUTPUT_FILTER, "FAILED"},
    };
    for (String[] setting : hadoops) {
      if (isDefault(conf, setting[0])) {
        conf.set(setting[0], setting[1]);
      }
    }
  }
}
