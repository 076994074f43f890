package org.quern.driver;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.security.Credentials;
import org.quern.fs.LocalFiles;
import org.quern.host.Defaults;
import org.quern.statics.StaticFields;
import org.quern.wire.Bytes;
import org.quern.wire.Channel;

/** Turns what Hadoop's client has staged into the message that gives the engine a job. */
final class Submission {
  /** Parts of Hadoop's own shuffle that a job can replace, and the classes that change nothing. */
  private static final String[][] SHUFFLE_PLUG_INS = {
    {"mapreduce.job.map.output.collector.class",
      "(\\s*org\\.apache\\.hadoop\\.mapred\\.(MapTask\\$MapOutputBuffer|nativetask\\.\\w+),?)*"},
    {"mapreduce.job.reduce.shuffle.consumer.plugin.class",
      "org\\.apache\\.hadoop\\.mapreduce\\.task\\.reduce\\.Shuffle"},
    {"mapreduce.job.encrypted-intermediate-data", "false"},
  };

  final JobConf conf;
  final JobOutput output;
  final StaticFields statics;
  final JsonObject message = Channel.message("submit");

  private final JobID id;
  private final Path folder;
  private final JsonObject settings = Json.object();
  private final JsonObject recorded = Json.object();
  private final List<String> refusals = new ArrayList<>();

  Submission(JobID id, Path folder, Credentials credentials, UserProgram program)
      throws IOException {
    this.id = id;
    this.folder = folder;
    // The file holds every setting, so the defaults need not be read once more.
    conf = new JobConf(false);
    conf.addResource(JobSubmissionFiles.getJobConfPath(folder));
    conf.setCredentials(credentials);
    if (conf.getClass("fs.file.impl", null) == LocalFileSystem.class) {
      conf.setClass("fs.file.impl", LocalFiles.class, FileSystem.class);
    }
    try {
      addSettings();
      addClassPath(program);
      addSideFiles();
      statics = StaticFields.of(settings);
      addStaticState(program);
      JobInput.describe(conf, id, folder, message);
      if (conf.getNumReduceTasks() > 0) {
        KeyOrders.describe(conf, message, recorded);
      }
      output = new JobOutput(conf, id, message);
    } catch (ReflectiveOperationException | URISyntaxException | InterruptedException e) {
      throw new IOException(e);
    }
    message.add("id", id.toString()).add("settings", settings).add("recorded", recorded.toString())
        .add("refusals", Channel.array(refusals));
  }

  private void addSettings() {
    for (Map.Entry<String, String> setting : conf) {
      if (!Defaults.isDefault(conf, setting.getKey())) {
        settings.add(setting.getKey(), setting.getValue());
      }
    }
    settings.set(MRJobConfig.NUM_REDUCES, Integer.toString(conf.getNumReduceTasks()));
    for (String[] plugIn : SHUFFLE_PLUG_INS) {
      String value = conf.getTrimmed(plugIn[0]);
      if (value != null && !value.matches(plugIn[1])) {
        refusals.add(plugIn[0] + " is " + value + ", but Quern has a shuffle of its own and would"
            + " run the job without that. Leave the setting out, or run the job on Hadoop");
      }
    }
  }

  private void addClassPath(UserProgram program) throws IOException, URISyntaxException {
    List<String> path = program.classPathForTasks(conf);
    File jar = program.jar;
    File staged =
        conf.getJar() == null ? null : LocalFiles.onDisk(qualify(new Path(conf.getJar())), conf);
    if (staged != null && !program.has(staged)) {
      if (jar != null) {
        path.add(jar.getPath());
      }
      jar = staged;
    }
    message.add("jar", jar == null ? "" : jar.getPath()).add("class_path", Channel.array(path));
  }

