package org.quern.task;

import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.quern.host.CounterLists;

/** An attempt's counters, status and progress, for both of Hadoop's APIs. */
final class TaskReporter extends StatusReporter implements Reporter {
  private static final int LONGEST_STATUS = 512;

  /** One of Hadoop's own counters, in a form that costs next to nothing for each record. */
  static final class Tally {
    long value;
  }

  private final org.apache.hadoop.mapred.Counters counters =
      new org.apache.hadoop.mapred.Counters();
  private final Map<Enum<?>, Tally> tallies = new ConcurrentHashMap<>();
  private volatile boolean hasReported;
  private volatile String status = "";
  private volatile float share;
  private long lastSum;
  /** The part of the task's progress that reading its input makes. */
  float firstProgress;
  float lastProgress = 1;
  /** Of a map under the old API. */
  org.apache.hadoop.mapred.InputSplit split;

  Tally tally(Enum<?> name) {
    return tallies.computeIfAbsent(name, any -> new Tally());
  }

  /** The share of its input that the attempt has read. */
  void setShareRead(double read) {
    share = Double.isNaN(read) ? 0 : (float) Math.max(0, Math.min(read, 1));
  }

  /** Whether the attempt has read, written or reported since the last call. */
  boolean takeSignOfLife() {
    long sum = 0;
    for (Tally tally : tallies.values()) {
      sum += tally.value;
    }
    boolean isAlive = hasReported || sum != lastSum;
    hasReported = false;
    lastSum = sum;
    return isAlive;
  }

  JsonObject describe(JsonObject message) {
    return message.add("status", status).add("progress", share);
  }

  JsonArray finalCounters() {
    tallies.keySet().forEach(this::getCounter);
    return CounterLists.write(new Counters(counters));
  }

  @Override
  public org.apache.hadoop.mapred.Counters.Counter getCounter(Enum<?> name) {
    org.apache.hadoop.mapred.Counters.Counter counter = counters.findCounter(name);
    Tally tally = tallies.get(name);
    if (tally != null) {
      counter.setValue(tally.value);
    }
    return counter;
  }

  @Override
  public org.apache.hadoop.mapred.Counters.Counter getCounter(String group, String name) {
    if (group.startsWith("org.apache.hadoop.")) {
      tallies.keySet().forEach(this::getCounter);
    }
    return counters.findCounter(group, name);
  }

  @Override
  public void incrCounter(Enum<?> name, long amount) {
    counters.incrCounter(name, amount);
    progress();
  }

  @Override
  public void incrCounter(String group, String name, long amount) {
    counters.incrCounter(group, name, amount);
    progress();
  }

  @Override
  public void progress() {
    if (!hasReported) {
      hasReported = true;
    }
  }

  @Override
  public float getProgress() {
    return firstProgress + share * (lastProgress - firstProgress);
  }

  @Override
  public void setStatus(String text) {
    status = text.substring(0, Math.min(text.length(), LONGEST_STATUS));
    progress();
  }

  @Override
  public org.apache.hadoop.mapred.InputSplit getInputSplit() {
    if (split == null) {
      throw new UnsupportedOperationException("only a map has an input split");
    }
    return split;
  }
}
