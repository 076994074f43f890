package org.quern.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.eclipsesource.json.JsonObject;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.quern.host.Defaults;
import org.quern.host.Failures;
import org.quern.wire.Channel;

/** A JVM that runs the attempts which the engine gives it, one at a time. */
public final class Main {
  /** Hadoop's caches keep the classes of past attempts, so a JVM retires when it has this many. */
  private static final int MOST_CLASSES = 20_000;
  /** Threads that Java and Hadoop keep for themselves, and that hold nothing of an attempt's. */
  private static final String HARMLESS_THREADS = "(org\\.apache\\.hadoop\\.|process reaper|IPC "
      + "|LeaseRenewer|ResponseProcessor|DataStreamer|ForkJoinPool\\.common|Keep-Alive"
      + "|client DomainSocket).*";

  private final Link link;
  private final File scratch;
  private TaskJob job;
  private int classes;

  private Main(Link link, File scratch) {
    this.link = link;
    this.scratch = scratch;
  }

  /** Takes a folder for its own files. Orders come on descriptor 3, and replies go to 4. */
  public static void main(String[] arguments) {
    try {
      Channel channel = new Channel(
          new FileInputStream("/proc/self/fd/3"), new FileOutputStream("/proc/self/fd/4"));
      System.setOut(new PrintStream(
          new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), false));
      Defaults.install();
      warmUp();
      channel.send(Channel.message("ready"));
      new Main(new Link(channel), new File(arguments[0])).serve(channel);
    } catch (Throwable e) {
      System.err.println(Failures.describe(e, "mapreduce.map.java.opts"));
    }
    Runtime.getRuntime().halt(1);
  }

  /** Loads common classes. Hadoop looks for plug-ins only once, so it keeps none of a job's. */
  private static void warmUp() throws IOException {
    // The links in the task's folder lead to other jars in the next job.
    new URL("jar:file:/!/").openConnection().setDefaultUseCaches(false);
    JobConf conf = TaskJob.defaults();
    FileSystem.getLocal(conf);
    FileSystem.closeAll();
    CompressionCodecFactory.getCodecClasses(conf);
    new Counters().findCounter(TaskCounter.MAP_INPUT_RECORDS).getDisplayName();
  }

  private void serve(Channel channel) throws IOException, InterruptedException {
    while (true) {
      JsonObject order = channel.receive();
      if (Channel.opOf(order).equals("job")) {
        job = new TaskJob(order, scratch);
      } else {
        channel.send(run(order));
      }
    }
  }

  /** Returns the attempt's report, having undone what it did to the JVM as a whole. */
  private JsonObject run(JsonObject order) throws IOException, InterruptedException {
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    Properties properties = (Properties) System.getProperties().clone();
    Locale locale = Locale.getDefault();
    TimeZone zone = TimeZone.getDefault();
    PrintStream out = System.out;
    PrintStream err = System.err;
    double cpuBefore = cpuSeconds();

    Attempt attempt = new Attempt(job, order, link);
    JsonObject report = new Watch(attempt, link).runToEnd();

    out.flush();
    System.setOut(out);
    System.setErr(err);
    TimeZone.setDefault(zone);
    Locale.setDefault(locale);
    System.setProperties(properties);
    classes += attempt.loader.classesLoaded();
    boolean hasLeftThread = Thread.getAllStackTraces().keySet().stream().anyMatch(
        thread -> !threads.contains(thread) && !thread.getName().matches(HARMLESS_THREADS));
    boolean isReusable = classes < MOST_CLASSES && !hasLeftThread
        && !attempt.loader.hasLoadedNativeCode() && !MapOutputTypes.hasUsersOrderForStockKeys();
    attempt.loader.close();
    return report.add("cpu_seconds", cpuSeconds() - cpuBefore).add("is_reusable", isReusable);
  }

  private static double cpuSeconds() throws IOException {
    String stat = new String(Files.readAllBytes(Paths.get("/proc/self/stat")), UTF_8);
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
    return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) / 100.0;
  }
}
