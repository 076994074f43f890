package org.quern.fs;

import com.eclipsesource.json.JsonObject;
import java.io.File;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/**
 * Paths on this machine's disk that Hadoop's file systems map to other paths. So a job sees its
 * output under its final name while the files lie in a hidden folder.
 */
public final class Redirects {
  private static volatile Map<String, String> targets = Collections.emptyMap();

  private Redirects() {}

  /** Replaces all redirects. Each member leads from one absolute path to another. */
  public static void set(JsonObject redirects) {
    Map<String, String> all = new HashMap<>();
    for (JsonObject.Member redirect : redirects) {
      all.put(redirect.getName(), redirect.getValue().asString());
    }
    targets = all;
  }

  static File apply(File file) {
    Map<String, String> all = targets;
    for (File above = file; above != null && !all.isEmpty(); above = above.getParentFile()) {
      String target = all.get(above.getPath());
      if (target != null) {
        return new File(target + file.getPath().substring(above.getPath().length()));
      }
    }
    return file;
  }
}
