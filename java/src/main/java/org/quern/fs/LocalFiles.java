package org.quern.fs;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** The file system of `file:` paths. It checks the .crc files that it finds, and writes none. */
public final class LocalFiles extends LocalFileSystem {
  public LocalFiles() {
    super(new Disk());
    setWriteChecksum(false);
  }

  /** Where a path lies on the disk; null unless Quern's own classes serve its file system. */
  public static File onDisk(Path path, Configuration conf) throws IOException {
    FileSystem files = path.getFileSystem(conf);
    if (files instanceof FilterFileSystem) {
      files = ((FilterFileSystem) files).getRawFileSystem();
    }
    return files instanceof Disk ? ((Disk) files).pathToFile(files.makeQualified(path)) : null;
  }
}
