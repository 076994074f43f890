package org.quern.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.quern.record.Batch;
import org.quern.wire.Bytes;

/** The lines of Hadoop's TextOutputFormat, which the engine compresses and writes. */
final class LineOutput extends Output {
  private final Batch batch;
  private final byte[] separator;
  private final TaskReporter.Tally records;

  LineOutput(Attempt attempt, TaskReporter.Tally records) {
    batch = new Batch(attempt.link::write);
    separator =
        attempt.conf.get("mapreduce.output.textoutputformat.separator", "\t").getBytes(UTF_8);
    this.records = records;
  }

  @Override
  public synchronized void write(Object key, Object value) throws IOException {
    boolean hasKey = key != null && !(key instanceof NullWritable);
    boolean hasValue = value != null && !(value instanceof NullWritable);
    if (hasKey || hasValue) {
      batch.beginKey();
      writeText(hasKey ? key : value, batch.bytes);
      if (hasKey && hasValue) {
        batch.bytes.write(separator);
        writeText(value, batch.bytes);
      }
      batch.beginValue();
      batch.end();
    }
    records.value++;
  }

  static void writeText(Object object, Bytes to) throws IOException {
    if (object instanceof Text) {
      to.write(((Text) object).getBytes(), 0, ((Text) object).getLength());
    } else {
      to.write(object.toString().getBytes(UTF_8));
    }
  }

  @Override
  public synchronized void close(TaskAttemptContext context) throws IOException {
    batch.flush();
  }
}
