package org.quern.statics;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.quern.host.UserLoader;

/**
 * The driver's class loader. It notes what the static fields of the program's own classes hold
 * when each class has been initialized, so that it can tell which of them `main` has changed.
 */
public final class WatchingLoader extends UserLoader {
  /** The packages of libraries start with a domain or a language's name. */
  private static final String LIBRARY_PACKAGES = "(org|com|net|io|it|edu|de|ch|javax|jakarta|scala"
      + "|kotlin|groovy|clojure|shaded|junit|gnu|okio|okhttp3|software)/.*";
  /** A jar with more classes than this is taken to have libraries packed into it. */
  private static final int MOST_OWN_CLASSES = 500;
  /** With hooks, a longer method could pass the 64 KiB that the JVM allows. */
  private static final int MOST_HOOKED_STEPS = 7000;

  static {
    registerAsParallelCapable();
  }

  final Program program = new Program(this);
  private final String ownPackages;
  private final Set<String> ownClasses = new HashSet<>();
  private final Set<String> uninitialized = ConcurrentHashMap.newKeySet();
  private final Map<Field, String> firstFingerprints = new ConcurrentHashMap<>();
  private final Set<Object> firstGenerators = ConcurrentHashMap.newKeySet();

  /** `jar` may be null. */
  public WatchingLoader(List<File> path, boolean comesFirst, File jar, String mainClass)
      throws IOException {
    super(path, comesFirst);
    ownPackages = mainClass.replace('.', '/').replaceFirst("^([^/]*/[^/]*/).*", "$1");
    if (jar != null) {
      try (JarFile entries = new JarFile(jar)) {
        for (JarEntry entry : Collections.list(entries.entries())) {
          if (entry.getName().endsWith(".class")) {
            ownClasses.add(entry.getName().replaceFirst("\\.class$", ""));
          }
        }
      }
    }
    if (ownClasses.size() > MOST_OWN_CLASSES) {
      ownClasses.clear();
    }
  }

  /** Null unless it is one of the program's own. The name has slashes. */
  URL findOwn(String name) {
    boolean isOwn = ownClasses.contains(name) || name.startsWith(ownPackages)
        || !name.matches(LIBRARY_PACKAGES);
    return isOwn && !name.startsWith("java/") ? findResource(name + ".class") : null;
  }

  boolean isOwn(Class<?> type) {
    return type.getClassLoader() == this && findOwn(type.getName().replace('.', '/')) != null;
  }

  @Override
  protected boolean adapts(String name) {
    return super.adapts(name) || findOwn(name) != null;
  }

  @Override
  protected byte[] adapted(String name, byte[] code) {
    byte[] usual = super.adapted(name, code);
    return findOwn(name) != null ? withHooks(usual) : usual;
  }

  /** The class's initializer ends by calling `initialized`; other methods call StaleFields. */
  private byte[] withHooks(byte[] code) {
    ClassNode node = new ClassNode();
    new ClassReader(code).accept(node, 0);
    for (MethodNode method : node.methods) {
      method.maxStack++;
      if (method.name.equals("<clinit>")) {
        addHookAtEnd(method.instructions, node.name.replace('/', '.'));
      } else if (method.instructions.size() <= MOST_HOOKED_STEPS) {
        StaleFields.addHooks(method, program);
      }
    }
    ClassWriter writer = new ClassWriter(0);
    node.accept(writer);
    return writer.toByteArray();
  }

  private void addHookAtEnd(InsnList initializer, String className) {
    uninitialized.add(className);
    for (AbstractInsnNode step : initializer.toArray()) {
      if (step.getOpcode() == Opcodes.RETURN) {
        initializer.insertBefore(step, new LdcInsnNode(className));
        initializer.insertBefore(step, new MethodInsnNode(Opcodes.INVOKESTATIC,
            Type.getInternalName(StaticFields.class), "initialized", "(Ljava/lang/String;)V"));
      }
    }
  }

  void initialized(String name) throws IllegalAccessException {
    uninitialized.remove(name);
    for (Field field : staticFieldsOf(findLoadedClass(name))) {
      Object value = field.get(null);
      firstFingerprints.put(field, Values.fingerprint(value, this::isOwn));
      if (value instanceof Random) {
        firstGenerators.add(value);
      }
    }
  }

  /** The field, if it holds something else than when its class was initialized; otherwise null. */
  Field ifChanged(String className, String name) throws IllegalAccessException {
    Class<?> type = findLoadedClass(className);
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      if (uninitialized.contains(each.getName())) {
        return null;
      }
    }
    for (Field field : staticFieldsOf(type)) {
      if (field.getName().equals(name)) {
        Object value = field.get(null);
        // Tasks must not all draw the same numbers because the driver has drawn one.
        if (value instanceof Random && firstGenerators.contains(value)) {
          return null;
        }
        String first = firstFingerprints.get(field);
        boolean isSame = first != null ? first.equals(Values.fingerprint(value, this::isOwn))
            : Objects.equals(value, zeroOf(field.getType()));
        return isSame ? null : field;
      }
    }
    return null;
  }

  private static Object zeroOf(Class<?> type) {
    return Array.get(Array.newInstance(type, 1), 0);
  }

  /** The static fields of a class whose values can change, other than loggers. */
  private static List<Field> staticFieldsOf(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    try {
      for (Field field : type == null ? new Field[0] : type.getDeclaredFields()) {
        boolean isConstant = Modifier.isFinal(field.getModifiers())
            && (field.getType().isPrimitive() || field.getType() == String.class);
        if (Modifier.isStatic(field.getModifiers()) && !isConstant && !field.isSynthetic()
            && !field.getType().getName().matches(".*\\.Log(ger)?")) {
          field.setAccessible(true);
          fields.add(field);
        }
      }
    } catch (NoClassDefFoundError e) {
      fields.clear(); // A field's type is in a jar that only tasks have, so this is tasks' code.
    }
    return fields;
  }
}
