import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Locale;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Runs jobs whose keys, comparators, combiners and APIs follow from seeds: FIRST_SEED COUNT. */
@SuppressWarnings({"rawtypes", "unchecked"})
public class Randomized extends Configured implements Tool {
  private static final Class<?>[] KEYS = {
    Text.class, BytesWritable.class, NullWritable.class, BooleanWritable.class, ByteWritable.class,
    ShortWritable.class, IntWritable.class, LongWritable.class, VIntWritable.class,
    VLongWritable.class, FloatWritable.class, DoubleWritable.class, MD5Hash.class, Caseless.class,
    Caseless.class
  };
  private static final double[] ODD_NUMBERS = {
    0.0, -0.0, Double.NaN, Double.longBitsToDouble(-1), Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, -129, 128
  };

  /** Keys that differ in their bytes and still compare equal. */
  public static class Caseless implements WritableComparable<Caseless> {
    String text;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(text);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      text = in.readUTF();
    }

    @Override
    public int compareTo(Caseless other) {
      return toString().compareTo(other.toString());
    }

    @Override
    public String toString() {
      return text.toLowerCase(Locale.ROOT);
    }
  }

  private static Writable randomKey(Class<?> type, Random random, int variety) throws IOException {
    Random choice = new Random(random.nextInt(variety) * 0x9E3779B97F4A7C15L);
    StringBuilder letters = new StringBuilder();
    for (int left = choice.nextInt(choice.nextInt(20) == 0 ? 300 : 12); left > 0; left--) {
      char letter = "ab\0é中".charAt(choice.nextInt(5));
      letters.append(random.nextInt(9) == 0 ? Character.toUpperCase(letter) : letter);
    }
    double number = choice.nextInt(4) == 0 ? ODD_NUMBERS[choice.nextInt(ODD_NUMBERS.length)]
        : choice.nextLong() >> choice.nextInt(64);
    Caseless caseless = new Caseless();
    caseless.text = letters.toString();
    Writable[] all = {
      new Text(caseless.text), new BytesWritable(caseless.text.getBytes(UTF_8)), NullWritable.get(),
      new BooleanWritable(number > 0), new ByteWritable((byte) number),
      new ShortWritable((short) number), new IntWritable((int) number),
      new LongWritable((long) number), new VIntWritable((int) number),
      new VLongWritable((long) number), new FloatWritable((float) number),
      new DoubleWritable(number), MD5Hash.digest(caseless.text), caseless
    };
    return all[Arrays.asList(KEYS).indexOf(type)];
  }

  private static void generate(Configuration conf, long offset, OutputCollector output)
      throws IOException {
    Random random = new Random(offset + conf.getLong("seed", 0));
    Class<?> type = new JobConf(conf).getMapOutputKeyClass();
    int variety = conf.getInt("variety", 1);
    for (int left = conf.getInt("records", 0); left > 0; left--) {
      output.collect(randomKey(type, random, variety), new VLongWritable(random.nextInt()));
    }
  }

  private static VLongWritable sum(Iterator<VLongWritable> values) {
    long sum = 0;
    while (values.hasNext()) {
      sum += values.next().get();
    }
    return new VLongWritable(sum);
  }

  public static class Generate extends Mapper<LongWritable, Text, Object, Object> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) throws IOException {
      generate(context.getConfiguration(), line.hashCode(), (key, value) -> {
        try {
          context.write(key, value);
        } catch (InterruptedException e) {
          throw new IOException(e);
        }
      });
    }
  }

  public static class Sum extends Reducer<Object, VLongWritable, Object, VLongWritable> {
    @Override
    protected void reduce(Object key, Iterable<VLongWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, sum(values.iterator()));
    }
  }

  public static class Old extends MapReduceBase implements org.apache.hadoop.mapred.Mapper,
      org.apache.hadoop.mapred.Reducer, org.apache.hadoop.mapred.Partitioner {
    private JobConf conf;

    @Override
    public void configure(JobConf job) {
      conf = job;
    }

    @Override
    public void map(Object offset, Object line, OutputCollector output, Reporter reporter)
        throws IOException {
      generate(conf, line.hashCode(), output);
    }

    @Override
    public void reduce(Object key, Iterator values, OutputCollector output, Reporter reporter)
        throws IOException {
      output.collect(key, sum(values));
    }

    @Override
    public int getPartition(Object key, Object value, int count) {
      return Math.floorMod(key.toString().hashCode(), count);
    }
  }

  public static class ByText extends Partitioner<Object, Object> {
    @Override
    public int getPartition(Object key, Object value, int count) {
      return Math.floorMod(key.toString().hashCode(), count);
    }
  }

  /** Reverses the key's own order, on its bytes. */
  public static class Reversed extends Configured implements RawComparator {
    private RawComparator natural() {
      Class type = getConf().getClass(MRJobConfig.MAP_OUTPUT_KEY_CLASS, null);
      return own != null ? own : (own = WritableComparator.get(type));
    }

    private RawComparator own;

    @Override
    public int compare(byte[] one, int start, int length, byte[] other, int from, int size) {
      return natural().compare(other, from, size, one, start, length);
    }

    @Override
    public int compare(Object one, Object other) {
      return natural().compare(other, one);
    }
  }

  private boolean runJob(long seed) throws Exception {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    JobConf conf = new JobConf(getConf(), Randomized.class);
    conf.setLong("seed", seed);
    conf.setInt("variety", 1 << 3 * (1 + random.nextInt(5)));
    conf.setInt("records", random.nextInt(4) == 0 ? 40_000 : random.nextInt(2000));
    conf.setInt(MRJobConfig.IO_SORT_MB, random.nextBoolean() ? 1 : 8);
    conf.set("quern.memory", random.nextBoolean() ? "8m" : "200m");
    Class<?> key = KEYS[(int) (seed % KEYS.length)];
    conf.setMapOutputKeyClass(key);
    conf.setMapOutputValueClass(VLongWritable.class);
    conf.setNumReduceTasks(1 + random.nextInt(3));
    if (random.nextInt(3) == 0) {
      conf.setOutputKeyComparatorClass(key == LongWritable.class
          ? LongWritable.DecreasingComparator.class : Reversed.class);
    }
    boolean combines = random.nextBoolean();
    Path output = new Path("out/" + seed);
    org.apache.hadoop.mapred.FileInputFormat.setInputPaths(conf, "in");
    org.apache.hadoop.mapred.FileOutputFormat.setOutputPath(conf, output);
    if (random.nextInt(3) == 0) {
      conf.setMapperClass(Old.class);
      conf.setReducerClass(Old.class);
      conf.setPartitionerClass(Old.class);
      if (combines) {
        conf.setCombinerClass(Old.class);
      }
      return JobClient.runJob(conf).isSuccessful();
    }
    Job job = Job.getInstance(conf);
    job.setMapperClass(Generate.class);
    job.setReducerClass(Sum.class);
    job.setPartitionerClass(ByText.class);
    if (combines) {
      job.setCombinerClass(Sum.class);
    }
    return job.waitForCompletion(true);
  }

  @Override
  public int run(String[] words) throws Exception {
    for (int done = 0; done < Integer.parseInt(words[1]); done++) {
      if (!runJob(Long.parseLong(words[0]) + done)) {
        return 1;
      }
    }
    return 0;
  }

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new Randomized(), arguments));
  }
}
