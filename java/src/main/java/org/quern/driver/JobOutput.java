package org.quern.driver;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;
import org.quern.fs.LocalFiles;
import org.quern.fs.Redirects;
import org.quern.host.Defaults;
import org.quern.host.Failures;

/**
 * The job's committer, which runs here as it would in a cluster's application master. With one of
 * Hadoop's own, and a new folder on this machine, the engine makes the output whole or absent: the
 * committer works in a hidden folder, through Redirects, and the engine then renames that. To
 * replace a folder on HDFS it does the same, but there the job sees the hidden folder's name.
 */
final class JobOutput {
  private final JobConf conf;
  private final JobContext context;
  private final boolean usesNewApi;
  private OutputCommitter committer;
  /** The output folder, if this job's committer makes it in place. A failure removes it. */
  private Path newFolder;
  private boolean isSetUp;

  JobOutput(JobConf job, JobID id, JsonObject message)
      throws IOException, ClassNotFoundException, InterruptedException {
    conf = new JobConf(job);
    Defaults.commitAtTheEnd(conf);
    conf.setBoolean("fs.file.impl.disable.cache", true);
    context = new org.apache.hadoop.mapred.JobContextImpl(conf, id);
    usesNewApi = job.getNumReduceTasks() > 0 ? job.getUseNewReducer() : job.getUseNewMapper();
    Class<?> format = usesNewApi ? context.getOutputFormatClass() : job.getClass(
        "mapred.output.format.class", org.apache.hadoop.mapred.TextOutputFormat.class);
    committer = makeCommitter();

    Path folder = org.apache.hadoop.mapred.FileOutputFormat.getOutputPath(conf);
    boolean writesFiles = folder != null && (committer instanceof FileOutputCommitter
        || committer instanceof org.apache.hadoop.mapred.FileOutputCommitter);
    boolean isStock = writesFiles && committer.getClass().getName().matches("org\\.apache\\."
        + "(hadoop\\.mapred(uce\\.lib\\.output)?|parquet\\.hadoop)\\.\\w+OutputCommitter");
    if (isStock && !folder.getFileSystem(conf).exists(folder)) {
      newFolder = folder;
    }
    boolean isOnDisk = writesFiles && LocalFiles.onDisk(folder, conf) != null;
    boolean replaces = folder != null && OldOutput.isReplaced(folder, conf);
    if (replaces && !(isStock && (isOnDisk || isOnHdfs(folder)))) {
      throw new IOException(OldOutput.SETTING + " cannot replace " + folder + ": a Java job needs"
          + " one of Hadoop's own committers for that, and a folder on this machine or on HDFS");
    }
    boolean isStaged = replaces || newFolder != null && isOnDisk;
    message.add("is_staged", isStaged).add("syncs_output", isOnDisk && !isStaged)
        .add("writes_lines", isStaged && isOnDisk && writesLines(format));
    if (isStaged) {
      newFolder = null;
    }
  }

  private OutputCommitter makeCommitter()
      throws IOException, ClassNotFoundException, InterruptedException {
    TaskAttemptID first = new TaskAttemptID(new TaskID(context.getJobID(), TaskType.MAP, 0), 0);
    return usesNewApi
        ? ReflectionUtils.newInstance(context.getOutputFormatClass(), conf)
            .getOutputCommitter(attemptContext(first))
        : conf.getOutputCommitter();
  }

  private boolean isOnHdfs(Path folder) throws IOException {
    return folder.getFileSystem(conf).getUri().getScheme().endsWith("hdfs");
  }

  private boolean writesLines(Class<?> format) {
    return (format == TextOutputFormat.class
            || format == org.apache.hadoop.mapred.TextOutputFormat.class)
        && conf.getUseNewMapper() == (format == TextOutputFormat.class)
        && conf.get("mapreduce.output.basename", "part").equals("part")
        && isStockCodec(conf.get("mapreduce.output.fileoutputformat.compress.codec", ""));
  }

  static boolean isStockCodec(String name) {
    return name.matches("org\\.apache\\.hadoop\\.io\\.compress\\."
        + "(Default|Deflate|Gzip|BZip2|Snappy|Lz4|ZStandard)Codec");
  }

  private TaskAttemptContext attemptContext(TaskAttemptID id) {
    return new org.apache.hadoop.mapred.TaskAttemptContextImpl(
        conf, org.apache.hadoop.mapred.TaskAttemptID.downgrade(id));
  }

  void setUp(JsonObject order) throws IOException, ClassNotFoundException, InterruptedException {
    Redirects.set(order.get("redirects").asObject());
    String folder = order.get("output").asString();
    if (!folder.isEmpty()) {
      org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(conf, new Path(folder));
      committer = makeCommitter();
    }
    if (newFolder != null && newFolder.getFileSystem(conf).exists(newFolder)) {
      newFolder = null; // Someone else has made it while this job waited for its turn.
    }
    isSetUp = true;
    committer.setupJob(context);
  }

  void commit() throws IOException {
    committer.commitJob(context);
  }

  void abortAttempt(TaskAttemptID id) {
    try {
      committer.abortTask(attemptContext(id));
    } catch (IOException | RuntimeException e) {
      warnOfLeftovers(e);
    }
  }

  void finish(boolean hasSucceeded, boolean isKilled) {
    try {
      if (isSetUp && !hasSucceeded) {
        committer.abortJob(context, isKilled ? JobStatus.State.KILLED : JobStatus.State.FAILED);
        if (newFolder != null) {
          newFolder.getFileSystem(conf).delete(newFolder, true);
        }
      }
    } catch (IOException | RuntimeException e) {
      warnOfLeftovers(e);
    }
    Redirects.set(Json.object());
  }

  private static void warnOfLeftovers(Exception e) {
    System.err.println("quern: warning: the committer could not clean up: "
        + Failures.describe(e, "HADOOP_CLIENT_OPTS"));
  }
}
