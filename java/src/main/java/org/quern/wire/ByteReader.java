package org.quern.wire;

import java.io.DataInputStream;
import java.io.InputStream;
import java.util.Base64;

/** Reads one range of an array after another, and takes no lock. */
public final class ByteReader extends InputStream {
  public final DataInputStream data = new DataInputStream(this);

  private byte[] bytes;
  private int at;
  private int end;

  public static ByteReader ofBase64(String text) {
    byte[] decoded = Base64.getDecoder().decode(text);
    return new ByteReader().reset(decoded, 0, decoded.length);
  }

  public ByteReader reset(byte[] array, int start, int length) {
    bytes = array;
    at = start;
    end = start + length;
    return this;
  }

  @Override
  public int read() {
    return at < end ? bytes[at++] & 0xff : -1;
  }

  @Override
  public int read(byte[] into, int start, int length) {
    int count = Math.min(length, end - at);
    System.arraycopy(bytes, at, into, start, count);
    at += count;
    return count == 0 && length > 0 ? -1 : count;
  }

  @Override
  public int available() {
    return end - at;
  }
}
