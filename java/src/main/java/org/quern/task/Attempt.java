package org.quern.task;

import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ReflectionUtils;
import org.quern.fs.Redirects;
import org.quern.host.Failures;
import org.quern.host.UserLoader;
import org.quern.statics.TaskFields;
import org.quern.wire.Channel;

/** One attempt, with the user's classes loaded anew. */
final class Attempt {
  /** Bytes that `fail` frees, so that it can report a full heap. */
  private static final int RESERVE = 1 << 20;
  private static byte[] reserve = new byte[RESERVE];
  /** The attempt that this JVM runs, or ran last. */
  static volatile Attempt current;

  final TaskJob job;
  final JsonObject order;
  final Link link;
  final UserLoader loader;
  final JobConf conf;
  final TaskAttemptID id;
  final TaskReporter reporter = new TaskReporter();
  final TaskAttemptContext context;
  /** Set before the mapper or reducer starts. The format is null under the old API. */
  OutputCommitter committer;
  OutputFormat<Object, Object> outputFormat;
  /** Null until a map has opened its split. */
  MapInput input;
  /** Null unless a reducer is at work. */
  volatile Supplier<Object> currentKey;

  private final String role;
  private final PeakMemory peakMemory = new PeakMemory();
  private TaskFields statics;

  Attempt(TaskJob job, JsonObject order, Link link) throws IOException {
    this.job = job;
    this.order = order;
    this.link = link;
    role = order.get("role").asString();
    id = TaskAttemptID.forName(order.get("id").asString());
    conf = new JobConf(job.conf);
    loader = new UserLoader(SideData.classPath(job, order),
        conf.getBoolean(MRJobConfig.MAPREDUCE_JOB_USER_CLASSPATH_FIRST, false)
            || conf.getBoolean(MRJobConfig.MAPREDUCE_JOB_CLASSLOADER, false));
    conf.setClassLoader(loader);
    context = new org.apache.hadoop.mapred.TaskAttemptContextImpl(
        conf, org.apache.hadoop.mapred.TaskAttemptID.downgrade(id)) {
      @Override
      public Counter getCounter(Enum<?> name) {
        return reporter.getCounter(name);
      }

      @Override
      public Counter getCounter(String group, String name) {
        return reporter.getCounter(group, name);
      }

      @Override
      public org.apache.hadoop.util.Progressable getProgressible() {
        return reporter;
      }

      @Override
      public void progress() {
        reporter.progress();
      }

      @Override
      public float getProgress() {
        return reporter.getProgress();
      }

      @Override
      public void setStatus(String status) {
        reporter.setStatus(status);
      }
    };
  }

  /** Returns the attempt's report, or fails. */
  JsonObject run() {
    try {
      prepare();
      JsonObject report = Channel.message("done");
      if (role.equals("mapper") || role.equals("reducer")) {
        runTask();
      } else {
        StreamingFormats.serve(role, this, report);
        link.end();
      }
      FileSystem.closeAll();
      return peakMemory.addTo(reporter.describe(report))
          .add("counters", reporter.finalCounters()).add("statics", statics.changes());
    } catch (Throwable e) {
      throw fail("the " + role, e);
    }
  }

  private void prepare() throws Exception {
    current = this;
    link.setCombiner(null);
    TaskJob.setAll(order.get("settings"), conf);
    conf.set(MRJobConfig.TASK_ID, id.getTaskID().toString());
    conf.set(MRJobConfig.TASK_ATTEMPT_ID, id.toString());
    conf.setBoolean(MRJobConfig.TASK_ISMAP, isMap());
    conf.setInt(MRJobConfig.TASK_PARTITION, id.getTaskID().getId());
    conf.setBoolean(MRJobConfig.SKIP_RECORDS, false);
    for (JsonObject.Member property : TaskJob.members(job.unrecorded.get("properties"))) {
      System.setProperty(property.getName(), property.getValue().asString());
    }
    UserGroupInformation.getCurrentUser().addCredentials(conf.getCredentials());
    Redirects.set(SideData.redirects(job, order));
    if (!conf.getTrimmed("quern.task.folder", "").equals("launch")) {
      SideData.linkRelativePaths(conf);
    }
    SideData.addPlugIns(loader, conf);
    if (conf.get(MRJobConfig.WORKING_DIR) != null) {
      FileSystem.get(conf).setWorkingDirectory(conf.getWorkingDirectory());
    }
    statics = new TaskFields(TaskJob.members(job.unrecorded.get("statics")),
        TaskJob.members(job.unrecorded.get("watched")), order.get("statics").asObject(), loader);
  }

  @SuppressWarnings("unchecked")
  private void runTask() throws Exception {
    if (usesNewApi()) {
      outputFormat = (OutputFormat<Object, Object>) make(context.getOutputFormatClass());
      committer = outputFormat.getOutputCommitter(context);
    } else {
      committer = conf.getOutputCommitter();
    }
    Path output = org.apache.hadoop.mapred.FileOutputFormat.getOutputPath(conf);
    if (output != null) {
      org.apache.hadoop.mapred.FileOutputFormat.setWorkOutputPath(conf,
          committer instanceof org.apache.hadoop.mapred.FileOutputCommitter
              ? ((org.apache.hadoop.mapred.FileOutputCommitter) committer)
                  .getTaskAttemptPath((org.apache.hadoop.mapred.TaskAttemptContext) context)
              : output);
    }
    committer.setupTask(context);
    if (isMap()) {
      MapTask.run(this);
    } else {
      ReduceTask.run(this);
    }
    link.end();
    if (!isReplay() && committer.needsTaskCommit(context)) {
      committer.commitTask(context);
    }
  }

  boolean isMap() {
    return id.getTaskType() == TaskType.MAP;
  }

  boolean usesNewApi() {
    return isMap() ? conf.getUseNewMapper() : conf.getUseNewReducer();
  }

  /** A replay shows its output, and keeps none. */
  boolean isReplay() {
    return order.getBoolean("is_replay", false);
  }

  <T> T make(Class<T> type) {
    return ReflectionUtils.newInstance(type, conf);
  }

  /** A line on where a map is in its input, or nothing. */
  String position() {
    return input == null ? "" : input.position();
  }

  /** Adds the key that a reducer or combiner is at, unless the user's class cannot print it. */
  private JsonObject withKey(JsonObject message) {
    try {
      Object key = currentKey == null ? null : currentKey.get();
      return key == null ? message : message.add("key", String.valueOf(key.toString()));
    } catch (RuntimeException | Error unprintable) {
      return message;
    }
  }

  /**
   * Ends the attempt for good, whatever the user's code would catch: this tells the engine, which
   * ends the JVM. It is declared to return an Error so that a caller can write `throw`.
   */
  Error fail(String subject, Throwable thrown) {
    reserve = null;
    try {
      System.out.flush();
      String setting = isMap() ? MRJobConfig.MAP_JAVA_OPTS : MRJobConfig.REDUCE_JAVA_OPTS;
      link.send(withKey(peakMemory.addTo(reporter.describe(Channel.message("failed"))))
          .add("error", subject + " threw " + Failures.describe(thrown, setting) + position()));
    } catch (Throwable unreported) {
      thrown.printStackTrace();
    }
    Runtime.getRuntime().halt(1);
    return new AssertionError();
  }
}
