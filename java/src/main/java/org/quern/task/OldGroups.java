package org.quern.task;

import java.io.IOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.io.RawComparator;
import org.quern.record.Records;

/** Groups under the old API: the key stays a group's first, and each key is compared with that. */
final class OldGroups implements Iterator<Object> {
  private final Reduction reduction;
  private final Records records;
  private Object key;
  private Object nextKey;
  private Object value;
  private boolean hasRecord;
  private boolean isInGroup;

  OldGroups(Reduction reduction, Records records) throws IOException {
    this.reduction = reduction;
    this.records = records;
    hasRecord = records.next();
    if (hasRecord && reduction.grouping.comparator == null) {
      reduction.grouping.start(records);
    }
  }

  boolean nextGroup() throws IOException {
    while (isInGroup) {
      advance();
    }
    isInGroup = hasRecord;
    if (hasRecord) {
      key = readKey(key);
      reduction.groups.value++;
    }
    return hasRecord;
  }

  Object key() {
    return key;
  }

  @Override
  public boolean hasNext() {
    return isInGroup;
  }

  @Override
  public Object next() {
    if (!isInGroup) {
      throw new NoSuchElementException("the key has no more values");
    }
    try {
      value = reduction.values.read(value, records.bytes, records.valueStart, records.valueLength);
      reduction.recordsRead.value++;
      advance();
      return value;
    } catch (IOException | RuntimeException e) {
      throw reduction.attempt.fail("reading the map output", e);
    }
  }

  private void advance() throws IOException {
    hasRecord = records.next();
    RawComparator<Object> comparator = reduction.grouping.comparator;
    if (hasRecord && comparator != null) {
      nextKey = readKey(nextKey);
      isInGroup = comparator.compare(key, nextKey) == 0;
    } else {
      isInGroup = hasRecord && reduction.grouping.continuesWith(records);
    }
  }

  private Object readKey(Object reused) throws IOException {
    return reduction.keys.read(reused, records.bytes, records.keyStart, records.keyLength);
  }
}
