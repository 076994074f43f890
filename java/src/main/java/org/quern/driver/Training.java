package org.quern.driver;

import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * Runs small jobs of both APIs in a folder, so that a JVM has loaded the classes that most programs
 * need. The JVM then saves them in an archive, from which later ones start sooner.
 */
public final class Training {
  private Training() {}

  /** Takes an empty folder. */
  public static void main(String[] arguments) throws Exception {
    Configuration conf = new GenericOptionsParser(new String[] {"-Dquern.state.max-jobs=0",
        "-Dmapreduce.framework.name=local", "-Dfs.defaultFS=file:///"}).getConfiguration();
    Path text = new Path("file", null, arguments[0] + "/text");
    Path sequence = text.suffix("-sequence");
    FileSystem files = text.getFileSystem(conf);
    try (FSDataOutputStream out = files.create(text)) {
      out.writeBytes("one line\n");
    }
    SequenceFile.createWriter(conf, SequenceFile.Writer.file(sequence),
        SequenceFile.Writer.keyClass(Text.class), SequenceFile.Writer.valueClass(Text.class))
        .close();
    new SequenceFile.Reader(conf, SequenceFile.Reader.file(sequence)).close();
    Job job = Job.getInstance(conf);
    job.setJarByClass(Training.class);
    FileInputFormat.addInputPath(job, text);
    FileOutputFormat.setOutputPath(job, text.suffix("-output"));
    boolean hasSucceeded = job.waitForCompletion(true);
    job.getCounters().toString();
    // The classes that only tasks use.
    try (JarFile own = new JarFile(System.getProperty("java.class.path").split(":")[0])) {
      for (JarEntry entry : Collections.list(own.entries())) {
        if (entry.getName().matches("org/quern/(?!bridge).*\\.class")) {
          Class.forName(entry.getName().replace('/', '.').replaceFirst("\\.class$", ""), false,
              Training.class.getClassLoader()).getDeclaredMethods();
        }
      }
    }
    System.exit(hasSucceeded ? 0 : 1);
  }
}
