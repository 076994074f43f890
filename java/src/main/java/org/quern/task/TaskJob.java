package org.quern.task;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import com.eclipsesource.json.JsonValue;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.security.Credentials;
import org.quern.fs.Disk;
import org.quern.host.Defaults;
import org.quern.host.JobJar;
import org.quern.wire.ByteReader;
import org.quern.wire.Channel;

/** What all of a job's attempts in this JVM share. */
final class TaskJob {
  private static final Map<String, List<File>> UNPACKED_JARS = new HashMap<>();
  private static JobConf defaults;

  final JobConf conf = new JobConf(defaults());
  /** As the engine's `job` message gives it. */
  final JsonObject plan;
  /** What the driver sent for tasks: the part that the job's record keeps, and the rest. */
  final JsonObject recorded;
  final JsonObject unrecorded;
  final List<File> classPath = new ArrayList<>();

  TaskJob(JsonObject plan, File scratch) throws IOException {
    this.plan = plan;
    recorded = Json.parse(plan.getString("recorded", "{}")).asObject();
    unrecorded = Json.parse(plan.getString("unrecorded", "{}")).asObject();
    setAll(plan.get("settings"), conf);
    setAll(recorded.get("settings"), conf);
    conf.set("mapreduce.cluster.local.dir", System.getProperty("java.io.tmpdir"));
    Defaults.commitAtTheEnd(conf);
    Credentials credentials = new Credentials();
    if (unrecorded.get("credentials") != null) {
      credentials.readFields(ByteReader.ofBase64(unrecorded.get("credentials").asString()).data);
    }
    conf.setCredentials(credentials);
    Limits.init(conf);
    Disk.setLaunchFolder(plan.get("launch_folder").asString());
    String jar = plan.getString("jar", "");
    if (!jar.isEmpty() && !UNPACKED_JARS.containsKey(jar)) {
      UNPACKED_JARS.put(
          jar, JobJar.unpack(new File(jar), new File(scratch, "jar" + UNPACKED_JARS.size())));
    }
    classPath.addAll(UNPACKED_JARS.getOrDefault(jar, Collections.emptyList()));
    Channel.texts(plan.get("class_path")).forEach(entry -> classPath.add(new File(entry)));
  }

  /** Hadoop's files of defaults, which are read once. */
  static JobConf defaults() {
    if (defaults == null) {
      defaults = new JobConf();
      defaults.size();
    }
    return defaults;
  }

  /** `settings` may be null. */
  static void setAll(JsonValue settings, Configuration conf) {
    for (JsonObject.Member setting : members(settings)) {
      conf.set(setting.getName(), setting.getValue().asString());
    }
  }

  static JsonObject members(JsonValue objectOrNull) {
    return objectOrNull == null ? Json.object() : objectOrNull.asObject();
  }

  boolean is(String flag) {
    return plan.getBoolean(flag, false);
  }
}
