package org.quern.driver;

import com.eclipsesource.json.JsonObject;
import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.quern.record.StockField;

/** Decides who sorts a job's keys: the engine if it knows their order, and otherwise the JVM. */
final class KeyOrders {
  private KeyOrders() {}

  /** `recorded` goes to the tasks. */
  static void describe(JobConf conf, JsonObject message, JsonObject recorded) throws IOException {
    Class<?> keyClass = conf.getMapOutputKeyClass();
    Class<?> comparator = conf.getClass(MRJobConfig.KEY_COMPARATOR, null);
    if (comparator == null && WritableComparable.class.isAssignableFrom(keyClass)) {
      comparator = WritableComparator.get(keyClass.asSubclass(WritableComparable.class)).getClass();
      if (comparator.getClassLoader() != WritableComparator.class.getClassLoader()) {
        recorded.add("defined_comparator", comparator.getName());
      }
    } else if (comparator == null && conf.getNumMapTasks() > 0) {
      throw new IOException("the map output key " + keyClass.getName()
          + " is no WritableComparable, and the job sets no sort comparator");
    }
    String name = comparator == null ? "" : comparator.getName();
    StockField field = StockField.of(keyClass, conf);
    boolean isNatural = (field != null || keyClass == MD5Hash.class)
        && (name.equals(keyClass.getName() + "$Comparator")
            || comparator == WritableComparator.class);
    boolean isDecreasing =
        field == StockField.LONG && comparator == LongWritable.DecreasingComparator.class;
    boolean isByFields = field == StockField.TEXT && name.matches("org\\.apache\\.hadoop\\."
        + "(mapred\\.lib|mapreduce\\.lib\\.partition)\\.KeyFieldBasedComparator");
    message.add("sorts_in_jvm", !isNatural && !isDecreasing && !isByFields)
        .add("sorts_by_comparator", isDecreasing || isByFields)
        .add("key_type", (field != null ? field : StockField.BYTES).ordinal())
        .add("has_combiner", conf.get(MRJobConfig.COMBINE_CLASS_ATTR) != null
            || conf.get("mapred.combiner.class") != null);
    recorded.add("groups_equal_bytes", isNatural || isDecreasing);
  }
}
