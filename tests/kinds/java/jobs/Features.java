import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.JavaSerialization;
import org.apache.hadoop.io.serializer.JavaSerializationComparator;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.MarkableIterator;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.chain.ChainMapper;
import org.apache.hadoop.mapreduce.lib.chain.ChainReducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.jobcontrol.ControlledJob;
import org.apache.hadoop.mapreduce.lib.jobcontrol.JobControl;
import org.apache.hadoop.mapreduce.lib.map.MultithreadedMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.MultipleOutputs;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.apache.hadoop.util.ToolRunner;

/** Jobs that use much of both APIs, and whose output is the same on any right engine. */
public class Features extends Scenarios {
  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new Features(), arguments));
  }

  /** The inverted index of many a course: its combiner changes the key, so it must run once. */
  public static class WordAndFile extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String file = ((FileSplit) context.getInputSplit()).getPath().getName();
      for (String word : line.toString().split("\\s+")) {
        context.write(new Text(word + "\t" + file), new Text("1"));
      }
    }
  }

  public static class FileToValue extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<Text> ones, Context context)
        throws IOException, InterruptedException {
      String[] parts = key.toString().split("\t");
      int count = joined(ones.iterator()).toString().split(",").length;
      context.write(new Text(parts[0]), new Text(parts[1] + ":" + count));
    }
  }

  public Job changingCombiner() throws IOException {
    Job job = job(WordAndFile.class, Join.class);
    job.setCombinerClass(FileToValue.class);
    return job;
  }

  /** Shows that each instance gets one partition, in order, and may write as it ends. */
  public static class FirstAndLast extends Reducer<Text, Text, Text, Text> {
    private final List<String> keys = new ArrayList<>();

    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context) {
      keys.add(key.toString());
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      context.write(new Text(keys.get(0)), new Text(keys.get(keys.size() - 1) + keys.size()));
    }
  }

  public Job combinerPerPartition() throws IOException {
    Job job = job(Words.class, Join.class);
    job.setCombinerClass(FirstAndLast.class);
    job.setNumReduceTasks(3);
    return job;
  }

  public static class ByValue extends Partitioner<Text, Text> {
    @Override
    public int getPartition(Text key, Text value, int count) {
      return Integer.parseInt(value.toString()) % count;
    }
  }

  public Job partitionByValue() throws IOException {
    Job job = job(Words.class, Join.class);
    job.setCombinerClass(Join.class);
    job.setPartitionerClass(ByValue.class);
    job.setNumReduceTasks(5);
    return job;
  }

  public static class ByTwoLetters extends WritableComparator {
    public ByTwoLetters() {
      super(Text.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable one, WritableComparable other) {
      return (one + "  ").substring(0, 2).compareTo((other + "  ").substring(0, 2));
    }
  }

  /** Under the new API the key changes inside a group. */
  public static class KeysOfGroup extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      Set<String> keys = new LinkedHashSet<>();
      values.forEach(value -> keys.add(key.toString()));
      context.write(key, new Text(keys.toString()));
    }
  }

  public Job grouping() throws IOException {
    Job job = job(Words.class, KeysOfGroup.class);
    job.setGroupingComparatorClass(ByTwoLetters.class);
    return job;
  }

  public static class Twice extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      MarkableIterator<Text> marked = new MarkableIterator<>(values.iterator());
      marked.mark();
      context.write(key, joined(marked));
      marked.reset();
      context.write(key, joined(marked));
    }
  }

  public Job markAndReset() throws IOException {
    return job(Words.class, Twice.class);
  }

  public static class Swap extends Mapper<Text, Text, Text, Text> {
    @Override
    protected void map(Text key, Text value, Context context)
        throws IOException, InterruptedException {
      context.write(value, key);
    }
  }

  public Job multipleInputs() throws IOException {
    Job job = job(Mapper.class, Join.class);
    MultipleInputs.addInputPath(job, new Path("in/a"), TextInputFormat.class, Words.class);
    MultipleInputs.addInputPath(job, new Path("in/b"), KeyValueTextInputFormat.class, Swap.class);
    return job;
  }

  public static class Scatter extends Reducer<Text, Text, Text, Text> {
    private MultipleOutputs<Text, Text> outputs;

    @Override
    protected void setup(Context context) {
      outputs = new MultipleOutputs<>(context);
    }

    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      outputs.write("named", key, NullWritable.get());
      outputs.write(key, joined(values.iterator()), "length=" + key.getLength() + "/words");
      context.write(null, key);
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      outputs.close();
      Path folder = FileOutputFormat.getOutputPath(context);
      FileSystem files = folder.getFileSystem(context.getConfiguration());
      try (FSDataOutputStream out = files.create(new Path(folder, "direct"))) {
        out.writeBytes(folder.getName());
      }
    }
  }

  public Job multipleOutputs() throws IOException {
    Job job = job(Words.class, Scatter.class);
    MultipleOutputs.addNamedOutput(
        job, "named", TextOutputFormat.class, Text.class, NullWritable.class);
    return job;
  }

  public Job chain() throws IOException {
    Job job = job(Mapper.class, Reducer.class);
    Class<Text> text = Text.class;
    ChainMapper.addMapper(job, Words.class, LongWritable.class, text, text, text, null);
    ChainMapper.addMapper(job, Swap.class, text, text, text, text, null);
    ChainReducer.setReducer(job, Join.class, text, text, text, text, null);
    ChainReducer.addMapper(job, Swap.class, text, text, text, text, null);
    return job;
  }

  public Job threads() throws IOException {
    Job job = job(MultithreadedMapper.class, Join.class);
    MultithreadedMapper.setMapperClass(job, Words.class);
    job.setCombinerClass(Join.class);
    return job;
  }

  public Job keyFields() throws IOException {
    Job job = job(Swap.class, Join.class);
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.getConfiguration().set("mapreduce.map.output.key.field.separator", " ");
    job.setSortComparatorClass(KeyFieldBasedComparator.class);
    KeyFieldBasedComparator.setKeyFieldComparatorOptions(job, "-k1,1nr -k2");
    job.setCombinerClass(Join.class);
    job.setNumReduceTasks(2);
    return job;
  }

  /** Two jobs under JobControl, through a compressed sequence file. */
  public void controlled() throws Exception {
    Job first = job(Words.class, Join.class);
    first.setOutputFormatClass(SequenceFileOutputFormat.class);
    FileOutputFormat.setCompressOutput(first, true);
    FileOutputFormat.setOutputPath(first, new Path("between"));
    Job second = job(Swap.class, Join.class);
    second.setInputFormatClass(SequenceFileInputFormat.class);
    FileInputFormat.setInputPaths(second, new Path("between"));
    ControlledJob earlier = new ControlledJob(first, null);
    JobControl control = new JobControl("both");
    control.addJob(earlier);
    control.addJob(new ControlledJob(second, Arrays.asList(earlier)));
    Thread thread = new Thread(control);
    thread.setDaemon(true);
    thread.start();
    while (!control.allFinished()) {
      Thread.sleep(20);
    }
  }

  enum Seen { LINES }

  public static class Counting extends Words {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.getCounter(Seen.LINES).increment(1);
      context.getCounter("lengths", "odd").increment(line.getLength() % 2);
      super.map(offset, line, context);
    }
  }

  public void counters() throws Exception {
    Job job = job(Counting.class, Join.class);
    job.setCombinerClass(Join.class);
    job.waitForCompletion(false);
    Counters counters = job.getCounters();
    System.out.println(job.mapProgress() + " " + job.reduceProgress() + " " + job.isSuccessful());
    System.out.println(counters.findCounter(Seen.LINES).getValue() + " "
        + counters.findCounter("lengths", "odd").getValue());
    for (TaskCounter name : TaskCounter.values()) {
      if (name.name().matches("(MAP|COMBINE|REDUCE)_(IN|OUT)PUT_(RECORDS|GROUPS|BYTES)")) {
        System.out.println(name + " " + counters.findCounter(name).getValue());
      }
    }
  }

  public static class OldWords extends MapReduceBase
      implements org.apache.hadoop.mapred.Mapper<LongWritable, Text, String, Long> {
    private String file;

    @Override
    public void configure(JobConf conf) {
      file = new Path(conf.get("mapreduce.map.input.file")).getName();
    }

    @Override
    public void map(LongWritable offset, Text line, OutputCollector<String, Long> output,
        Reporter reporter) throws IOException {
      for (String word : line.toString().split("\\s+")) {
        output.collect(word + "@" + file, offset.get());
      }
    }
  }

  public static class OldSum extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<String, Long, String, Long> {
    @Override
    public void reduce(String key, Iterator<Long> values, OutputCollector<String, Long> output,
        Reporter reporter) throws IOException {
      long sum = 0;
      while (values.hasNext()) {
        sum += values.next();
      }
      output.collect(key, sum);
    }
  }

  /** The old API, with Java's own serialization. */
  public void oldApi() throws IOException {
    JobConf conf = new JobConf(getConf(), Features.class);
    conf.set("io.serializations", JavaSerialization.class.getName() + ","
        + WritableSerialization.class.getName());
    conf.setMapperClass(OldWords.class);
    conf.setCombinerClass(OldSum.class);
    conf.setReducerClass(OldSum.class);
    conf.setOutputKeyClass(String.class);
    conf.setOutputValueClass(Long.class);
    conf.setOutputKeyComparatorClass(JavaSerializationComparator.class);
    conf.setNumReduceTasks(2);
    org.apache.hadoop.mapred.FileInputFormat.setInputPaths(conf, "in");
    org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(conf, output);
    JobClient.runJob(conf);
  }

  /** A split of the program's own class, which is no file. */
  public static class Range extends InputSplit implements Writable {
    int end;

    @Override
    public long getLength() {
      return end;
    }

    @Override
    public String[] getLocations() {
      return new String[0];
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(end);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      end = in.readInt();
    }
  }

  public static class Ranges extends InputFormat<IntWritable, NullWritable> {
    @Override
    public List<InputSplit> getSplits(JobContext job) {
      List<InputSplit> splits = new ArrayList<>();
      for (int end : new int[] {2, 5, 3}) {
        Range range = new Range();
        range.end = end;
        splits.add(range);
      }
      return splits;
    }

    @Override
    public RecordReader<IntWritable, NullWritable> createRecordReader(
        InputSplit split, TaskAttemptContext context) {
      return new RecordReader<IntWritable, NullWritable>() {
        private int number;

        @Override
        public void initialize(InputSplit same, TaskAttemptContext too) {}

        @Override
        public boolean nextKeyValue() {
          return number++ < ((Range) split).end;
        }

        @Override
        public IntWritable getCurrentKey() {
          return new IntWritable(number);
        }

        @Override
        public NullWritable getCurrentValue() {
          return NullWritable.get();
        }

        @Override
        public float getProgress() {
          return 0;
        }

        @Override
        public void close() {}
      };
    }
  }

  /** Its committer uses java.io, and keeps state from the job's start to its end. */
  public static class Sealed extends TextOutputFormat<Object, Object> {
    @Override
    public OutputCommitter getOutputCommitter(TaskAttemptContext task) throws IOException {
      Path folder = getOutputPath(task);
      return new FileOutputCommitter(folder, task) {
        private String state = "not set up";

        @Override
        public void setupJob(JobContext job) throws IOException {
          super.setupJob(job);
          state = "set up";
        }

        @Override
        public void commitJob(JobContext job) throws IOException {
          super.commitJob(job);
          Files.write(Paths.get(folder.toUri().getPath(), "seal"), state.getBytes(UTF_8));
        }
      };
    }
  }

  public Job ownSplitsAndCommitter() throws IOException {
    Job job = job(Mapper.class, null);
    job.setInputFormatClass(Ranges.class);
    job.setOutputFormatClass(Sealed.class);
    return job;
  }

  /** Opens a side file in each of the ways that programs do. */
  public static class ReadsTable extends Reports {
    @Override
    @SuppressWarnings("deprecation")
    Object report(Context context) throws IOException {
      URI given = context.getCacheFiles()[0];
      FileSystem files = FileSystem.getLocal(context.getConfiguration());
      List<String> lines = new ArrayList<>(Arrays.asList(given.toString()));
      for (InputStream in : Arrays.asList(new FileInputStream("alias"),
          new FileInputStream(given.getPath()), files.open(new Path("alias")),
          files.open(files.makeQualified(new Path("alias"))),
          files.open(context.getLocalCacheFiles()[0]),
          new FileInputStream("bundle/inside"))) {
        lines.add(new BufferedReader(new InputStreamReader(in, UTF_8)).readLine());
      }
      return lines + context.getConfiguration().get("small.data");
    }
  }

  public Job sideData() throws Exception {
    Job job = job(ReadsTable.class, null);
    job.addCacheFile(new URI("side/table#alias"));
    job.addCacheArchive(new URI("side/bundle.zip#bundle"));
    job.getConfiguration().set("small.data", "é ${mapreduce.job.name} <&>");
    return job;
  }
}
