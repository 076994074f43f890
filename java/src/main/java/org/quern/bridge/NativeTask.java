package org.quern.bridge;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter;

/** Runs one attempt in a native process: see src/exec/yarn/container_attempt.cpp. */
final class NativeTask {
  interface ProgressSink {
    void publish(float fraction) throws IOException, InterruptedException;
  }

  private final TaskInputOutputContext<?, ?, ?, ?> context;
  private final NativeProcess process;
  private final Map<String, Enum<?>> builtInCounters = builtInCountersByShownName();

  NativeTask(TaskInputOutputContext<?, ?, ?, ?> context, ProgressSink progress) throws IOException {
    this.context = context;
    process = new NativeProcess(context.getConfiguration(), "attempt");
    process.on("describe attempt", this::describe);
    process.on("progress", (request, reply) -> progress.publish((float) request.real()));
    process.on("set status", (request, reply) -> context.setStatus(request.text()));
    process.on("add counters", this::addCounters);
  }

  void on(String name, Server.Handler handler) {
    process.on(name, handler);
  }

  /** Throws unless the attempt succeeds, so that Hadoop tries the task again. */
  void run() throws IOException, InterruptedException {
    try {
      process.run();
    } finally {
      if (process.crash() != null) {
        reportCrash();
      }
    }
  }

  /** A second process writes the report, since Hadoop's diagnostics may vanish with the job. */
  private void reportCrash() throws InterruptedException {
    try {
      NativeProcess reporter = new NativeProcess(context.getConfiguration(), "report crash");
      reporter.on("describe attempt", this::describe);
      reporter.on("describe crash", (request, reply) -> reply.text(process.crash()));
      reporter.run();
    } catch (IOException failure) {
      System.err.println("Quern could not report how this attempt ended.");
    }
  }

  private void describe(Request request, Reply reply) throws IOException {
    reply.text(context.getJobID().toString()).text(context.getTaskAttemptID().toString());
    reply.text(context.getUser());
    reply.text(context.getConfiguration().get(MRJobConfig.MAPREDUCE_JOB_DIR));
    reply.number(ManagementFactory.getRuntimeMXBean().getStartTime()).number(process.logStart());
    reply.text(new File("/proc/self").getCanonicalPath());
  }

  /** Hadoop cuts long names, so two of the job's counters may be one here. */
  private void addCounters(Request request, Reply reply) {
    for (int left = request.count(); left > 0; left--) {
      String group = request.text();
      String name = request.text();
      Enum<?> builtIn = builtInCounters.get(group.trim() + '\n' + name.trim());
      long value = request.number();
      if (builtIn != null) {
        context.getCounter(builtIn).setValue(value);
      } else if (!isPeak(group, name)) {
        context.getCounter(group, name).increment(value);
      }
    }
  }

  /** A release of Hadoop that lacks these counters would add up the tasks' peaks. */
  private static boolean isPeak(String group, String name) {
    return group.equals("Map-Reduce Framework") && name.startsWith("Peak ");
  }

  /** Native code knows Hadoop's counters by the names that clients print. */
  private static Map<String, Enum<?>> builtInCountersByShownName() {
    Enum<?>[][] groups = {
      TaskCounter.values(), FileInputFormatCounter.values(), FileOutputFormatCounter.values()
    };
    Counters names = new Counters();
    Map<String, Enum<?>> table = new HashMap<>();
    for (Enum<?>[] group : groups) {
      String shown = names.getGroup(group[0].getDeclaringClass().getName()).getDisplayName().trim();
      for (Enum<?> counter : group) {
        table.put(shown + '\n' + names.findCounter(counter).getDisplayName().trim(), counter);
      }
    }
    return table;
  }
}
