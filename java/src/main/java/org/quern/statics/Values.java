package org.quern.statics;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamException;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.util.ReflectionUtils;
import org.quern.wire.ByteReader;
import org.quern.wire.Bytes;

/** Copies the value of a static field to another JVM, and tells whether a value has changed. */
final class Values {
  private static final Class<?>[] OF_FIELD = {Field.class};

  private Values() {}

  /** Differs for values that differ. What cannot be copied counts by its identity alone. */
  static String fingerprint(Object value, Predicate<Class<?>> isOwn) {
    if (value == null || value instanceof String || value instanceof Enum
        || value.getClass().getSuperclass() == Number.class && isImmutable(value.getClass())) {
      return value == null ? "" : value.getClass().getName() + " " + value;
    }
    try {
      Bytes bytes = serialize(value, isOwn, true);
      return MD5Hash.digest(bytes.array, 0, bytes.size).toString();
    } catch (IOException | RuntimeException | StackOverflowError e) {
      return "@" + System.identityHashCode(value);
    }
  }

  private static boolean isImmutable(Class<?> type) {
    return type.getName().startsWith("java.lang.");
  }

  /** Throws, with the reason, if `read` would not give an equal value. */
  static String write(Object value, Predicate<Class<?>> isOwn, ClassLoader loader)
      throws IOException {
    try {
      String written = serialize(value, isOwn, false).toBase64();
      serialize(read(written, loader), isOwn, false);
      return written;
    } catch (ClassNotFoundException | RuntimeException | StackOverflowError e) {
      throw new IOException("its value cannot be copied (" + e + ")", e);
    }
  }

  /** The name is as in `com.example.Job.limit`. This initializes the field's class. */
  static Field fieldNamed(String name, ClassLoader loader)
      throws ReflectiveOperationException {
    int dot = name.lastIndexOf('.');
    Field field = Class.forName(name.substring(0, dot), true, loader)
        .getDeclaredField(name.substring(dot + 1));
    field.setAccessible(true);
    return field;
  }

  /**
   * Gives a field the value that `write` made in another JVM. With `inPlace`, the object in the
   * field takes that value, so that other references to it see the change too.
   */
  static void restore(String name, String written, ClassLoader loader, boolean inPlace)
      throws IOException, ReflectiveOperationException {
    Field field = fieldNamed(name, loader);
    Object value = read(written, loader);
    if (inPlace && copyInto(field.get(null), value)) {
      return;
    }
    if (Modifier.isFinal(field.getModifiers())) {
      callUnsafe("putObject", new Class<?>[] {Object.class, long.class, Object.class},
          callUnsafe("staticFieldBase", OF_FIELD, field),
          callUnsafe("staticFieldOffset", OF_FIELD, field), value);
    } else {
      field.set(null, value);
    }
  }

  /** Returns false for an object that must not or cannot be overwritten. */
  private static boolean copyInto(Object target, Object source)
      throws ReflectiveOperationException {
    Class<?> type = source == null ? null : source.getClass();
    if (target == null || target.getClass() != type || isImmutable(type)
        || type.getSuperclass().getName().matches("java\\.lang\\.(Enum|Record)")) {
      return false;
    }
    if (type.isArray()) {
      System.arraycopy(source, 0, target, 0, Array.getLength(source));
    }
    for (Field member : membersOf(type)) {
      Class<?> kind = member.getType().isPrimitive() ? member.getType() : Object.class;
      String name = kind.getSimpleName();
      name = Character.toUpperCase(name.charAt(0)) + name.substring(1);
      Object offset = callUnsafe("objectFieldOffset", OF_FIELD, member);
      callUnsafe("put" + name, new Class<?>[] {Object.class, long.class, kind}, target, offset,
          callUnsafe("get" + name, new Class<?>[] {Object.class, long.class}, source, offset));
    }
    return true;
  }

  private static List<Field> membersOf(Class<?> type) {
    List<Field> members = new ArrayList<>();
    for (Class<?> each = type; each != Object.class; each = each.getSuperclass()) {
      Collections.addAll(members, each.getDeclaredFields());
    }
    members.removeIf(member -> Modifier.isStatic(member.getModifiers()));
    return members;
  }

