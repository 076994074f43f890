package org.quern.task;

import com.eclipsesource.json.JsonObject;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.quern.host.JobJar;
import org.quern.host.UserLoader;
import org.quern.wire.Channel;

/** Makes an attempt's side files and libraries available as a cluster does. */
final class SideData {
  private SideData() {}

  /** The job's own entries, then the shipped ones, each folder with the jars that it holds. */
  static Set<File> classPath(TaskJob job, JsonObject order) {
    Set<File> path = new LinkedHashSet<>(job.classPath);
    path.add(new File("").getAbsoluteFile());
    for (String library : Channel.texts(order.get("libraries"))) {
      path.add(new File(library));
      path.addAll(JobJar.jarsIn(new File(library)));
      path.addAll(JobJar.jarsIn(new File(library, "lib")));
    }
    return path;
  }

  /**
   * On Hadoop's local runner tasks run in the launch folder, and so can open a side file by the
   * relative path that the driver gave. This makes that path lead to the task's copy.
   */
  static void linkRelativePaths(Configuration conf) throws IOException, URISyntaxException {
    for (String entry : conf.getStringCollection(MRJobConfig.CACHE_FILES)) {
      URI uri = new URI(entry);
      if (uri.getScheme() != null || uri.getPath().startsWith("/")) {
        continue;
      }
      java.nio.file.Path path = Paths.get(uri.getPath()).normalize();
      if (!path.startsWith("..") && !Files.exists(path) && !Files.isSymbolicLink(path.getName(0))) {
        String link = uri.getFragment() != null ? uri.getFragment() : path.getFileName().toString();
        Files.createDirectories(path.toAbsolutePath().getParent());
        Files.createSymbolicLink(path, Paths.get(link).toAbsolutePath());
      }
    }
  }

  /** Hadoop's file system qualifies a side file's bare name as if it lay in the launch folder. */
  static JsonObject redirects(TaskJob job, JsonObject order) {
    JsonObject redirects = new JsonObject(TaskJob.members(job.plan.get("redirects")));
    for (String link : Channel.texts(order.get("links"))) {
      File inLaunchFolder = new File(job.plan.get("launch_folder").asString(), link);
      if (!inLaunchFolder.exists()) {
        redirects.set(inLaunchFolder.getPath(), new File(link).getAbsolutePath());
      }
    }
    return redirects;
  }

  /** Java and Hadoop look for drivers, codecs and file systems only once in a JVM's life. */
  static void addPlugIns(UserLoader loader, Configuration conf) {
    plugIns(java.sql.Driver.class, loader); // A driver registers itself as it is loaded.
    for (CompressionCodec codec : plugIns(CompressionCodec.class, loader)) {
      String known = conf.get("io.compression.codecs");
      conf.set("io.compression.codecs",
          (known == null ? "" : known + ",") + codec.getClass().getName());
    }
    for (FileSystem files : plugIns(FileSystem.class, loader)) {
      conf.setIfUnset("fs." + files.getScheme() + ".impl", files.getClass().getName());
    }
  }

  private static <T> List<T> plugIns(Class<T> service, UserLoader loader) {
    List<T> found = new ArrayList<>();
    if (loader.findResource("META-INF/services/" + service.getName()) == null) {
      return found;
    }
    for (Iterator<T> all = ServiceLoader.load(service, loader).iterator(); ; ) {
      try {
        if (!all.hasNext()) {
          return found;
        }
        T plugIn = all.next();
        if (plugIn.getClass().getClassLoader() == loader) {
          found.add(plugIn);
        }
      } catch (java.util.ServiceConfigurationError | LinkageError e) {
        System.err.println("A plug-in cannot be loaded: " + e);
      }
    }
  }
}
