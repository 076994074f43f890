package org.quern.record;

import java.io.IOException;
import org.quern.wire.Bytes;

/** The records of one batch after another. */
public final class BatchRecords extends Records {
  /** Gives the next batch, and an empty one at the end. */
  public interface Source {
    void fill(Bytes into) throws IOException;
  }

  private final Layout layout;
  private final Source source;
  private final Bytes batch;
  private int at;

  public BatchRecords(Layout layout, Source source) {
    this.layout = layout;
    this.source = source;
    batch = new Bytes();
  }

  /** Only those of one batch, from a position on. */
  public BatchRecords(Layout layout, Bytes batch, int at) {
    this.layout = layout;
    source = null;
    this.batch = batch;
    this.at = at;
  }

  @Override
  public boolean advance() throws IOException {
    if (at == batch.size && !refill()) {
      return false;
    }
    bytes = batch.array;
    start = at;
    int storedKeyLength = takeVarint();
    int storedValueLength = takeVarint();
    partition = (int) Bytes.numberAt(bytes, at, layout.partitionSize);
    if (layout.isSortedInJvm) {
      keyLength = (int) Bytes.numberAt(bytes, at + storedKeyLength, Integer.BYTES);
      keyStart = at + storedKeyLength + Integer.BYTES;
    } else {
      keyLength = storedKeyLength - layout.partitionSize;
      keyStart = at + layout.partitionSize;
    }
    at += storedKeyLength + storedValueLength;
    valueStart = keyStart + keyLength;
    valueLength = at - valueStart;
    return true;
  }

  private boolean refill() throws IOException {
    if (source == null) {
      return false;
    }
    source.fill(batch);
    at = 0;
    return batch.size > 0;
  }

  private int takeVarint() {
    int number = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[at++];
      number |= (next & 0x7f) << shift;
      if (next >= 0) {
        return number;
      }
    }
  }
}
