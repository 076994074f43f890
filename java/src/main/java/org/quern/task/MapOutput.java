package org.quern.task;

import java.io.IOException;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.quern.record.Batch;
import org.quern.record.BatchRecords;

/** A mapper's output in a job with reducers: partitioned, and sorted here or by the engine. */
final class MapOutput extends ShuffleOutput {
  private final int partitions;
  /** At most one of these is set, and neither for a single reducer. */
  private Partitioner<Object, Object> partitioner;
  private org.apache.hadoop.mapred.Partitioner<Object, Object> oldPartitioner;
  private final JvmSort sort;

  @SuppressWarnings("unchecked")
  private MapOutput(Attempt attempt, MapOutputTypes types, JvmSort sort) throws Exception {
    super(attempt, types, new Batch(sort != null ? sort::add : attempt.link::write),
        TaskCounter.MAP_OUTPUT_RECORDS);
    this.sort = sort;
    partitions = attempt.conf.getNumReduceTasks();
    if (partitions > 1 && attempt.usesNewApi()) {
      partitioner =
          (Partitioner<Object, Object>) attempt.make(attempt.context.getPartitionerClass());
    } else if (partitions > 1) {
      oldPartitioner = attempt.make(attempt.conf.getPartitionerClass());
    }
  }

  static Output open(Attempt attempt) throws Exception {
    MapOutputTypes types = new MapOutputTypes(attempt);
    Combiner combiner = Combiner.of(attempt, types);
    boolean isSortedInJvm = types.layout.isSortedInJvm;
    if (attempt.order.get("engine_combines").asBoolean()) {
      attempt.link.setCombiner(
          () -> combiner.combine(new BatchRecords(types.layout, attempt.link::read)));
    }
    Output output =
        new MapOutput(attempt, types, isSortedInJvm ? new JvmSort(attempt, types, combiner) : null);
    return attempt.isReplay() ? new ShownOutput(attempt.link, output) : output;
  }

  @Override
  protected int partitionOf(Object key, Object value) {
    int chosen = partitioner != null ? partitioner.getPartition(key, value, partitions)
        : oldPartitioner != null ? oldPartitioner.getPartition(key, value, partitions) : 0;
    if (chosen < 0 || chosen >= partitions) {
      throw attempt.fail("the task", new IOException("Illegal partition for " + key + " (" + chosen
          + "): with " + partitions + " reducers it must lie between 0 and " + (partitions - 1)));
    }
    return chosen;
  }

  @Override
  public synchronized void close(TaskAttemptContext context) throws IOException {
    super.close(context);
    if (sort != null) {
      sort.finish();
    }
  }
}
