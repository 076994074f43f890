package org.quern.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import org.apache.hadoop.conf.Configuration;

/** Runs and serves the shipped executable in a container: see src/exec/yarn/container_task.cpp. */
final class NativeProcess {
  /** Its message is all that a user needs, so it has no stack trace. */
  static final class Failure extends IOException {
    Failure(String message) {
      super(message);
      setStackTrace(new StackTraceElement[0]);
    }
  }

  /** The shell command that starts the process, with its channel on standard input and output. */
  static final String COMMAND = "quern.yarn.task.command";

  /** The container's log of standard error, which the process shares. */
  private static final File LOG = new File("/proc/self/fd/2");

  /** src/exec/yarn/attempt_tracker.cpp cuts an attempt's diagnostics at this text. */
  private static final String TAIL_HEADING = "\nIts standard error ends:\n";

  private static final int TAIL_BYTES = 4096;
  private static final int CODE_BEFORE_SIGNALS = 128;
  private static final int SIGTERM = 15;

  private final long logStart = LOG.length();
  private final Process process;
  private final Server server;
  private String failure;
  private String crash;
  private boolean succeeded;

  /** The duty is one of those that run_container_task knows. */
  NativeProcess(Configuration conf, String duty) throws IOException {
    ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", conf.getRaw(COMMAND));
    shell.environment().put("QUERN_DUTY", duty);
    process = shell.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    server = new Server(process.getInputStream(), process.getOutputStream());
    new FileService(server, conf).offer();
    server.on("failed", (request, reply) -> failure = request.text());
    server.on("succeeded", (request, reply) -> succeeded = true);
  }

  void on(String name, Server.Handler handler) {
    server.on(name, handler);
  }

  /** Where its output begins in the container's log. */
  long logStart() {
    return logStart;
  }

  /** How it ended, if it has died without saying why; otherwise null. */
  String crash() {
    return crash;
  }

  /** Throws a Failure unless the process succeeds. */
  void run() throws IOException, InterruptedException {
    try {
      server.serve();
    } catch (IOException died) {
      succeeded = false;
    }
    int status = process.waitFor();
    if (succeeded && status == 0) {
      return;
    }
    if (failure == null) {
      failure =
          status > CODE_BEFORE_SIGNALS
              ? "its process was killed by signal " + (status - CODE_BEFORE_SIGNALS)
              : "its process exited with code " + status;
      // SIGTERM is no crash: YARN stops a container with it, and only YARN knows why.
      crash = status == CODE_BEFORE_SIGNALS + SIGTERM ? null : failure;
    }
    throw new Failure(failure + tail());
  }

  private String tail() throws IOException {
    long end = LOG.length();
    if (end <= logStart) {
      return "";
    }
    byte[] tail = new byte[(int) Math.min(end - logStart, TAIL_BYTES)];
    try (RandomAccessFile log = new RandomAccessFile(LOG, "r")) {
      log.seek(end - tail.length);
      log.readFully(tail);
    }
    return TAIL_HEADING + new String(tail, UTF_8);
  }
}
