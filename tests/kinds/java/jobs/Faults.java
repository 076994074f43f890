import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;
import org.apache.hadoop.util.ToolRunner;

/** Jobs that go wrong. */
public class Faults extends Scenarios {
  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new Faults(), arguments));
  }

  public static class Parses extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      System.out.println("saw " + line);
      context.write(new Text("n"), new Text("" + Integer.parseInt(line.toString())));
    }
  }

  public Job parse() throws IOException {
    return job(Parses.class, Join.class);
  }

  /** Does what the setting `fault` says, in the task that reads `in/b`. */
  public static class Misbehaves extends Reports {
    @Override
    Object report(Context context) throws Exception {
      if (!((FileSplit) context.getInputSplit()).getPath().getName().equals("b")) {
        return "fine";
      }
      List<long[]> hoard = new ArrayList<>();
      switch (context.getConfiguration().get("fault")) {
        case "class":
          return Class.forName("org.h2.Driver");
        case "file":
          return new FileInputStream("unshipped.txt");
        case "memory":
          while (hoard.add(new long[1000])) {
            context.progress();
          }
          return hoard;
        case "exit":
          System.exit(0);
          return "";
        case "once":
          context.write(new Text("attempt"), new Text("" + context.getTaskAttemptID().getId()));
          if (context.getTaskAttemptID().getId() == 0) {
            Runtime.getRuntime().halt(3);
          }
          return "again";
        case "rewrite":
        case "append":
          Files.write(Paths.get(((FileSplit) context.getInputSplit()).getPath().toUri()),
              Arrays.asList("the next version"),
              context.getConfiguration().get("fault").equals("append")
                  ? StandardOpenOption.APPEND : StandardOpenOption.TRUNCATE_EXISTING);
          return "changed";
        case "slow":
          for (int step = 0; step < 70; step++) {
            Thread.sleep(100);
            context.progress();
          }
          return "late";
        default:
          Files.write(Paths.get(context.getConfiguration().get("fault.note", "note")),
              Arrays.asList(new File("/proc/self").getCanonicalFile().getName()));
          Thread.sleep(100_000);
          return "";
      }
    }
  }

  public Job misbehave() throws IOException {
    return job(Misbehaves.class, null);
  }

  public Job misbehaveWithJavasWriter() throws IOException {
    Job job = misbehave();
    job.setOutputFormatClass(SequenceFileOutputFormat.class);
    job.setOutputValueClass(NullWritable.class);
    return job;
  }

  public Job misbehaveWithJavasReader() throws IOException {
    Job job = misbehave();
    job.setInputFormatClass(NLineInputFormat.class);
    NLineInputFormat.setNumLinesPerSplit(job, 100);
    return job;
  }

  public void kill() throws Exception {
    Job job = misbehave();
    job.submit();
    while (!new File(getConf().get("fault.note")).exists()) {
      Thread.sleep(10);
    }
    job.killJob();
    System.out.println(job.waitForCompletion(false) + " " + job.getJobState());
  }

  public static class ForeignFiles extends LocalFileSystem {}

  /** A job that fails, after its output folder was made by someone else while it was queued. */
  public Job overtaken() throws Exception {
    Job queued = reducer();
    File folder = new File(output.toString());
    output = output.suffix("-ahead");
    Job ahead = misbehave();
    ahead.submit();
    queued.submit();
    Files.createDirectories(new File(folder, "kept").toPath());
    ahead.killJob();
    return queued;
  }

  /** Catches whatever its writes throw. */
  public static class Swallows extends Mapper<LongWritable, Text, Object, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) {
      for (int number = 0; number < 200_000; number++) {
        try {
          context.write(new Text("key " + number), line);
        } catch (Throwable e) {
          context.progress();
        }
      }
    }
  }

  public static class Throws extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context) {
      throw new IllegalStateException("no");
    }
  }

  public Job swallowedCombiner() throws IOException {
    Job job = job(Swallows.class, Join.class);
    job.setCombinerClass(Throws.class);
    return job;
  }

  public Job swallowedMismatch() throws IOException {
    Job job = job(Swallows.class, Join.class);
    job.setMapOutputKeyClass(IntWritable.class);
    return job;
  }

  public static class ThrowsAtFive extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context) {
      if (key.toString().equals("five")) {
        throw new IllegalStateException("sour");
      }
    }
  }

  public Job oneKey() throws IOException {
    return job(Words.class, ThrowsAtFive.class);
  }

  public Job reducer() throws IOException {
    return job(Words.class, Throws.class);
  }
}
