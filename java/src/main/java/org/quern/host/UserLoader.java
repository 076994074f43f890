package org.quern.host;

import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.Manifest;
import org.apache.hadoop.io.IOUtils;
import org.quern.wire.Bytes;

/** Loads the user's classes, apart from Hadoop's and Quern's, which are on the class path. */
public class UserLoader extends URLClassLoader {
  private static final String[] NEVER_THE_USERS = {
    "java.", "javax.", "org.w3c.", "org.xml.", "org.quern.", "org.apache.hadoop.", "org.slf4j.",
    "org.apache.log4j.", "org.apache.commons.logging."
  };

  private static final String HADOOPS_PACKAGES = "org/apache/hadoop/";
  /**
   * These of Hadoop's classes look for the user's, such as a JDBC driver, through their own loader.
   * So each loader has its own copy of them.
   */
  private static final String[] RELOADED = {
    "org/apache/hadoop/mapred/join/", "org/apache/hadoop/mapreduce/lib/join/",
    "org/apache/hadoop/mapred/lib/db/", "org/apache/hadoop/mapreduce/lib/db/",
    "org/apache/hadoop/io/serializer/JavaSerialization"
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

  /** The name has slashes, as for `adapts` and `adapted`. */
  static boolean reloads(String name) {
    return Arrays.stream(RELOADED).anyMatch(name::startsWith);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    String path = name.replace('.', '/');
    URL reloaded = reloads(path) ? getParent().getResource(path + ".class") : null;
    boolean takesUsers = comesFirst && Arrays.stream(NEVER_THE_USERS).noneMatch(name::startsWith)
        && findResource(path + ".class") != null;
    if (reloaded == null && !takesUsers) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : reloaded != null ? define(path, reloaded) : findClass(name);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    String path = name.replace('.', '/');
    URL url = adapts(path) ? findResource(path + ".class") : null;
    Class<?> found = url != null ? define(path, url) : super.findClass(name);
    classes.incrementAndGet();
    return found;
  }

  protected boolean adapts(String name) {
    return needsPackageAccess(name);
  }

  protected byte[] adapted(String name, byte[] code) {
    return needsPackageAccess(name) ? PackageAccess.granted(code) : code;
  }

  /** A reloaded class shares its loader with the classes whose hidden members it uses. */
  private static boolean needsPackageAccess(String name) {
    return name.startsWith(HADOOPS_PACKAGES) && !reloads(name);
  }

  private Class<?> define(String path, URL url) throws ClassNotFoundException {
    String name = path.replace('/', '.');
    try {
      URLConnection connection = url.openConnection();
      URL source = connection instanceof JarURLConnection
          ? ((JarURLConnection) connection).getJarFileURL()
          : new URL(url, path.replaceAll("[^/]*/", "../").replaceFirst("[^/]*$", "./"));
      definePackageOf(name, connection, source);
      Bytes content = new Bytes();
      IOUtils.copyBytes(connection.getInputStream(), content, 8192, true);
      byte[] code = adapted(path, Arrays.copyOf(content.array, content.size));
      return defineClass(name, code, 0, code.length, new CodeSource(source, (CodeSigner[]) null));
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    } catch (IllegalArgumentException e) {
      return super.findClass(name); // Too new for ASM; the JVM loads it, or says why not.
    }
  }

  @SuppressWarnings("deprecation")
  private synchronized void definePackageOf(String name, URLConnection connection, URL source)
      throws IOException {
    String parent = name.replaceFirst("\\.?[^.]*$", "");
    if (!parent.isEmpty() && getPackage(parent) == null) {
      Manifest manifest = connection instanceof JarURLConnection
          ? ((JarURLConnection) connection).getManifest() : null;
      definePackage(parent, manifest != null ? manifest : new Manifest(), source);
    }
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
