package org.quern.task;

import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.quern.record.Batch;
import org.quern.record.Field;
import org.quern.wire.Bytes;

/** Writes records as the job's Layout has them, into one partition or by a partitioner. */
class ShuffleOutput extends Output {
  protected final Attempt attempt;
  /** Where records go, unless `partitionOf` is overridden. */
  int partition;

  private final MapOutputTypes types;
  private final Field keys;
  private final Field values;
  private final Batch batch;
  private final TaskReporter.Tally records;
  private final TaskReporter.Tally bytes;

  ShuffleOutput(Attempt attempt, MapOutputTypes types, Batch batch, TaskCounter counter)
      throws IOException {
    this.attempt = attempt;
    this.types = types;
    this.batch = batch;
    keys = types.keys();
    values = types.values();
    records = attempt.reporter.tally(counter);
    bytes = counter == TaskCounter.MAP_OUTPUT_RECORDS
        ? attempt.reporter.tally(TaskCounter.MAP_OUTPUT_BYTES) : new TaskReporter.Tally();
  }

  protected int partitionOf(Object key, Object value) {
    return partition;
  }

  @Override
  public final synchronized void write(Object key, Object value) throws IOException {
    if (key.getClass() != types.keyClass) {
      throw refuse("Key", types.keyClass, key);
    }
    if (value.getClass() != types.valueClass) {
      throw refuse("Value", types.valueClass, value);
    }
    int chosen = partitionOf(key, value);
    Bytes to = batch.bytes;
    batch.beginKey();
    to.writeNumber(chosen, types.layout.partitionSize);
    int keySize;
    if (types.layout.isSortedInJvm) {
      batch.beginValue();
      int lengthAt = to.extend(Integer.BYTES);
      keySize = keys.write(key, to);
      to.putNumber(lengthAt, keySize, Integer.BYTES);
    } else {
      keySize = keys.write(key, to);
      batch.beginValue();
    }
    bytes.value += keySize + values.write(value, to);
    records.value++;
    batch.end();
  }

  /** A mapper that caught this would lose every record in silence. */
  private Error refuse(String field, Class<?> expected, Object given) {
    return attempt.fail("the task", new IOException("Type mismatch in "
        + field.toLowerCase(Locale.ROOT) + " from map: the job declares " + expected.getName()
        + ", but got " + given.getClass().getName() + "; see setMapOutput" + field + "Class"));
  }

  @Override
  public synchronized void close(TaskAttemptContext context) throws IOException {
    batch.flush();
  }
}
