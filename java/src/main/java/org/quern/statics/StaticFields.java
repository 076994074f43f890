package org.quern.statics;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.tree.MethodNode;

/**
 * Decides, as a job is submitted, which of the driver's static fields its tasks get, and what
 * becomes of their changes. See "Static fields" in docs/java.md for the rules.
 */
public final class StaticFields {
  private static final String SHARE_SETTING = "quern.java.share-statics";
  /** The descriptors of types that stand for a resource, which each task opens for itself. */
  private static final String RESOURCES =
      "L(org/apache/hadoop/(?!io/\\w+;)|java/(n?io|net|sql)/).*";
  private static final String PLAIN_VALUES = ".|Ljava/lang/(?!StringBu)\\w+;";

  private static WatchingLoader loader;
  private static String mainClass;
  /** What the tasks of earlier jobs wrote, and kept to themselves. */
  private static final Set<String> WRITTEN_BY_TASKS = new HashSet<>();
  private static final Map<String, Reach> TASK_CLASSES = new HashMap<>();

  /** The fields that tasks get, with their values. */
  public final JsonObject passed = Json.object();
  /** The fields whose changes tasks report, each with whether it is shared. */
  public final JsonObject watched = Json.object();
  /** The fields that go from task to task and back to main. Tasks must then run one at a time. */
  public final Set<String> shared = new TreeSet<>();
  public final List<String> refusals = new ArrayList<>();

  private final Reach maps = new Reach(loader.program, true);
  private final Reach reducers = new Reach(loader.program, true);
  private final List<Reach> phases = Arrays.asList(maps, reducers);
  private final boolean sharesAll;
  private final boolean checksStop;
  private Reach driver;
  private List<Reach> otherJobs;

  public static void watch(WatchingLoader watching, String main) {
    loader = watching;
    mainClass = main;
  }

  /** Each of the program's classes calls this as its initializer ends. */
  public static void initialized(String className) throws IllegalAccessException {
    loader.initialized(className);
  }

  /** `settings` are the job's own, among which are the names of its classes. */
  public static synchronized StaticFields of(JsonObject settings) throws IllegalAccessException {
    return new StaticFields(settings);
  }

  private StaticFields(JsonObject settings) throws IllegalAccessException {
    sharesAll = settings.getString(SHARE_SETTING, "").trim().equalsIgnoreCase("true");
    checksStop = !settings.getString("quern.checks", "").trim().equals("warn");
    findTasksCode(settings);
    Set<String> used = new TreeSet<>();
    for (Reach phase : phases) {
      used.addAll(phase.read);
      used.addAll(phase.writers.keySet());
    }
    if (used.isEmpty()) {
      return;
    }
    driver = driverCode(false);
    for (String name : used) {
      if (writes(maps, name) || writes(reducers, name)) {
        decideOnChanges(name);
      } else if (driver.inspected.contains(name)
          && (lendsForResult(maps, name) || lendsForResult(reducers, name))) {
        watchLent(name);
      }
      passIfChanged(name);
    }
    phases.forEach(this::checkReadsOfEarlierTasks);
  }

  /** Takes what the job's tasks changed, in the form of TaskFields.changes. */
  public void adopt(JsonObject changes) throws IOException, ReflectiveOperationException {
    for (JsonObject.Member change : changes) {
      String name = change.getName();
      if (change.getValue().asString().isEmpty()) {
        StaleFields.update(name, checksStop);
      } else {
        boolean isAssigned = maps.assigned.contains(name) || reducers.assigned.contains(name);
        Values.restore(name, change.getValue().asString(), loader, !isAssigned);
      }
    }
  }

  private void findTasksCode(JsonObject settings) {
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
    phases.forEach(Reach::finish);
  }

