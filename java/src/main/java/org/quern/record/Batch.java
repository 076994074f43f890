package org.quern.record;

import java.io.IOException;
import org.quern.wire.Bytes;
import org.quern.wire.Channel;

/**
 * Gathers records in the engine's form: the lengths of the key and the value as varints, then both.
 * A record that is begun and not ended, as when a Writable throws, leaves no trace.
 */
public final class Batch {
  /** Large enough to spread the cost of a frame, and small enough to stay in the CPU cache. */
  private static final int ENOUGH = 128 << 10;
  private static final int SHORT_LENGTHS = 2;

  /** Takes a frame of records, which starts with room for its header. */
  public interface Destination {
    void take(Bytes frame) throws IOException;
  }

  public final Bytes bytes = new Bytes();
  private final Destination destination;
  private int ended = Channel.HEADER_SIZE;
  private int keyEnd;

  public Batch(Destination destination) {
    this.destination = destination;
  }

  public void beginKey() {
    bytes.size = ended;
    bytes.extend(SHORT_LENGTHS);
  }

  public void beginValue() {
    keyEnd = bytes.size;
  }

  public void end() throws IOException {
    int keyLength = keyEnd - ended - SHORT_LENGTHS;
    int valueLength = bytes.size - keyEnd;
    if ((keyLength | valueLength) >= 0x80) {
      int more = varintSize(keyLength) + varintSize(valueLength) - SHORT_LENGTHS;
      bytes.extend(more);
      int start = ended + SHORT_LENGTHS;
      System.arraycopy(bytes.array, start, bytes.array, start + more, keyLength + valueLength);
    }
    putVarint(valueLength, putVarint(keyLength, ended));
    endRecord();
  }

  /** Adds a record that has this form already. */
  public void copy(byte[] from, int start, int length) throws IOException {
    bytes.size = ended;
    bytes.write(from, start, length);
    endRecord();
  }

  private void endRecord() throws IOException {
    ended = bytes.size;
    if (ended >= ENOUGH) {
      flush();
    }
  }

  public void flush() throws IOException {
    if (ended > Channel.HEADER_SIZE) {
      bytes.size = ended;
      ended = Channel.HEADER_SIZE;
      destination.take(bytes);
    }
  }

  private static int varintSize(int number) {
    return (38 - Integer.numberOfLeadingZeros(number | 1)) / 7;
  }

  private int putVarint(int number, int start) {
    int at = start;
    int rest = number;
    for (; rest >= 0x80; rest >>>= 7) {
      bytes.array[at++] = (byte) (rest | 0x80);
    }
    bytes.array[at] = (byte) rest;
    return at + 1;
  }
}
