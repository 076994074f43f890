import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;

/**
 * The job of SalesByRegion, with side data that the program itself puts in the distributed cache.
 * The files may have any names, and may lie on HDFS: each gets the alias that the mapper opens.
 *
 * <pre>
 * quern jar sales.jar SalesByRegionFromCache REGIONS PRICES h2.jar sales.tsv totals
 * </pre>
 */
public class SalesByRegionFromCache {
  public static void main(String[] paths) throws Exception {
    Job job = SalesByRegion.makeJob(new Configuration(), paths[3], paths[4]);
    job.addCacheFile(new URI(paths[0] + "#regions.tsv"));
    job.addCacheFile(new URI(paths[1] + "#prices.sql"));
    job.addArchiveToClassPath(new Path(paths[2]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
