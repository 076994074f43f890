package org.quern.task;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import org.quern.record.Field;
import org.quern.wire.Bytes;

/** The values that a reducer has marked: the latest in memory, and the rest in a file. */
final class ValueLog {
  private static final int MOST_IN_MEMORY = 8 << 20;

  private final Field field;
  private final Bytes latest = new Bytes();
  private final Bytes fetched = new Bytes();
  private RandomAccessFile file;
  private long fileSize;
  private long endOfLastRead;

  ValueLog(Field field) {
    this.field = field;
  }

  long size() {
    return fileSize + latest.size;
  }

  long endOfLastRead() {
    return endOfLastRead;
  }

  void clear() {
    fileSize = 0;
    latest.size = 0;
  }

  /** Returns the value's place. */
  long append(Object value) throws IOException {
    if (latest.size >= MOST_IN_MEMORY) {
      spill();
    }
    int start = latest.extend(Integer.BYTES);
    field.write(value, latest);
    latest.putNumber(start, latest.size - start - Integer.BYTES, Integer.BYTES);
    return fileSize + start;
  }

  Object read(long place, Object reused) throws IOException {
    int length = (int) Bytes.numberAt(fetch(place, Integer.BYTES), 0, Integer.BYTES);
    endOfLastRead = place + Integer.BYTES + length;
    return field.read(reused, fetch(place + Integer.BYTES, length), 0, length);
  }

  private byte[] fetch(long place, int length) throws IOException {
    if (place >= fileSize) {
      fetched.set(latest.array, (int) (place - fileSize), length);
    } else {
      fetched.size = 0;
      fetched.extend(length);
      file.seek(place);
      file.readFully(fetched.array, 0, length);
    }
    return fetched.array;
  }

  private void spill() throws IOException {
    if (file == null) {
      File name = File.createTempFile("marked-values", null);
      file = new RandomAccessFile(name, "rw");
      Files.delete(name.toPath());
    }
    file.seek(fileSize);
    file.write(latest.array, 0, latest.size);
    fileSize += latest.size;
    latest.size = 0;
  }
}
