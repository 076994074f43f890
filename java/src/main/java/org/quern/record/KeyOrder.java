package org.quern.record;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.DeserializerComparator;
import org.quern.wire.ByteReader;
import org.quern.wire.Bytes;

/**
 * A job's comparator, over serialized keys. Where it would deserialize both keys for every
 * comparison, each key is deserialized once instead.
 */
public final class KeyOrder {
  /** A key that is ready to be compared. It is filled again and again. */
  public static final class Key {
    private Object object;
    private byte[] bytes;
    private int start;
    private int length;
  }

  private final RawComparator<Object> comparator;
  /** Null if the comparator reads the bytes itself. */
  private final Field objects;

  @SuppressWarnings("unchecked")
  public KeyOrder(RawComparator<?> comparator, Class<?> keyClass, Configuration conf)
      throws IOException, NoSuchMethodException {
    this.comparator = (RawComparator<Object>) comparator;
    Class<?> owner = comparator.getClass().getMethod("compare",
        byte[].class, int.class, int.class, byte[].class, int.class, int.class).getDeclaringClass();
    if (owner == WritableComparator.class) {
      objects = new ComparatorsKeys((WritableComparator) comparator);
    } else {
      objects = owner == DeserializerComparator.class ? new SerializedField(keyClass, conf) : null;
    }
  }

  /** The bytes must stay as they are for as long as the key is used. */
  public void load(Key key, byte[] bytes, int start, int length) throws IOException {
    if (objects != null) {
      key.object = objects.read(key.object, bytes, start, length);
    } else {
      key.bytes = bytes;
      key.start = start;
      key.length = length;
    }
  }

  @SuppressWarnings("rawtypes")
  public int compare(Key one, Key other) {
    if (objects instanceof ComparatorsKeys) {
      return ((ComparatorsKeys) objects).comparator.compare(
          (WritableComparable) one.object, (WritableComparable) other.object);
    }
    return objects != null ? comparator.compare(one.object, other.object)
        : comparator.compare(one.bytes, one.start, one.length, other.bytes, other.start,
            other.length);
  }

  /** A WritableComparator chooses the class that it reads keys as. */
  private static final class ComparatorsKeys implements Field {
    private final WritableComparator comparator;
    private final ByteReader reader = new ByteReader();

    ComparatorsKeys(WritableComparator comparator) {
      this.comparator = comparator;
    }

    @Override
    public int write(Object object, Bytes to) throws IOException {
      int start = to.size;
      ((Writable) object).write(to.data);
      return to.size - start;
    }

    @Override
    public Object read(Object reused, byte[] bytes, int start, int length) throws IOException {
      Writable key = reused != null ? (Writable) reused : comparator.newKey();
      key.readFields(reader.reset(bytes, start, length).data);
      return key;
    }
  }
}
