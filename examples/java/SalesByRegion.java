import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Adds up sales by region, with side data that the command line ships: a table of each shop's
 * region, a database of prices, and the JDBC driver for it.
 *
 * <pre>
 * quern jar sales.jar SalesByRegion -libjars h2.jar -files regions.tsv,prices.sql sales.tsv totals
 * </pre>
 */
public class SalesByRegion extends Configured implements Tool {
  /** Reads lines of a shop, a product and a quantity, and writes the region and the cents. */
  public static class Price extends Mapper<LongWritable, Text, Text, LongWritable> {
    private final Map<String, String> regions = new HashMap<>();
    private Connection database;
    private PreparedStatement query;

    /** Side files lie in the task's folder, under their bare names. */
    @Override
    protected void setup(Context context) throws IOException {
      for (String line : Files.readAllLines(Paths.get("regions.tsv"))) {
        regions.put(line.split("\t")[0], line.split("\t")[1]);
      }
      try {
        Class.forName("org.h2.Driver");
        database = DriverManager.getConnection("jdbc:h2:mem:;INIT=RUNSCRIPT FROM 'prices.sql'");
        query = database.prepareStatement("SELECT cents FROM prices WHERE product = ?");
      } catch (ClassNotFoundException | SQLException e) {
        throw new IOException(e);
      }
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] sale = line.toString().split("\t");
      try {
        query.setString(1, sale[1]);
        try (ResultSet price = query.executeQuery()) {
          if (!price.next() || !regions.containsKey(sale[0])) {
            throw new IOException("an unknown shop or product: " + line);
          }
          long cents = price.getLong(1) * Long.parseLong(sale[2]);
          context.write(new Text(regions.get(sale[0])), new LongWritable(cents));
        }
      } catch (SQLException e) {
        throw new IOException(e);
      }
    }

    @Override
    protected void cleanup(Context context) throws IOException {
      try {
        database.close();
      } catch (SQLException e) {
        throw new IOException(e);
      }
    }
  }

  /** The job, but for its side data. */
  static Job makeJob(Configuration conf, String input, String output) throws IOException {
    Job job = Job.getInstance(conf, "sales by region");
    job.setJarByClass(SalesByRegion.class);
    job.setMapperClass(Price.class);
    job.setCombinerClass(LongSumReducer.class);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.addInputPath(job, new Path(input));
    FileOutputFormat.setOutputPath(job, new Path(output));
    return job;
  }

  @Override
  public int run(String[] paths) throws Exception {
    return makeJob(getConf(), paths[0], paths[1]).waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new SalesByRegion(), arguments));
  }
}
