package org.quern.task;

import java.io.IOException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.JobConf;
import org.quern.record.Field;
import org.quern.record.KeyOrder;
import org.quern.record.Records;
import org.quern.record.SerializedField;
import org.quern.wire.Bytes;

/** Tells whether a record belongs to the group of the one before it. */
final class Grouping {
  /** Null if exactly the keys with equal bytes belong together. */
  final RawComparator<Object> comparator;
  private KeyOrder order;
  /** These turn a key that the engine has sorted back into what a comparator reads. */
  private Field stored;
  private Field serialized;
  private Object scratch;
  private Slot last = new Slot();
  private Slot next = new Slot();

  private static final class Slot {
    final Bytes bytes = new Bytes();
    final KeyOrder.Key key = new KeyOrder.Key();
  }

  Grouping() {
    comparator = null;
  }

  @SuppressWarnings("unchecked")
  Grouping(RawComparator<?> comparator, MapOutputTypes types, JobConf conf)
      throws IOException, NoSuchMethodException {
    this.comparator = (RawComparator<Object>) comparator;
    order = new KeyOrder(comparator, types.keyClass, conf);
    if (!types.layout.isSortedInJvm) {
      stored = types.keys();
      serialized = new SerializedField(types.keyClass, conf);
    }
  }

  /** Takes the first record of all. */
  void start(Records record) throws IOException {
    load(last, record);
  }

  /** Takes each further record in turn. */
  boolean continuesWith(Records record) throws IOException {
    if (comparator == null) {
      boolean isSame = hasKey(record, last.bytes);
      if (!isSame) {
        load(last, record);
      }
      return isSame;
    }
    Slot earlier = last;
    last = next;
    next = earlier;
    load(last, record);
    return order.compare(earlier.key, last.key) == 0;
  }

  private static boolean hasKey(Records record, Bytes key) {
    if (record.keyLength != key.size) {
      return false;
    }
    // Sorted neighbours differ at their ends sooner than at their starts.
    for (int at = key.size - 1; at >= 0; at--) {
      if (record.bytes[record.keyStart + at] != key.array[at]) {
        return false;
      }
    }
    return true;
  }

  private void load(Slot slot, Records record) throws IOException {
    if (stored == null) {
      slot.bytes.set(record.bytes, record.keyStart, record.keyLength);
    } else {
      scratch = stored.read(scratch, record.bytes, record.keyStart, record.keyLength);
      slot.bytes.size = 0;
      serialized.write(scratch, slot.bytes);
    }
    if (order != null) {
      order.load(slot.key, slot.bytes.array, 0, slot.bytes.size);
    }
  }
}
