package org.quern.bridge;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;

/**
 * The JVM beside the user's command, which submits one job for it, or asks after several. It is
 * called on descriptor 3 and answers on 4, since a JVM may print anything on its standard output.
 * Its argument is a temporary folder, which it removes even if its caller has been killed.
 */
public final class Client {
  private static final int PROBE_PAUSE_MS = 500;

  private final JobConf conf = new JobConf();
  private final Map<JobID, SubmittedJob> jobs = new HashMap<>();
  private YarnCluster cluster;

  private Client() {}

  public static void main(String[] arguments) throws IOException {
    Server server = new Server(new FileInputStream("/dev/fd/3"), new FileOutputStream("/dev/fd/4"));
    try {
      new Client().serve(server);
    } finally {
      FileUtil.fullyDelete(new File(arguments[0]));
    }
    System.exit(0);
  }

  private void serve(Server server) throws IOException {
    new FileService(server, conf).offer();
    server.on("configure", this::configure);
    server.on("probe file system", this::probeFileSystem);
    server.on("probe default file system", this::probeDefaultFileSystem);
    server.on("probe yarn", this::probeYarn);
    server.on("container sizes", (request, reply) -> JobSetup.containerSizes(conf, reply));
    server.on("submit", this::submit);
    server.on("poll", (request, reply) -> job(request).poll(reply));
    server.on("counters", (request, reply) -> job(request).counters(reply));
    server.on("kill", (request, reply) -> cluster().kill(JobID.forName(request.text())));
    server.on(
        "remove staging folder",
        (request, reply) -> cluster().removeStagingFolder(JobID.forName(request.text())));
    server.on("list jobs", (request, reply) -> cluster().listJobs(request.flag(), reply));
    server.on("list needed files", (request, reply) -> cluster().listNeededFiles(reply));
    server.serve();
  }

  private YarnCluster cluster() throws IOException {
    if (cluster == null) {
      cluster = new YarnCluster(conf);
    }
    return cluster;
  }

  private SubmittedJob job(Request request) throws IOException {
    YarnCluster yarn = cluster();
    return jobs.computeIfAbsent(JobID.forName(request.text()), id -> new SubmittedJob(yarn, id));
  }

  /** The request lists names and values by turns. */
  private void configure(Request request, Reply reply) {
    for (int left = request.count(); left > 0; left -= 2) {
      conf.set(request.text(), request.text());
    }
  }

  /** Settings for a probe. By default, Hadoop retries for minutes on a cluster that is down. */
  private Configuration impatient(long milliseconds) {
    Configuration quick = new Configuration(conf);
    quick.setLong("ipc.client.connect.timeout", milliseconds);
    quick.setInt("ipc.client.connect.max.retries", 0);
    quick.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
    quick.setLong("yarn.resourcemanager.connect.max-wait.ms", milliseconds / 2);
    quick.setInt("yarn.resourcemanager.connect.retry-interval.ms", PROBE_PAUSE_MS);
    quick.setLong("dfs.client.failover.max.attempts", 3 + milliseconds / 2 / PROBE_PAUSE_MS);
    quick.setInt("dfs.client.failover.sleep.max.millis", PROBE_PAUSE_MS);
    return quick;
  }

  private void probeFileSystem(Request request, Reply reply) throws IOException {
    Path root = request.path();
    try (FileSystem fs = FileSystem.newInstance(root.toUri(), impatient(request.number()))) {
      fs.exists(root);
    }
  }

  /** YARN's client needs this too, but its own error blames the cluster's address. */
  private void probeDefaultFileSystem(Request request, Reply reply) throws IOException {
    FileContext.getFileContext(impatient(request.number()));
  }

  private void probeYarn(Request request, Reply reply) throws IOException, InterruptedException {
    Cluster probe = new Cluster(impatient(request.number()));
    try {
      reply.number(probe.getClusterStatus().getTaskTrackerCount());
    } finally {
      probe.close();
    }
  }

  private void submit(Request request, Reply reply) throws Exception {
    Job job = JobSetup.build(conf, request);
    job.submit();
    reply.text(job.getJobID().toString()).text(job.getTrackingURL());
  }
}
