package org.quern.driver;

import com.eclipsesource.json.Json;
import java.io.File;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.quern.wire.Channel;

/** Quern's engine, as a child process. src/cli/java_engine.cpp lists what passes between them. */
final class Engine {
  private static final int SECONDS_TO_END = 20;

  /** A private folder that the engine removes when this JVM ends, in whatever way. */
  final File scratch;
  final Channel channel;
  private final Process process;
  private boolean isWarm;

  Engine() throws IOException {
    process = new ProcessBuilder(Channel.texts(Json.parse(System.getProperty("quern.engine"))))
        .redirectError(ProcessBuilder.Redirect.INHERIT).start();
    channel = new Channel(process.getInputStream(), process.getOutputStream());
    scratch = new File(channel.receive().get("scratch").asString());
  }

  /** Has a JVM for tasks started while the program prepares its job. */
  synchronized void warmUp() throws IOException {
    if (!isWarm) {
      channel.send(Channel.message("warm_up"));
    }
    isWarm = true;
  }

  /** Returns once the engine has ended its JVMs and removed its files. */
  void end() throws IOException, InterruptedException {
    process.getOutputStream().close();
    process.waitFor(SECONDS_TO_END, TimeUnit.SECONDS);
  }
}