  /** The engine gets whole URIs, and tasks get the lists as the program wrote them. */
  private void addSideFiles() throws IOException, URISyntaxException {
    JsonObject asWritten = Json.object();
    // Hadoop's client has added what its options named to the cache's own lists.
    settings.remove("tmpfiles").remove("tmpjars").remove("tmparchives");
    List<String> libraries = new ArrayList<>(conf.getStringCollection("tmpjars"));
    for (String list : Arrays.asList(MRJobConfig.CACHE_FILES, MRJobConfig.CACHE_ARCHIVES)) {
      List<String> entries = new ArrayList<>(conf.getStringCollection(list));
      if (entries.removeIf(entry -> entry.endsWith(id + "/libjars/*"))) {
        entries.addAll(libraries);
      }
      List<String> whole = new ArrayList<>();
      for (String entry : entries) {
        URI uri = new URI(entry);
        Path path = new Path(uri.getScheme(), uri.getAuthority(), uri.getPath());
        whole.add(uriOf(path) + (uri.getFragment() == null ? "" : "#" + uri.getRawFragment()));
      }
      replaceList(list, whole);
      if (!entries.isEmpty()) {
        asWritten.add(list, String.join(",", entries));
      }
    }
    addSearchPath(MRJobConfig.CLASSPATH_FILES, MRJobConfig.CACHE_FILES);
    addSearchPath(MRJobConfig.CLASSPATH_ARCHIVES, MRJobConfig.CACHE_ARCHIVES);
    recorded.add("settings", asWritten);
  }

  /** As in Hadoop, an entry stands for the side file with its path, on whatever file system. */
  private void addSearchPath(String list, String sideFiles) throws IOException, URISyntaxException {
    Set<String> whole = new LinkedHashSet<>();
    for (String entry : conf.getStringCollection(list)) {
      String match = null;
      for (String shipped : settings.getString(sideFiles, "").split(",")) {
        if (new Path(entry).toUri().getPath().equals(new URI(shipped).getPath())) {
          match = shipped.replaceFirst("#.*", "");
        }
      }
      if (match != null || !entry.contains(id + "/libjars/")) {
        whole.add(match != null ? match : uriOf(new Path(entry)));
      }
    }
    if (list.equals(MRJobConfig.CLASSPATH_FILES)) {
      for (String library : conf.getStringCollection("tmpjars")) {
        whole.add(library.replaceFirst("#.*", ""));
      }
    }
    replaceList(list, whole);
  }

  private String uriOf(Path path) throws IOException {
    return qualify(path).toUri().toString();
  }

  /** Hadoop's client names what it has staged with no scheme, whatever the default file system. */
  private Path qualify(Path path) throws IOException {
    boolean isStaged = path.toUri().getPath().startsWith(folder.toUri().getPath() + "/");
    return isStaged ? new Path("file", null, path.toUri().getPath())
        : path.getFileSystem(conf).makeQualified(path);
  }

  /** The file of settings also has each list under its old name. */
  private void replaceList(String name, Collection<String> entries) {
    settings.remove(name).remove(name.replace("mapreduce.job.cache", "mapred.cache"))
        .remove(name.replace("mapreduce.job.classpath", "mapred.job.classpath"));
    if (!entries.isEmpty()) {
      settings.set(name, String.join(",", entries));
    }
  }

  private void addStaticState(UserProgram program) throws IOException {
    refusals.addAll(statics.refusals);
    Bytes credentials = new Bytes();
    conf.getCredentials().write(credentials.data);
    Set<String> given = new TreeSet<>(statics.passed.names());
    given.addAll(statics.shared);
    message.add("static_fields", Channel.array(given))
        .add("shared_fields", Channel.array(statics.shared))
        .add("unrecorded", Json.object().add("statics", statics.passed)
            .add("watched", statics.watched)
            .add("properties", program.changedProperties())
            .add("credentials", credentials.toBase64()).toString());
  }

  /** Removes the staged files but for job.xml, which Hadoop's client reads to look a job up. */
  void removeFiles() {
    File[] staged = new File(folder.toUri().getPath()).listFiles();
    for (File file : staged == null ? new File[0] : staged) {
      if (!file.getName().equals("job.xml")) {
        FileUtil.fullyDelete(file);
      }
    }
  }
}