  /** From `main`, and from the methods that are submitting the job. */
  private static Reach driverCode(boolean runsNamedClasses) {
    Reach code = new Reach(loader.program, runsNamedClasses);
    code.addMethods(mainClass.replace('.', '/'), method -> method.name.equals("main"));
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      code.addMethods(frame.getClassName().replace('.', '/'),
          method -> method.name.equals(frame.getMethodName()));
    }
    return code.finish();
  }

  /** The code of each mapper and reducer that the program names, but this job does not use. */
  private List<Reach> otherJobs() {
    if (otherJobs == null) {
      otherJobs = new ArrayList<>();
      for (String name : driverCode(true).instantiated) {
        if (loader.program.isTask(name)
            && phases.stream().noneMatch(phase -> phase.instantiated.contains(name))) {
          otherJobs.add(TASK_CLASSES.computeIfAbsent(
              name, any -> new Reach(loader.program, true).instantiate(name).finish()));
        }
      }
    }
    return otherJobs;
  }

  private static boolean writes(Reach tasks, String name) {
    return tasks.writers.containsKey(name) || tasks.perhapsChanged.contains(name);
  }

  /**
   * Tasks that write a result and make no use of it can only mean it for another reader, so the
   * field is shared. If they do use it, the job may count on each task having its own.
   */
  private void decideOnChanges(String name) {
    boolean isData = !loader.program.typeOf(name).matches(RESOURCES);
    boolean mainWrites = driver.writers.containsKey(name);
    boolean isResult = !mainWrites || phases.stream().anyMatch(phase -> leavesResult(phase, name));
    boolean writersUseIt =
        phases.stream().anyMatch(phase -> writes(phase, name) && phase.inspected.contains(name));
    if (isData && (sharesAll || isResult && !writersUseIt) && hasOtherReader(name)) {
      shared.add(name);
      watched.add(name, true);
    } else if (driver.inspected.contains(name)
        && (!mainWrites || isData && (isResult || isPlainValue(name)))) {
      watched.add(name, false);
    }
  }

  private boolean hasOtherReader(String name) {
    if (driver.inspected.contains(name)
        || sharesAll && maps.read.contains(name) && reducers.read.contains(name)) {
      return true;
    }
    List<Reach> tasks = new ArrayList<>(phases);
    tasks.addAll(otherJobs());
    return tasks.stream().anyMatch(each -> each.inspected.contains(name) && !writes(each, name));
  }

  /** False if the tasks only prepare their own copy, in `setup` or by main's own code. */
  private boolean leavesResult(Reach tasks, String name) {
    if (!writes(tasks, name)) {
      return false;
    }
    Reach work = tasks.afterSetUp();
    return work.perhapsChanged.contains(name) || work.setFromArgument.contains(name)
        || work.writers.containsKey(name) && !driver.methods.containsAll(work.writers.get(name));
  }

  /** As `leavesResult`, for a container that tasks give to a method which may fill it. */
  private boolean lendsForResult(Reach tasks, String name) {
    Set<MethodNode> lenders = tasks.afterSetUp().lenders.get(name);
    return lenders != null && !driver.methods.containsAll(lenders);
  }

  /** Only the tasks can tell whether they change it, so it is shared only on request. */
  private void watchLent(String name) {
    watched.add(name, sharesAll);
    if (sharesAll) {
      shared.add(name);
    }
  }

  private static boolean isPlainValue(String name) {
    return loader.program.typeOf(name).matches(PLAIN_VALUES);
  }

  /** Tasks that run the very code by which the driver filled the field fill their own. */
  private boolean fillTheirOwn(Reach tasks, String name) {
    return tasks.writers.containsKey(name) && !tasks.setFromArgument.contains(name)
        && driver.writers.containsKey(name) && tasks.methods.containsAll(driver.writers.get(name));
  }

  private void passIfChanged(String name) throws IllegalAccessException {
    int dot = name.lastIndexOf('.');
    Field field = loader.ifChanged(name.substring(0, dot), name.substring(dot + 1));
    if (field == null || !shared.contains(name) && phases.stream().noneMatch(
        phase -> phase.read.contains(name) && !fillTheirOwn(phase, name))) {
      return;
    }
    try {
      passed.add(name, Values.write(field.get(null), loader::isOwn, loader));
    } catch (IOException e) {
      if (phases.stream().anyMatch(
          phase -> phase.read.contains(name) && !phase.assigned.contains(name))) {
        refusals.add("main has changed the static field " + name + ", which tasks read, but "
            + e.getMessage() + ". Pass what they need in the job's Configuration or with -files,"
            + " and set the field in setup");
      }
    }
  }

  private void checkReadsOfEarlierTasks(Reach phase) {
    for (String name : phase.read) {
      if (WRITTEN_BY_TASKS.contains(name) && !phase.writers.containsKey(name)
          && !shared.contains(name) && (passed.get(name) == null || phase == reducers
              && isPlainValue(name) && writes(maps.afterSetUp(), name))) {
        refusals.add(describeUnshared(name, "is written by some tasks and read by later ones"));
      }
    }
    WRITTEN_BY_TASKS.addAll(phase.writers.keySet());
    WRITTEN_BY_TASKS.removeAll(shared);
  }

  static String describeUnshared(String name, String use) {
    return "the static field " + name + " " + use + ", but as on a cluster each task has its own"
        + " copy. Pass the value on in a counter or in the job's output"
        + (loader.program.typeOf(name).matches(RESOURCES) ? ""
            : ", or share it as on Hadoop's local runner with -D " + SHARE_SETTING + "=true");
  }
}
