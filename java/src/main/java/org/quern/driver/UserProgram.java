package org.quern.driver;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.util.GenericOptionsParser;

/** Where the running program's classes come from, and what it has changed in this JVM. */
final class UserProgram {
  /** Null for a program that was started by its class. */
  final File jar;
  private final List<File> classPath;
  private final ClassLoader loader;
  private final Properties firstProperties = (Properties) System.getProperties().clone();

  UserProgram(File jar, List<File> classPath, ClassLoader loader) {
    this.jar = jar == null ? null : jar.getAbsoluteFile();
    this.classPath = classPath;
    this.loader = loader;
  }

  /** The program's class path and that of any loaders that it has added, without -libjars. */
  List<String> classPathForTasks(Configuration conf) throws IOException, URISyntaxException {
    Set<File> path = new LinkedHashSet<>(classPath);
    ClassLoader added = Thread.currentThread().getContextClassLoader();
    URL[] libraries = GenericOptionsParser.getLibJars(conf);
    for (; added instanceof URLClassLoader && added != loader; added = added.getParent()) {
      for (URL url : ((URLClassLoader) added).getURLs()) {
        boolean isShipped = libraries != null && Arrays.asList(libraries).contains(url);
        if (url.getProtocol().equals("file") && !isShipped) {
          path.add(new File(url.toURI()));
        }
      }
    }
    return path.stream().map(File::getAbsolutePath).collect(Collectors.toList());
  }

  /** Whether the file has the content of the program's jar, or of one on its class path. */
  boolean has(File copy) throws IOException {
    List<File> known = new ArrayList<>(classPath);
    known.add(jar);
    for (File file : known) {
      if (file != null && file.length() == copy.length() && digest(file).equals(digest(copy))) {
        return true;
      }
    }
    return false;
  }

  private static MD5Hash digest(File file) throws IOException {
    try (InputStream content = new FileInputStream(file)) {
      return MD5Hash.digest(content);
    }
  }

  /** The system properties that the program has set, which on Hadoop's local runner tasks see. */
  JsonObject changedProperties() {
    JsonObject changed = Json.object();
    for (String name : System.getProperties().stringPropertyNames()) {
      if (!System.getProperty(name).equals(firstProperties.getProperty(name))) {
        changed.add(name, System.getProperty(name));
      }
    }
    return changed;
  }
}
