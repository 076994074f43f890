package org.quern.record;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.quern.wire.Bytes;

/** Turns a key or a value into the bytes that the engine holds, and back. Not thread-safe. */
public interface Field {
  /** Returns how many bytes Hadoop would have written. */
  int write(Object object, Bytes to) throws IOException;

  /** May fill `reused`, unless that is null. */
  Object read(Object reused, byte[] bytes, int start, int length) throws IOException;

  static Field of(Class<?> type, Configuration conf) throws IOException {
    Field stock = StockField.of(type, conf);
    return stock != null ? stock : new SerializedField(type, conf);
  }
}
