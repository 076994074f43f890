import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;

/** A program that runs the methods which its arguments name, from `in` to `out/NAME`. */
public abstract class Scenarios extends Configured implements Tool {
  protected Path output;

  @Override
  public int run(String[] names) throws Exception {
    for (String name : names) {
      output = new Path("out/" + name);
      Object result;
      try {
        result = getClass().getMethod(name).invoke(this);
      } catch (InvocationTargetException e) {
        throw (Exception) e.getCause();
      }
      if (result instanceof Job && !((Job) result).waitForCompletion(true)) {
        return 7;
      }
    }
    return 0;
  }

  /** Text in, and text out. */
  @SuppressWarnings("rawtypes")
  protected Job job(Class<? extends Mapper> mapper, Class<? extends Reducer> reducer)
      throws IOException {
    Job job = Job.getInstance(getConf(), output.getName());
    job.setJarByClass(getClass());
    job.setMapperClass(mapper);
    if (reducer == null) {
      job.setNumReduceTasks(0);
    } else {
      job.setReducerClass(reducer);
    }
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileInputFormat.addInputPath(job, new Path("in"));
    FileOutputFormat.setOutputPath(job, output);
    return job;
  }

  /** Each word, with its line's offset. */
  public static class Words extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String word : line.toString().split("\\s+")) {
        context.write(new Text(word), new Text(offset.toString()));
      }
    }
  }

  /** Sorts a key's values, since Hadoop gives them in no order. */
  public static class Join extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, joined(values.iterator()));
    }
  }

  static Text joined(Iterator<?> values) {
    List<String> all = new ArrayList<>();
    values.forEachRemaining(value -> all.addAll(Arrays.asList(value.toString().split(","))));
    Collections.sort(all);
    return new Text(String.join(",", all));
  }

  /** Writes one line for each task. */
  public abstract static class Reports extends Mapper<Object, Object, Text, Text> {
    abstract Object report(Context context) throws Exception;

    @Override
    public void run(Context context) throws IOException, InterruptedException {
      try {
        context.write(new Text(String.valueOf(report(context))), null);
      } catch (Exception e) {
        throw new IOException(e);
      }
    }
  }
}
