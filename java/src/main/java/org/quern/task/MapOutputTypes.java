package org.quern.task;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.quern.host.UserLoader;
import org.quern.record.Field;
import org.quern.record.KeyOrder;
import org.quern.record.Layout;
import org.quern.record.SerializedField;
import org.quern.record.StockField;

/** The classes of a job's map output, and how their keys are ordered and grouped. */
final class MapOutputTypes {
  final Class<?> keyClass;
  final Class<?> valueClass;
  final Layout layout;
  private final JobConf conf;
  private final boolean groupsEqualBytes;

  MapOutputTypes(Attempt attempt) throws ClassNotFoundException {
    conf = attempt.conf;
    keyClass = conf.getMapOutputKeyClass();
    valueClass = conf.getMapOutputValueClass();
    layout = new Layout(attempt.job.plan.get("partition_size").asInt(),
        attempt.job.is("sorts_in_jvm"));
    groupsEqualBytes = attempt.job.recorded.getBoolean("groups_equal_bytes", false);
    String defined = attempt.job.recorded.getString("defined_comparator", null);
    if (defined != null && !conf.getOutputKeyComparator().getClass().getName().equals(defined)) {
      // The driver registered it, in code that tasks do not run.
      WritableComparator.define(
          keyClass, (WritableComparator) attempt.make(conf.getClassByName(defined)));
    }
    if (!layout.isSortedInJvm && conf.get(MRJobConfig.KEY_COMPARATOR) == null
        && conf.getOutputKeyComparator().getClass().getClassLoader() instanceof UserLoader) {
      throw new IllegalStateException("a task has defined a comparator for " + keyClass.getName()
          + ", but the driver has not; name it with setSortComparatorClass");
    }
  }

  /** Such a comparator stays in Hadoop's static registry, so the JVM must not be used again. */
  static boolean hasUsersOrderForStockKeys() {
    return Arrays.stream(StockField.values()).anyMatch(field -> WritableComparator.get(field.type())
        .getClass().getClassLoader() instanceof UserLoader);
  }

  /** A new one for each use, since each has its own streams. */
  Field keys() throws IOException {
    return layout.isSortedInJvm ? new SerializedField(keyClass, conf) : Field.of(keyClass, conf);
  }

  Field values() throws IOException {
    return Field.of(valueClass, conf);
  }

  KeyOrder sortOrder() throws IOException, NoSuchMethodException {
    return new KeyOrder(conf.getOutputKeyComparator(), keyClass, conf);
  }

  Grouping reducersGrouping() throws IOException, NoSuchMethodException {
    return groupsEqualBytes && conf.get(MRJobConfig.GROUP_COMPARATOR_CLASS) == null
        ? new Grouping() : new Grouping(conf.getOutputValueGroupingComparator(), this, conf);
  }

  Grouping combinersGrouping() throws IOException, NoSuchMethodException {
    return groupsEqualBytes && conf.get(MRJobConfig.COMBINER_GROUP_COMPARATOR_CLASS) == null
        ? new Grouping() : new Grouping(conf.getCombinerKeyGroupingComparator(), this, conf);
  }
}
