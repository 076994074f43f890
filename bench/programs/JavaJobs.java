import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.StringTokenizer;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** The Java jobs of the benchmarks that Hadoop's examples lack: KIND INPUT OUTPUT. */
public class JavaJobs extends Configured implements Tool {
  /** A key with no raw comparator, as most programs write theirs. */
  public static class Occurrence implements WritableComparable<Occurrence> {
    final Text word = new Text();
    long offset;

    @Override
    public void write(DataOutput out) throws IOException {
      word.write(out);
      out.writeLong(offset);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      word.readFields(in);
      offset = in.readLong();
    }

    @Override
    public int compareTo(Occurrence other) {
      int order = word.compareTo(other.word);
      return order != 0 ? order : Long.compare(other.offset, offset);
    }
  }

  public static class ByWord extends WritableComparator {
    public ByWord() {
      super(Occurrence.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable one, WritableComparable other) {
      return ((Occurrence) one).word.compareTo(((Occurrence) other).word);
    }
  }

  public static class Occurrences extends Mapper<LongWritable, Text, Occurrence, LongWritable> {
    private final Occurrence occurrence = new Occurrence();

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (StringTokenizer words = new StringTokenizer(line.toString()); words.hasMoreTokens(); ) {
        occurrence.word.set(words.nextToken());
        occurrence.offset = offset.get();
        context.write(occurrence, offset);
      }
    }
  }

  /** Writes the longest distance between two of a word's lines, which takes them in order. */
  public static class LongestGap extends Reducer<Occurrence, LongWritable, Text, LongWritable> {
    @Override
    protected void reduce(Occurrence key, Iterable<LongWritable> offsets, Context context)
        throws IOException, InterruptedException {
      long later = key.offset;
      long longest = 0;
      for (LongWritable offset : offsets) {
        longest = Math.max(longest, later - offset.get());
        later = offset.get();
      }
      context.write(key.word, new LongWritable(longest));
    }
  }

  private boolean secondarySort(Path input, Path output) throws Exception {
    Job job = makeJob(input, output);
    job.setMapperClass(Occurrences.class);
    job.setMapOutputKeyClass(Occurrence.class);
    job.setGroupingComparatorClass(ByWord.class);
    job.setReducerClass(LongestGap.class);
    return job.waitForCompletion(true);
  }

  private boolean tenJobs(Path input, Path output) throws Exception {
    boolean haveSucceeded = true;
    for (int number = 0; number < 10; number++) {
      Job job = makeJob(input, new Path(output, "job-" + number));
      job.setMapperClass(WordCount.Tokenize.class);
      job.setCombinerClass(WordCount.Sum.class);
      job.setReducerClass(WordCount.Sum.class);
      haveSucceeded &= job.waitForCompletion(true);
    }
    return haveSucceeded;
  }

  private Job makeJob(Path input, Path output) throws IOException {
    Job job = Job.getInstance(getConf());
    job.setJarByClass(JavaJobs.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.addInputPath(job, input);
    FileOutputFormat.setOutputPath(job, output);
    return job;
  }

  @Override
  public int run(String[] words) throws Exception {
    Path input = new Path(words[1]);
    Path output = new Path(words[2]);
    return (words[0].equals("ten-jobs") ? tenJobs(input, output) : secondarySort(input, output))
        ? 0 : 1;
  }

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new JavaJobs(), arguments));
  }
}
