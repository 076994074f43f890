package org.quern.driver;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.StringTokenizer;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.ShutdownHookManager;
import org.quern.fs.StandIn;
import org.quern.host.Defaults;
import org.quern.host.Failures;
import org.quern.host.JobJar;
import org.quern.statics.StaticFields;
import org.quern.statics.WatchingLoader;

/**
 * Runs a program's `main`, as `hadoop jar` or `hadoop CLASS` does, such that its jobs go to Quern's
 * engine. The arguments are `jar JAR [MAIN]` or `class MAIN`, and then the program's own.
 */
public final class Main {
  private static final int USAGE_ERROR = 2;
  /** Above that of the hook which closes Hadoop's file systems, so that a job can clean up. */
  private static final int SHUTDOWN_PRIORITY = 50;
  private static final String OPTIONS = "quern-options.xml";

  private Main() {}

  public static void main(String[] words) throws Throwable {
    Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> System.err.println(
        "quern: main threw " + Failures.describe(thrown, "HADOOP_CLIENT_OPTS")));
    Deque<String> arguments = new ArrayDeque<>(Arrays.asList(words));
    File jar = arguments.remove().equals("jar") ? new File(arguments.remove()) : null;
    Engine engine = new Engine();
    List<File> classPath = new ArrayList<>();
    String name = null;
    if (jar != null) {
      engine.warmUp();
      Attributes manifest = manifestOf(jar);
      name = manifest.getValue(Attributes.Name.MAIN_CLASS);
      classPath.addAll(manifestClassPath(jar, manifest));
    }
    if (name == null && arguments.isEmpty()) {
      refuse(jar + " names no main class; give one after the jar");
    }
    name = (name != null ? name : arguments.remove()).replace('/', '.');
    for (String entry : System.getProperty("quern.class.path").split(":")) {
      if (!entry.isEmpty()) {
        classPath.add(new File(entry));
      }
    }
    ClassLoader loader = makeLoader(jar, classPath, name, engine);
    Defaults.install();
    installOptions(engine);
    StandIn.showStagingFolder(engine.scratch);
    JobRunner runner = JobRunner.install(engine, new UserProgram(jar, classPath, loader));
    ShutdownHookManager.get().addShutdownHook(runner::shutDown, SHUTDOWN_PRIORITY);
    try {
      findMain(name, loader).invoke(null, (Object) arguments.toArray(new String[0]));
    } catch (InvocationTargetException e) {
      String first = arguments.isEmpty() ? "" : arguments.peek();
      if (first.matches("-(D.*|files|libjars|archives|conf)")
          && String.valueOf(e.getCause().getMessage()).contains("/" + first)) {
        System.err.println("quern: main took " + first + " for a path. It must pass its arguments"
            + " through ToolRunner or GenericOptionsParser for such options to work.");
      }
      throw e.getCause();
    }
  }

  private static ClassLoader makeLoader(File jar, List<File> classPath, String main, Engine engine)
      throws IOException {
    List<File> all = new ArrayList<>();
    if (jar != null) {
      all.addAll(JobJar.unpack(jar.getAbsoluteFile(), new File(engine.scratch, "jar")));
    }
    all.addAll(classPath);
    all.add(Files.createDirectory(optionsFolder(engine).toPath()).toFile());
    // A compiler that runs as `hadoop com.sun.tools.javac.Main` takes its class path from here.
    System.setProperty("java.class.path", Stream.concat(
        Stream.of(System.getProperty("java.class.path")), classPath.stream().map(File::getPath))
        .collect(Collectors.joining(":")));
    WatchingLoader loader =
        new WatchingLoader(all, System.getenv("HADOOP_USER_CLASSPATH_FIRST") != null, jar, main);
    Thread.currentThread().setContextClassLoader(loader);
    StaticFields.watch(loader, main);
    return loader;
  }

  /** Gives each Configuration the `quern.` settings of the command line, after the site's. */
  private static void installOptions(Engine engine) throws IOException {
    JsonObject options = Json.parse(System.getProperty("quern.options")).asObject();
    if (options.isEmpty()) {
      return;
    }
    Configuration conf = new Configuration(false);
    options.forEach(option -> conf.set(option.getName(), option.getValue().asString()));
    try (OutputStream out = new FileOutputStream(new File(optionsFolder(engine), OPTIONS))) {
      conf.writeXml(out);
    }
    Configuration.addDefaultResource(OPTIONS);
  }

  private static File optionsFolder(Engine engine) {
    return new File(engine.scratch, "options");
  }

  private static Attributes manifestOf(File jar) {
    try (JarFile entries = new JarFile(jar)) {
      Manifest manifest = entries.getManifest();
      return manifest != null ? manifest.getMainAttributes() : new Attributes();
    } catch (IOException e) {
      throw refuse(jar + " is not a whole jar (" + e.getMessage() + "); build or copy it again");
    }
  }

  /** The manifest's Class-Path as absolute paths, since tasks run a copy of the jar elsewhere. */
  private static List<File> manifestClassPath(File jar, Attributes manifest) {
    List<File> files = new ArrayList<>();
    String list = manifest.getValue(Attributes.Name.CLASS_PATH);
    for (StringTokenizer entries = new StringTokenizer(list == null ? "" : list);
        entries.hasMoreTokens(); ) {
      files.add(jar.getAbsoluteFile().toPath().resolveSibling(entries.nextToken()).toFile());
    }
    files.removeIf(file -> !file.isFile());
    return files;
  }

  private static Method findMain(String name, ClassLoader loader) {
    try {
      Method main = Class.forName(name, true, loader).getMethod("main", String[].class);
      main.setAccessible(main.getDeclaringClass().getClassLoader() == loader);
      return main;
    } catch (ClassNotFoundException e) {
      throw refuse("there is no class " + name + " in the jar or in HADOOP_CLASSPATH; give the"
          + " main class's name with its package");
    } catch (NoSuchMethodException e) {
      throw refuse("the class " + name + " has no public static void main(String[])");
    }
  }

  private static Error refuse(String problem) {
    System.err.println("quern: " + problem);
    System.exit(USAGE_ERROR);
    return new AssertionError();
  }
}
