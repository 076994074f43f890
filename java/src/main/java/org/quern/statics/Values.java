package org.quern.statics;

import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamException;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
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
public final class Values {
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

  /** Gives the fields of an attempt's classes the values that `write` made in the driver. */
  public static void restore(JsonObject fields, ClassLoader loader)
      throws IOException, ReflectiveOperationException {
    for (JsonObject.Member passed : fields) {
      int dot = passed.getName().lastIndexOf('.');
      java.lang.reflect.Field field = Class
          .forName(passed.getName().substring(0, dot), true, loader)
          .getDeclaredField(passed.getName().substring(dot + 1));
      Object value = read(passed.getValue().asString(), loader);
      if (Modifier.isFinal(field.getModifiers())) {
        Class<?>[] ofField = {java.lang.reflect.Field.class};
        callUnsafe("putObject", new Class<?>[] {Object.class, long.class, Object.class},
            callUnsafe("staticFieldBase", ofField, field),
            callUnsafe("staticFieldOffset", ofField, field), value);
      } else {
        field.setAccessible(true);
        field.set(null, value);
      }
    }
  }

  /** Nothing else sets a final field, or makes an object without running a constructor. */
  private static Object callUnsafe(String name, Class<?>[] types, Object... arguments)
      throws ReflectiveOperationException {
    Class<?> unsafe = Class.forName("sun.misc.Unsafe");
    java.lang.reflect.Field instance = unsafe.getDeclaredField("theUnsafe");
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
        for (java.lang.reflect.Field field : fieldsOf(type)) {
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

    private static List<java.lang.reflect.Field> fieldsOf(Class<?> type) {
      List<java.lang.reflect.Field> fields = new ArrayList<>();
      for (Class<?> each = type; each != Object.class; each = each.getSuperclass()) {
        for (java.lang.reflect.Field field : each.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers())) {
            field.setAccessible(true);
            fields.add(field);
          }
        }
      }
      fields.sort(Comparator.comparing(Object::toString));
      return fields;
    }

    private Object readResolve() throws ObjectStreamException {
      try {
        Object object = callUnsafe("allocateInstance", new Class<?>[] {Class.class}, type);
        Iterator<Object> next = values.iterator();
        for (java.lang.reflect.Field field : fieldsOf(type)) {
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
