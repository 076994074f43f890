package org.quern.record;

/**
 * How a job's map output lies in the engine's records. A key there starts with its partition, in as
 * few bytes as the number of reducers allows. If the engine sorts, the job's key follows. If the
 * JVM does, the engine's value holds the length of the job's key, that key, and the job's value.
 */
public final class Layout {
  /** Of records that are no map output. */
  public static final Layout PLAIN = new Layout(0, false);

  public final int partitionSize;
  public final boolean isSortedInJvm;

  public Layout(int partitionSize, boolean isSortedInJvm) {
    this.partitionSize = partitionSize;
    this.isSortedInJvm = isSortedInJvm;
  }
}
