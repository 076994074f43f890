package org.quern.host;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicInteger;

/** Loads the user's classes, apart from Hadoop's and Quern's, which are on the class path. */
public class UserLoader extends URLClassLoader {
  private static final String[] NEVER_THE_USERS = {
    "java.", "javax.", "org.w3c.", "org.xml.", "org.quern.", "org.apache.hadoop.", "org.slf4j.",
    "org.apache.log4j.", "org.apache.commons.logging."
  };

  static {
    registerAsParallelCapable();
  }

  private final boolean comesFirst;
  private final AtomicInteger classes = new AtomicInteger();
  private volatile boolean hasLoadedNativeCode;

  /** With `comesFirst`, the user's copy of a library wins over Hadoop's. */
  public UserLoader(Collection<File> path, boolean comesFirst) throws IOException {
    super(new URL[0], UserLoader.class.getClassLoader());
    this.comesFirst = comesFirst;
    for (File entry : path) {
      addURL(entry.toURI().toURL());
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!comesFirst || Arrays.stream(NEVER_THE_USERS).anyMatch(name::startsWith)
        || findResource(name.replace('.', '/') + ".class") == null) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    Class<?> found = super.findClass(name);
    classes.incrementAndGet();
    return found;
  }

  @Override
  protected String findLibrary(String name) {
    hasLoadedNativeCode = true;
    return null;
  }

  public int classesLoaded() {
    return classes.get();
  }

  /** A JVM gives a native library to one class loader only. */
  public boolean hasLoadedNativeCode() {
    return hasLoadedNativeCode;
  }
}
