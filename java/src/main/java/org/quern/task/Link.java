package org.quern.task;

import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import org.quern.wire.Bytes;
import org.quern.wire.Channel;

/** A task's calls on the engine, from any thread. src/kinds/java/java_attempt.hpp lists them. */
final class Link {
  /** Runs the job's combiner over what the engine gives, which it may ask for at any write. */
  interface Combiner {
    void combine() throws IOException;
  }

  private static final JsonObject READ = Channel.message("read");

  private final Channel channel;
  private Combiner combiner;

  Link(Channel channel) {
    this.channel = channel;
  }

  /** Null if the engine runs no combiner in this attempt, and so answers no write. */
  synchronized void setCombiner(Combiner combiner) {
    this.combiner = combiner;
  }

  void send(JsonObject message) throws IOException {
    channel.send(message);
  }

  /** The next batch of the running stage's input. */
  synchronized void read(Bytes into) throws IOException {
    channel.send(READ);
    channel.receiveRecords(into);
  }

  synchronized void readRun(int run, Bytes into) throws IOException {
    channel.send(Channel.message("read_run").add("run", run));
    channel.receiveRecords(into);
  }

  synchronized void write(Bytes frame) throws IOException {
    channel.sendRecords(frame);
    if (combiner != null) {
      awaitReply();
    }
  }

  /** Ends the mapper's or reducer's output, and returns when the engine has stored all of it. */
  synchronized void end() throws IOException {
    channel.send(Channel.message("end"));
    awaitReply();
  }

  /** Waits for `go` or `finish`, and meanwhile runs the combiner whenever the engine asks. */
  private void awaitReply() throws IOException {
    while (Channel.opOf(channel.receive()).equals("combine")) {
      Combiner running = combiner;
      combiner = null;
      running.combine();
      combiner = running;
      channel.send(Channel.message("end"));
    }
  }
}
