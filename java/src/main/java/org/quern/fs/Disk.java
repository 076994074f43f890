package org.quern.fs;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * This machine's files, with Redirects. It starts no process to read or set permissions, and lists
 * a folder in the order of its names, as HDFS does.
 */
public class Disk extends RawLocalFileSystem {
  private static volatile String launchFolder = System.getProperty("user.dir");

  /** Where relative paths start, unless they name something in a task's own folder. */
  public static void setLaunchFolder(String folder) {
    launchFolder = folder;
  }

  @Override
  protected Path getInitialWorkingDirectory() {
    return makeQualified(new Path("file", null, launchFolder));
  }

  @Override
  public File pathToFile(Path path) {
    if (!path.isAbsolute() && getWorkingDirectory().toUri().getPath().equals(launchFolder)) {
      File inTaskFolder = new File(path.toUri().getPath()).getAbsoluteFile();
      if (!path.toString().isEmpty() && inTaskFolder.exists()) {
        return Redirects.apply(inTaskFolder);
      }
    }
    return Redirects.apply(super.pathToFile(path));
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    File file = pathToFile(path);
    PosixFileAttributes facts;
    try {
      facts = Files.readAttributes(file.toPath(), PosixFileAttributes.class);
    } catch (IOException e) {
      if (file.exists()) {
        throw e;
      }
      throw new FileNotFoundException("File " + path + " does not exist");
    }
    return new FileStatus(facts.size(), facts.isDirectory(), 1, getDefaultBlockSize(path),
        facts.lastModifiedTime().toMillis(), facts.lastAccessTime().toMillis(),
        FsPermission.valueOf("-" + PosixFilePermissions.toString(facts.permissions())),
        facts.owner().getName(), facts.group().getName(), makeQualified(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    FileStatus own = getFileStatus(path);
    FileStatus[] statuses = own.isDirectory() ? super.listStatus(path) : new FileStatus[] {own};
    Arrays.sort(statuses, Comparator.comparing(status -> status.getPath().getName()));
    return statuses;
  }

  @Override
  public boolean mkdirs(Path folder) throws IOException {
    return mkdirs(folder, null);
  }

  /** Hadoop's would also make the missing folders above a redirected one. */
  @Override
  public boolean mkdirs(Path folder, FsPermission permission) throws IOException {
    return pathToFile(folder).isDirectory() || super.mkdirs(folder, permission);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    if (permission.getStickyBit()) {
      super.setPermission(path, permission);
    } else {
      Files.setPosixFilePermissions(
          pathToFile(path).toPath(), PosixFilePermissions.fromString(permission.toString()));
    }
  }
}
