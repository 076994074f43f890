package org.quern.wire;

import java.io.DataOutputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Base64;

/** Bytes that grow at the end. Unlike Hadoop's and Java's own buffers, it takes no lock. */
public final class Bytes extends OutputStream {
  private static final int LARGEST = Integer.MAX_VALUE - 16;

  public byte[] array = new byte[64];
  public int size;

  /** The same bytes, for Writables. */
  public final DataOutputStream data = new DataOutputStream(this) {
    @Override
    public void write(int value) {
      Bytes.this.write(value);
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
      Bytes.this.write(bytes, start, length);
    }
  };

  /** Adds bytes for the caller to fill in, and returns where they start. May replace the array. */
  public int extend(int count) {
    int start = size;
    if (count > array.length - start) {
      grow((long) start + count);
    }
    size = start + count;
    return start;
  }

  private void grow(long needed) {
    if (needed > LARGEST) {
      throw new OutOfMemoryError("a record of over 2 GiB");
    }
    array = Arrays.copyOf(array, (int) Math.min(needed + needed / 2, LARGEST));
  }

  @Override
  public void write(int value) {
    int at = extend(1);
    array[at] = (byte) value;
  }

  @Override
  public void write(byte[] bytes, int start, int length) {
    int at = extend(length);
    System.arraycopy(bytes, start, array, at, length);
  }

  public void set(byte[] bytes, int start, int length) {
    size = 0;
    write(bytes, start, length);
  }

  /** Writes the last so many bytes of a number, big-endian. */
  public void writeNumber(long number, int width) {
    int at = extend(width);
    putNumber(at, number, width);
  }

  public void putNumber(int at, long number, int width) {
    for (int index = 0; index < width; index++) {
      array[at + index] = (byte) (number >>> 8 * (width - 1 - index));
    }
  }

  public static long numberAt(byte[] bytes, int start, int width) {
    long number = 0;
    for (int index = 0; index < width; index++) {
      number = number << 8 | bytes[start + index] & 0xff;
    }
    return number;
  }

  public String toBase64() {
    return Base64.getEncoder().encodeToString(Arrays.copyOf(array, size));
  }
}
