package org.quern.record;

import java.io.IOException;

/** A cursor over records, whose fields describe the current one until the next move. */
public abstract class Records {
  public byte[] bytes;
  public int partition;
  public int keyStart;
  public int keyLength;
  public int valueStart;
  public int valueLength;
  /** Where the whole record starts, in the form that Batch gives it. It ends with its value. */
  public int start;

  private int openPartition = -1;
  private boolean isInNextPartition;
  private boolean isOver;

  /** Moves to the next record, whatever its partition. */
  public abstract boolean advance() throws IOException;

  /** Moves to just before the first record of the next partition. Call this before `next`. */
  public final boolean nextPartition() throws IOException {
    boolean hasUnread = true;
    while (hasUnread) {
      hasUnread = next();
    }
    openPartition = partition;
    return !isOver;
  }

  /** Moves to the next record of this partition. */
  public final boolean next() throws IOException {
    if (!isInNextPartition) {
      isOver = isOver || !advance();
    }
    isInNextPartition = !isOver && partition != openPartition;
    return !isOver && !isInNextPartition;
  }

  public final int length() {
    return valueStart + valueLength - start;
  }
}
