package org.quern.task;

import java.io.IOException;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Where a mapper, combiner or reducer writes, under either API. */
abstract class Output extends RecordWriter<Object, Object>
    implements OutputCollector<Object, Object> {
  @Override
  public abstract void write(Object key, Object value) throws IOException;

  @Override
  public final void collect(Object key, Object value) throws IOException {
    write(key, value);
  }

  /** The output of the job's last stage. */
  static Output toPartFile(Attempt attempt, TaskCounter counter) throws Exception {
    TaskReporter.Tally records = attempt.reporter.tally(counter);
    if (attempt.isReplay()) {
      return new ShownOutput(attempt.link, null);
    }
    return attempt.job.is("writes_lines") ? new LineOutput(attempt, records)
        : new FormatOutput(attempt, records, attempt.usesNewApi());
  }
}
