package org.quern.task;

import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.quern.wire.Channel;

/** In a replay: shows each record as a line, and passes it on if there is an output for that. */
final class ShownOutput extends Output {
  private final Link link;
  private final Output next;

  ShownOutput(Link link, Output next) {
    this.link = link;
    this.next = next;
  }

  @Override
  public void write(Object key, Object value) throws IOException {
    String line = Stream.of(key, value)
        .filter(field -> field != null && !(field instanceof NullWritable))
        .map(Object::toString).collect(Collectors.joining("\t", "", "\n"));
    link.send(Channel.message("show").add("text", line));
    if (next != null) {
      next.write(key, value);
    }
  }

  @Override
  public void close(TaskAttemptContext context) throws IOException, InterruptedException {
    if (next != null) {
      next.close(context);
    }
  }
}
