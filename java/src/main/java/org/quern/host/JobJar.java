package org.quern.host;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** A job's jar, which may hold `classes/` and jars in `lib/`. */
public final class JobJar {
  private JobJar() {}

  /**
   * Returns the class path that the jar stands for. Everything but its own classes is unpacked
   * into a new folder, since programs written for Hadoop may open a resource as a file.
   */
  public static List<File> unpack(File jar, File folder) throws IOException {
    Files.createDirectories(folder.toPath());
    try (JarFile entries = new JarFile(jar)) {
      for (JarEntry entry : Collections.list(entries.entries())) {
        String name = entry.getName();
        if (entry.isDirectory() || name.startsWith("META-INF/")
            || name.endsWith(".class") && !name.startsWith("classes/")) {
          continue;
        }
        if (("/" + name).contains("/../")) {
          throw new IOException(jar + " holds " + name + ", which would lie outside it");
        }
        File file = new File(folder, name);
        Files.createDirectories(file.getParentFile().toPath());
        try (InputStream content = entries.getInputStream(entry)) {
          Files.copy(content, file.toPath(), StandardCopyOption.REPLACE_EXISTING);
        }
      }
    }
    List<File> path = new ArrayList<>(Arrays.asList(folder, jar, new File(folder, "classes")));
    path.addAll(jarsIn(new File(folder, "lib")));
    return path;
  }

  /** In the order of their names; none if it is no folder. */
  public static List<File> jarsIn(File folder) {
    File[] jars = folder.listFiles((parent, name) -> name.matches("(?i).*\\.jar"));
    return jars == null ? Collections.emptyList()
        : new ArrayList<>(new TreeSet<>(Arrays.asList(jars)));
  }
}
