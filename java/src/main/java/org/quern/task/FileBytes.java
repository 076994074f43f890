package org.quern.task;

import org.apache.hadoop.fs.FileSystem;

/** How many bytes have passed through Hadoop's file systems in this JVM. */
@SuppressWarnings("deprecation")
final class FileBytes {
  private FileBytes() {}

  static long read() {
    return FileSystem.getAllStatistics().stream().mapToLong(each -> each.getBytesRead()).sum();
  }

  static long written() {
    return FileSystem.getAllStatistics().stream().mapToLong(each -> each.getBytesWritten()).sum();
  }
}