  /** Nothing else sets a final or closed field, or makes an object without a constructor. */
  private static Object callUnsafe(String name, Class<?>[] types, Object... arguments)
      throws ReflectiveOperationException {
    Class<?> unsafe = Class.forName("sun.misc.Unsafe");
    Field instance = unsafe.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    return unsafe.getMethod(name, types).invoke(instance.get(null), arguments);
  }

  private static Object read(String written, ClassLoader loader)
      throws IOException, ClassNotFoundException {
    return new ObjectInputStream(ByteReader.ofBase64(written)) {
      @Override
      protected Class<?> resolveClass(ObjectStreamClass type)
          throws IOException, ClassNotFoundException {
        try {
          return Class.forName(type.getName(), false, loader);
        } catch (ClassNotFoundException e) {
          return super.resolveClass(type); // It knows the primitive types.
        }
      }
    }.readObject();
  }

  private static Bytes serialize(Object value, Predicate<Class<?>> isOwn, boolean takesIdentities)
      throws IOException {
    Bytes bytes = new Bytes();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes) {
      {
        enableReplaceObject(true);
      }

      @Override
      protected Object replaceObject(Object object) throws IOException {
        if (object instanceof Members) {
          throw new IOException("its value refers to itself");
        }
        if (Members.suits(object.getClass(), isOwn)) {
          return new Members(object);
        }
        if (object instanceof Serializable) {
          return object;
        }
        if (object instanceof Writable) {
          return new Written((Writable) object);
        }
        if (takesIdentities) {
          return System.identityHashCode(object);
        }
        throw new IOException("a " + object.getClass().getName() + " cannot be copied");
      }
    }) {
      out.writeObject(value);
    }
    return bytes;
  }

  /** Stands for an object of the program's own that Java would not serialize whole. */
  private static final class Members implements Serializable {
    private final Class<?> type;
    private final List<Object> values = new ArrayList<>();

    Members(Object object) throws IOException {
      type = object.getClass();
      try {
        for (Field field : fieldsOf(type)) {
          values.add(field.get(object));
        }
      } catch (IllegalAccessException e) {
        throw new IOException(e);
      }
    }

    static boolean suits(Class<?> type, Predicate<Class<?>> isOwn) {
      for (Class<?> each = type; each != Object.class; each = each.getSuperclass()) {
        if (each.isArray() || each.isSynthetic() || !isOwn.test(each)) {
          return false;
        }
      }
      return !Serializable.class.isAssignableFrom(type)
          || fieldsOf(type).stream().anyMatch(field -> Modifier.isTransient(field.getModifiers()));
    }

    private static List<Field> fieldsOf(Class<?> type) {
      List<Field> fields = membersOf(type);
      fields.forEach(field -> field.setAccessible(true));
      fields.sort(Comparator.comparing(Object::toString));
      return fields;
    }

    private Object readResolve() throws ObjectStreamException {
      try {
        Object object = callUnsafe("allocateInstance", new Class<?>[] {Class.class}, type);
        Iterator<Object> next = values.iterator();
        for (Field field : fieldsOf(type)) {
          field.set(object, next.next());
        }
        return object;
      } catch (ReflectiveOperationException | RuntimeException e) {
        throw new InvalidObjectException("a " + type.getName() + " cannot be copied");
      }
    }
  }

  /** Stands for a Writable of Hadoop's or a library's. */
  private static final class Written implements Serializable {
    private final Class<?> type;
    private final String content;

    Written(Writable writable) throws IOException {
      Bytes bytes = new Bytes();
      writable.write(bytes.data);
      type = writable.getClass();
      content = bytes.toBase64();
    }

    private Object readResolve() throws ObjectStreamException {
      try {
        Writable writable = (Writable) ReflectionUtils.newInstance(type, null);
        writable.readFields(ByteReader.ofBase64(content).data);
        return writable;
      } catch (IOException e) {
        throw new InvalidObjectException("a " + type.getName() + " cannot be copied");
      }
    }
  }
}
