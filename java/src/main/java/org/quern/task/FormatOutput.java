package org.quern.task;

import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter;

/** What the job's own output format writes, under either API. */
final class FormatOutput extends Output {
  private final Attempt attempt;
  private final TaskReporter.Tally records;
  private final long bytesBefore = FileBytes.written();
  /** One of these is null. */
  private final RecordWriter<Object, Object> writer;
  private final org.apache.hadoop.mapred.RecordWriter<Object, Object> oldWriter;

  @SuppressWarnings("unchecked")
  FormatOutput(Attempt attempt, TaskReporter.Tally records, boolean usesNewApi) throws Exception {
    this.attempt = attempt;
    this.records = records;
    JobConf conf = attempt.conf;
    String name = String.format(Locale.ROOT, "part-%05d", attempt.id.getTaskID().getId());
    writer = usesNewApi ? attempt.outputFormat.getRecordWriter(attempt.context) : null;
    oldWriter = usesNewApi ? null
        : conf.getOutputFormat()
            .getRecordWriter(FileSystem.get(conf), conf, name, attempt.reporter);
  }

  @Override
  public void write(Object key, Object value) throws IOException {
    try {
      if (writer != null) {
        writer.write(key, value);
      } else {
        oldWriter.write(key, value);
      }
    } catch (InterruptedException e) {
      throw new IOException(e);
    } catch (org.apache.hadoop.fs.FSError e) {
      throw attempt.fail("the output format", e); // The user's code must not swallow a disk error.
    }
    synchronized (records) {
      records.value++;
    }
  }

  @Override
  public void close(TaskAttemptContext context) throws IOException, InterruptedException {
    if (writer != null) {
      writer.close(context);
    } else if (oldWriter != null) {
      oldWriter.close(attempt.reporter);
    }
    attempt.reporter.tally(FileOutputFormatCounter.BYTES_WRITTEN).value =
        FileBytes.written() - bytesBefore;
  }
}
