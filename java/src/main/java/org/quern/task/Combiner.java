package org.quern.task;

import org.apache.hadoop.mapreduce.TaskCounter;
import org.quern.record.Batch;
import org.quern.record.Records;

/** Runs a job's combiner as Hadoop does: a new one for each partition of some sorted records. */
final class Combiner {
  private final Attempt attempt;
  private final ShuffleOutput output;
  private final Reduction reduction;
  private final Class<?> type;
  private final boolean usesNewApi;

  private Combiner(Attempt attempt, MapOutputTypes types, Class<?> type, boolean usesNewApi)
      throws Exception {
    this.attempt = attempt;
    this.type = type;
    this.usesNewApi = usesNewApi;
    output = new ShuffleOutput(
        attempt, types, new Batch(attempt.link::write), TaskCounter.COMBINE_OUTPUT_RECORDS);
    reduction = new Reduction(attempt, types, types.combinersGrouping(), new TaskReporter.Tally(),
        attempt.reporter.tally(TaskCounter.COMBINE_INPUT_RECORDS));
  }

  /** Null if the job has none. */
  static Combiner of(Attempt attempt, MapOutputTypes types) throws Exception {
    Class<?> old = attempt.conf.getCombinerClass();
    Class<?> type = old != null ? old : attempt.context.getCombinerClass();
    return type == null ? null : new Combiner(attempt, types, type, old == null);
  }

  /** This may run inside the mapper's write, so the mapper must not get to catch a failure. */
  void combine(Records records) {
    try {
      while (records.nextPartition()) {
        output.partition = records.partition;
        reduction.run(attempt.make(type), usesNewApi, records, output);
      }
      output.close(attempt.context);
    } catch (Throwable e) {
      throw attempt.fail("the combiner", e);
    }
  }
}
