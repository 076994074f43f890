import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.mapred.AvroKey;
import org.apache.avro.mapred.AvroValue;
import org.apache.avro.mapreduce.AvroJob;
import org.apache.avro.mapreduce.AvroKeyValueInputFormat;
import org.apache.avro.mapreduce.AvroKeyValueOutputFormat;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.lib.MultipleTextOutputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.util.ToolRunner;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.example.ExampleInputFormat;
import org.apache.parquet.hadoop.example.ExampleOutputFormat;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes a count of words as Parquet and as Avro, and reads each back as text. */
public class LibraryFormats extends Scenarios {
  private static final String PARQUET_SCHEMA =
      "message count { required binary word (UTF8); required int32 lines; }";

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new LibraryFormats(), arguments));
  }

  public static class ToGroups extends Reducer<Text, Text, Void, Group> {
    private final SimpleGroupFactory groups =
        new SimpleGroupFactory(MessageTypeParser.parseMessageType(PARQUET_SCHEMA));

    @Override
    protected void reduce(Text word, Iterable<Text> offsets, Context context)
        throws IOException, InterruptedException {
      int lines = joined(offsets.iterator()).toString().split(",").length;
      context.write(null, groups.newGroup().append("word", word.toString()).append("lines", lines));
    }
  }

  public Job writeParquet() throws IOException {
    Job job = job(Words.class, ToGroups.class);
    job.setNumReduceTasks(2);
    job.setOutputFormatClass(ExampleOutputFormat.class);
    ExampleOutputFormat.setSchema(job, MessageTypeParser.parseMessageType(PARQUET_SCHEMA));
    return job;
  }

  public static class ToText extends Mapper<Object, Object, Text, Text> {
    @Override
    protected void map(Object key, Object value, Context context)
        throws IOException, InterruptedException {
      context.write(new Text((key + " " + value).replace('\n', ' ')), new Text());
    }
  }

  public Job readParquet() throws IOException {
    Job job = job(ToText.class, Join.class);
    job.setInputFormatClass(ExampleInputFormat.class);
    FileInputFormat.setInputPaths(job, "out/writeParquet");
    return job;
  }

  public static class ToAvro
      extends Mapper<LongWritable, Text, AvroKey<CharSequence>, AvroValue<Long>> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String word : line.toString().split("\\s+")) {
        context.write(new AvroKey<>(word), new AvroValue<>(offset.get()));
      }
    }
  }

  public static class AvroSum extends
      Reducer<AvroKey<CharSequence>, AvroValue<Long>, AvroKey<CharSequence>, AvroValue<Long>> {
    @Override
    protected void reduce(
        AvroKey<CharSequence> word, Iterable<AvroValue<Long>> values, Context context)
        throws IOException, InterruptedException {
      long sum = 0;
      for (AvroValue<Long> value : values) {
        sum += value.datum();
      }
      context.write(word, new AvroValue<>(sum));
    }
  }

  /** Avro's serialization and comparator carry the shuffle too. */
  public Job writeAvro() throws IOException {
    Job job = job(ToAvro.class, AvroSum.class);
    job.setCombinerClass(AvroSum.class);
    Schema string = Schema.create(Schema.Type.STRING);
    Schema number = Schema.create(Schema.Type.LONG);
    AvroJob.setMapOutputKeySchema(job, string);
    AvroJob.setMapOutputValueSchema(job, number);
    AvroJob.setOutputKeySchema(job, string);
    AvroJob.setOutputValueSchema(job, number);
    job.setOutputFormatClass(AvroKeyValueOutputFormat.class);
    return job;
  }

  public Job readAvro() throws IOException {
    Job job = job(ToText.class, null);
    job.setInputFormatClass(AvroKeyValueInputFormat.class);
    AvroJob.setInputKeySchema(job, Schema.create(Schema.Type.STRING));
    AvroJob.setInputValueSchema(job, Schema.create(Schema.Type.LONG));
    FileInputFormat.setInputPaths(job, "out/writeAvro");
    return job;
  }

  /** For Streaming: a folder for each first letter of a key. */
  public static class ByLetter extends MultipleTextOutputFormat<Text, Text> {
    @Override
    protected String generateFileNameForKeyValue(Text key, Text value, String name) {
      return key.toString().substring(0, 1) + "/" + name;
    }
  }
}
