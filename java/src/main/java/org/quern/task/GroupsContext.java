package org.quern.task;

import java.io.IOException;
import java.util.NoSuchElementException;
import org.apache.hadoop.mapreduce.ReduceContext;
import org.apache.hadoop.mapreduce.task.TaskInputOutputContextImpl;
import org.quern.record.Records;

/**
 * Groups under the new API: one key and one value are filled for each record, so the key changes
 * inside a group, and each key is compared with the one before it. Hadoop's own context would cost
 * more for each record than all the rest of a word count's combiner.
 */
final class GroupsContext extends TaskInputOutputContextImpl<Object, Object, Object, Object>
    implements ReduceContext<Object, Object, Object, Object> {
  private final Reduction reduction;
  private final Records records;
  private final GroupValues values = new GroupValues();
  private final Iterable<Object> iterable = () -> values;
  private Object key;
  private Object value;
  /** Whether `records` stands on a record, which is the one after the current. */
  private boolean hasAhead;
  private boolean isAheadInGroup;
  /** Whether the current value is a group's first, and the iterator has yet to give it. */
  private boolean isFirstUnseen;

  GroupsContext(Reduction reduction, Records records, Output output) throws IOException {
    super(reduction.attempt.conf, reduction.attempt.id, output, reduction.attempt.committer,
        reduction.attempt.reporter);
    this.reduction = reduction;
    this.records = records;
    hasAhead = records.next();
    if (hasAhead) {
      reduction.grouping.start(records);
    }
  }

  @Override
  public boolean nextKey() {
    while (isAheadInGroup) {
      nextKeyValue();
    }
    values.forgetMarks();
    reduction.groups.value += hasAhead ? 1 : 0;
    return nextKeyValue();
  }

  @Override
  public boolean nextKeyValue() {
    if (!hasAhead) {
      key = null;
      value = null;
      return false;
    }
    try {
      isFirstUnseen = !isAheadInGroup;
      key = reduction.keys.read(key, records.bytes, records.keyStart, records.keyLength);
      value = reduction.values.read(value, records.bytes, records.valueStart, records.valueLength);
      reduction.recordsRead.value++;
      hasAhead = records.next();
      isAheadInGroup = hasAhead && reduction.grouping.continuesWith(records);
      return true;
    } catch (IOException | RuntimeException e) {
      throw reduction.attempt.fail("reading the map output", e);
    }
  }

  @Override
  public Object getCurrentKey() {
    return key;
  }

  @Override
  public Object getCurrentValue() {
    return value;
  }

  @Override
  public Iterable<Object> getValues() {
    return iterable;
  }

  /** After a reset, it gives the values again from the one that was current at the mark. */
  private final class GroupValues implements ReduceContext.ValueIterator<Object> {
    private static final long NONE = -1;

    /** Null until the first mark. */
    private ValueLog log;
    private long mark = NONE;
    /** The places in the log of the current value, and of the next one to give again. */
    private long current = NONE;
    private long replayed = NONE;

    @Override
    public boolean hasNext() {
      return isFirstUnseen || isAheadInGroup || replayed != NONE;
    }

    @Override
    public Object next() {
      if (replayed == NONE && !isFirstUnseen) {
        if (!isAheadInGroup) {
          throw new NoSuchElementException("the key has no more values");
        }
        nextKeyValue();
        current = mark == NONE ? NONE : keepValue();
      } else if (replayed != NONE) {
        replay();
      }
      isFirstUnseen = false;
      return value;
    }

    private long keepValue() {
      try {
        return log.append(value);
      } catch (IOException e) {
        throw reduction.attempt.fail("keeping marked values", e);
      }
    }

    private void replay() {
      try {
        current = replayed;
        value = log.read(current, value);
        replayed = log.endOfLastRead() < log.size() ? log.endOfLastRead() : NONE;
      } catch (IOException e) {
        throw reduction.attempt.fail("reading marked values", e);
      }
    }

    @Override
    public void mark() throws IOException {
      if (log == null) {
        log = new ValueLog(reduction.values);
      }
      if (replayed == NONE) {
        log.clear();
        current = keepValue();
      }
      mark = current;
    }

    @Override
    public void reset() throws IOException {
      if (mark == NONE) {
        throw new IOException("Reset called without a previous mark");
      }
      current = mark;
      replayed = mark;
    }

    @Override
    public void clearMark() {
      mark = NONE;
    }

    @Override
    public void resetBackupStore() {
      forgetMarks();
    }

    void forgetMarks() {
      mark = NONE;
      replayed = NONE;
    }
  }
}
