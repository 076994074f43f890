package org.quern.statics;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Decides, as a job is submitted, which of the driver's static fields its tasks get. See "Static
 * fields" in docs/java.md for the rules.
 */
public final class StaticFields {
  private static WatchingLoader loader;
  private static Program program;
  private static String mainClass;
  /** What the tasks of earlier jobs wrote. */
  private static final Set<String> WRITTEN_BY_TASKS = new HashSet<>();

  /** The fields that tasks get, with their values. */
  public final JsonObject passed = Json.object();
  public final List<String> refusals = new ArrayList<>();

  private StaticFields() {}

  public static void watch(WatchingLoader watching, String main) {
    loader = watching;
    program = new Program(watching);
    mainClass = main;
  }

  /** Each of the program's classes calls this as its initializer ends. */
  public static void initialized(String className) throws IllegalAccessException {
    loader.initialized(className);
  }

  /** `settings` are the job's own, among which are the names of its classes. */
  public static synchronized StaticFields of(JsonObject settings) throws IllegalAccessException {
    Reach maps = new Reach(program, true);
    Reach reducers = new Reach(program, true);
    for (JsonObject.Member setting : settings) {
      boolean isForReducers = setting.getName().matches(".*reduce(r|\\.class).*");
      boolean isForMaps = setting.getName().matches(".*(mapper|\\.map\\.|combine|input).*");
      for (String word : setting.getValue().asString().split("[,;\\s]+")) {
        if (!isForReducers) {
          maps.instantiate(word.replace('.', '/'));
        }
        if (isForReducers || !isForMaps) {
          reducers.instantiate(word.replace('.', '/'));
        }
      }
    }
    StaticFields fields = new StaticFields();
    fields.decide(maps.finish(), reducers.finish());
    return fields;
  }

  private void decide(Reach maps, Reach reducers) throws IllegalAccessException {
    Set<String> read = new TreeSet<>(maps.read);
    read.addAll(reducers.read);
    if (read.isEmpty() && maps.writers.isEmpty() && reducers.writers.isEmpty()) {
      return;
    }
    Reach driver = driverCode();
    for (String name : read) {
      int dot = name.lastIndexOf('.');
      java.lang.reflect.Field field =
          loader.ifChanged(name.substring(0, dot), name.substring(dot + 1));
      if (field != null && (needs(maps, name, driver) || needs(reducers, name, driver))) {
        pass(name, field.get(null), onlyReads(maps, name) || onlyReads(reducers, name));
      }
    }
    for (Reach phase : Arrays.asList(maps, reducers)) {
      for (String name : phase.read) {
        if (WRITTEN_BY_TASKS.contains(name) && !phase.writers.containsKey(name)
            && passed.get(name) == null) {
          refuseShared(name, "is written by some tasks and read by later ones");
        }
      }
      WRITTEN_BY_TASKS.addAll(phase.writers.keySet());
    }
    for (String name : driver.read) {
      if (WRITTEN_BY_TASKS.contains(name) && passed.get(name) == null
          && !driver.writers.containsKey(name)) {
        refuseShared(name, "is written by tasks and read by main");
      }
    }
  }

  /** From `main`, and from the methods that are submitting the job. */
  private static Reach driverCode() {
    Reach driver = new Reach(program, false);
    driver.addMethods(mainClass.replace('.', '/'), method -> method.name.equals("main"));
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      driver.addMethods(frame.getClassName().replace('.', '/'),
          method -> method.name.equals(frame.getMethodName()));
    }
    return driver.finish();
  }

  private static boolean onlyReads(Reach tasks, String name) {
    return tasks.read.contains(name) && !tasks.assigned.contains(name);
  }

  /** Tasks that run the very code by which the driver filled the field fill their own. */
  private static boolean needs(Reach tasks, String name, Reach driver) {
    boolean fillTheirOwn = tasks.writers.containsKey(name) && !tasks.setFromArgument.contains(name)
        && driver.writers.containsKey(name) && tasks.methods.containsAll(driver.writers.get(name));
    return tasks.read.contains(name) && !fillTheirOwn;
  }

  private void pass(String name, Object value, boolean isReliedOn) {
    try {
      passed.add(name, Values.write(value, loader::isOwn, loader));
    } catch (IOException e) {
      if (isReliedOn) {
        refusals.add("main has changed the static field " + name + ", which tasks read, but "
            + e.getMessage() + ". Pass what they need in the job's Configuration or with -files,"
            + " and set the field in setup");
      }
    }
  }

  private void refuseShared(String name, String use) {
    refusals.add("the static field " + name + " " + use + ", but as on a cluster each task has its"
        + " own copy. Pass the value on in a counter or in the job's output");
  }
}
