package org.quern.task;

import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.quern.host.Failures;
import org.quern.wire.Channel;

/** Runs an attempt on a thread of its own, and meanwhile tells the engine whether it is alive. */
final class Watch {
  private static final long LOOK_MILLISECONDS = 100;

  private final Attempt attempt;
  private final Link link;
  private final Thread thread;
  private volatile JsonObject report;

  Watch(Attempt attempt, Link link) {
    this.attempt = attempt;
    this.link = link;
    thread = new Thread(() -> report = attempt.run(), "main");
    thread.setContextClassLoader(attempt.loader);
  }

  /** Never returns if the attempt fails, since the engine then ends this JVM. */
  JsonObject runToEnd() throws IOException, InterruptedException {
    Thread onExit = new Thread(this::explainExit);
    Runtime.getRuntime().addShutdownHook(onExit);
    Thread.setDefaultUncaughtExceptionHandler(this::handle);
    long timeout = attempt.job.conf.getLong(MRJobConfig.TASK_TIMEOUT, 0);
    long silence = 0;
    thread.start();
    for (thread.join(LOOK_MILLISECONDS); thread.isAlive(); thread.join(LOOK_MILLISECONDS)) {
      System.out.flush();
      if (attempt.reporter.takeSignOfLife()) {
        silence = 0;
        link.send(attempt.reporter.describe(Channel.message("alive")));
      } else {
        silence += LOOK_MILLISECONDS;
        if (silence / LOOK_MILLISECONDS == timeout * 3 / 4 / LOOK_MILLISECONDS) {
          System.err.println("The task is silent" + Failures.frames(thread.getStackTrace())
              + attempt.position());
        }
      }
    }
    Runtime.getRuntime().removeShutdownHook(onExit);
    return report;
  }

  /** As on a cluster, an Error on any thread fails the attempt, and an Exception is only shown. */
  private void handle(Thread failed, Throwable thrown) {
    if (thrown instanceof Error) {
      attempt.fail("a thread", thrown);
    }
    System.err.print("Exception in thread \"" + failed.getName() + "\" ");
    thrown.printStackTrace();
  }

  private void explainExit() {
    System.out.flush();
    for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
      for (int depth = 0; depth < stack.length; depth++) {
        if (stack[depth].getClassName().equals("java.lang.Runtime")
            && stack[depth].getMethodName().equals("exit")) {
          System.err.println("The task called System.exit"
              + Failures.frames(Arrays.copyOfRange(stack, depth, stack.length))
              + attempt.position());
        }
      }
    }
  }
}
