package org.quern.driver;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskType;
import org.quern.host.CounterLists;

/** What the program can learn of a job that it has submitted. Thread-safe. */
final class SubmittedJob {
  private static final long LONGEST_WAIT_MILLISECONDS = 20;

  volatile boolean isKilled;

  private final JobID id;
  private final String name;
  private final String user;
  private final List<JsonObject> attempts = new ArrayList<>();
  private JobStatus.State state = JobStatus.State.PREP;
  private float mapProgress;
  private float reduceProgress;
  private final long started = System.currentTimeMillis();
  private long ended;
  private JsonObject end = Json.object();
  private final String settingsFile;

  SubmittedJob(JobID id, JobConf conf, Path folder) {
    this.id = id;
    name = conf.getJobName();
    user = conf.getUser();
    settingsFile = JobSubmissionFiles.getJobConfPath(folder).toString();
  }

  synchronized void start() {
    state = JobStatus.State.RUNNING;
  }

  synchronized void progress(JsonObject message) {
    mapProgress = message.get("map").asFloat();
    reduceProgress = message.get("reduce").asFloat();
  }

  synchronized void attemptEnded(JsonObject report) {
    attempts.add(report);
  }

  synchronized void end(JsonObject message) {
    end = message;
    ended = System.currentTimeMillis();
    if (message.get("error") == null) {
      state = JobStatus.State.SUCCEEDED;
      mapProgress = 1;
      reduceProgress = 1;
    } else {
      state = isKilled ? JobStatus.State.KILLED : JobStatus.State.FAILED;
    }
    notifyAll();
  }

  /** Slows the polling of Hadoop's client, but returns at once when the job ends. */
  synchronized SubmittedJob awaitChange() throws InterruptedException {
    if (state == JobStatus.State.RUNNING) {
      wait(LONGEST_WAIT_MILLISECONDS);
    }
    return this;
  }

  synchronized org.apache.hadoop.mapred.JobStatus status() {
    return new org.apache.hadoop.mapred.JobStatus(org.apache.hadoop.mapred.JobID.downgrade(id),
        state == JobStatus.State.PREP ? 0 : 1, mapProgress, reduceProgress, ended == 0 ? 0 : 1,
        state.getValue(), org.apache.hadoop.mapred.JobPriority.NORMAL, user, name, settingsFile,
        "") {
      {
        setStartTime(started);
        setFinishTime(ended);
        setFailureInfo(end.getString("error", "NA"));
      }
    };
  }

  /** The job's final counters; until it has succeeded, the sum of its successful attempts'. */
  synchronized Counters counters() {
    Counters counters = new Counters();
    if (end.get("counters") != null) {
      CounterLists.addTo(counters, end.get("counters"));
    } else {
      attempts.stream().filter(SubmittedJob::hasSucceeded)
          .forEach(attempt -> CounterLists.addTo(counters, attempt.get("counters")));
    }
    return counters;
  }

  synchronized TaskCompletionEvent[] events(int first, int most) {
    TaskCompletionEvent[] events =
        new TaskCompletionEvent[Math.max(0, Math.min(most, attempts.size() - first))];
    Arrays.setAll(events, index -> {
      JsonObject attempt = attempts.get(first + index);
      TaskAttemptID attemptId = idOf(attempt);
      return new TaskCompletionEvent(first + index, attemptId, attemptId.getTaskID().getId(),
          attemptId.getTaskType() == TaskType.MAP, hasSucceeded(attempt)
              ? TaskCompletionEvent.Status.SUCCEEDED : TaskCompletionEvent.Status.FAILED, "");
    });
    return events;
  }

  synchronized String[] diagnostics(TaskAttemptID attemptId) {
    return attempts.stream()
        .filter(each -> each.get("id").asString().equals(attemptId.toString()))
        .filter(each -> !hasSucceeded(each))
        .map(each -> each.get("error").asString()).toArray(String[]::new);
  }

  /** Of the tasks that have ended an attempt. */
  synchronized TaskReport[] taskReports(TaskType type) {
    Map<TaskID, TaskReport> reports = new TreeMap<>();
    for (JsonObject attempt : attempts) {
      TaskAttemptID attemptId = idOf(attempt);
      if (attemptId.getTaskType() == type) {
        Counters counters = new Counters();
        CounterLists.addTo(counters, attempt.get("counters"));
        reports.put(attemptId.getTaskID(), new TaskReport(
            org.apache.hadoop.mapred.TaskID.downgrade(attemptId.getTaskID()),
            hasSucceeded(attempt) ? 1 : 0, attempt.get("status").asString(), diagnostics(attemptId),
            hasSucceeded(attempt) ? org.apache.hadoop.mapred.TIPStatus.COMPLETE
                : org.apache.hadoop.mapred.TIPStatus.FAILED,
            attempt.get("started_ms").asLong(), attempt.get("ended_ms").asLong(), counters));
      }
    }
    return reports.values().toArray(new TaskReport[0]);
  }

  private static TaskAttemptID idOf(JsonObject attempt) {
    return TaskAttemptID.forName(attempt.get("id").asString());
  }

  private static boolean hasSucceeded(JsonObject attempt) {
    return attempt.get("has_succeeded").asBoolean();
  }
}
