package org.quern.task;

import java.io.IOException;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.quern.record.Batch;
import org.quern.record.Records;
import org.quern.record.Sorter;
import org.quern.wire.Bytes;
import org.quern.wire.Channel;

/** Sorts and combines a map's output in the JVM, and gives the engine the runs to keep. */
final class JvmSort {
  private final Attempt attempt;
  private final Combiner combiner;
  private final Sorter sorter;
  private final Batch batch;

  /** `combiner` may be null. */
  JvmSort(Attempt attempt, MapOutputTypes types, Combiner combiner) throws Exception {
    this.attempt = attempt;
    this.combiner = combiner;
    long runSize = Math.min(attempt.conf.getLong(MRJobConfig.IO_SORT_MB, 100) << 20,
        Runtime.getRuntime().maxMemory() / 4);
    sorter = new Sorter(types.layout, types.sortOrder(), runSize, this::send);
    batch = new Batch(attempt.link::write);
  }

  /** A mapper that caught what the comparator throws would lose a whole batch. */
  void add(Bytes frame) {
    try {
      sorter.add(frame);
    } catch (Throwable e) {
      throw attempt.fail("the comparator", e);
    }
  }

  void finish() {
    try {
      sorter.endRun();
    } catch (Throwable e) {
      throw attempt.fail("the comparator", e);
    }
  }

  private void send(Records run) throws IOException {
    if (combiner != null) {
      combiner.combine(run);
    } else {
      while (run.advance()) {
        batch.copy(run.bytes, run.start, run.length());
      }
      batch.flush();
    }
    attempt.link.send(Channel.message("end_run"));
  }
}
