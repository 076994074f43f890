package org.quern.record;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.quern.wire.Bytes;
import org.quern.wire.Channel;

/**
 * Sorts map output in an order that only the JVM can apply. Each batch is sorted as it comes, while
 * its keys are in the CPU cache, and the batches are merged into one run when enough have come.
 */
public final class Sorter {
  /** Takes a run, sorted by partition and key. */
  public interface RunTaker {
    void take(Records run) throws IOException;
  }

  private static final class Entry {
    final KeyOrder.Key key = new KeyOrder.Key();
    int partition;
    int start;
    int length;
  }

  private final Layout layout;
  private final KeyOrder order;
  private final long runSize;
  private final RunTaker taker;
  private final List<Records> sorted = new ArrayList<>();
  private long size;
  private Entry[] entries = new Entry[0];
  private Entry[] spare = new Entry[0];

  public Sorter(Layout layout, KeyOrder order, long runSize, RunTaker taker) {
    this.layout = layout;
    this.order = order;
    this.runSize = runSize;
    this.taker = taker;
  }

  /** For a Batch's Destination. */
  public void add(Bytes frame) throws IOException {
    int count = 0;
    for (Records records = new BatchRecords(layout, frame, Channel.HEADER_SIZE); records.advance();
        count++) {
      Entry entry = entryAt(count);
      entry.partition = records.partition;
      entry.start = records.start;
      entry.length = records.length();
      order.load(entry.key, records.bytes, records.keyStart, records.keyLength);
    }
    System.arraycopy(entries, 0, spare, 0, count);
    sort(spare, entries, 0, count);
    Bytes copy = new Bytes();
    copy.array = new byte[frame.size];
    for (int index = 0; index < count; index++) {
      copy.write(frame.array, entries[index].start, entries[index].length);
    }
    sorted.add(new BatchRecords(layout, copy, 0));
    size += frame.size;
    if (size >= runSize) {
      endRun();
    }
  }

  public void endRun() throws IOException {
    if (!sorted.isEmpty()) {
      Records run = new Merger(sorted, order);
      sorted.clear();
      size = 0;
      taker.take(run);
    }
  }

  private Entry entryAt(int index) {
    if (index == entries.length) {
      entries = Arrays.copyOf(entries, 2 * index + 64);
      spare = new Entry[entries.length];
    }
    if (entries[index] == null) {
      entries[index] = new Entry();
    }
    return entries[index];
  }

  /**
   * A stable merge sort into `to`, of a range that both arrays hold. Java's own throws for a
   * comparator that never returns 0, which works on Hadoop.
   */
  private void sort(Entry[] from, Entry[] to, int start, int end) {
    if (end - start < 2) {
      return;
    }
    int middle = (start + end) >>> 1;
    sort(to, from, start, middle);
    sort(to, from, middle, end);
    int left = start;
    int right = middle;
    for (int at = start; at < end; at++) {
      boolean takesLeft = right == end || left < middle && compare(from[left], from[right]) <= 0;
      to[at] = takesLeft ? from[left++] : from[right++];
    }
  }

  private int compare(Entry one, Entry other) {
    return one.partition != other.partition ? one.partition - other.partition
        : order.compare(one.key, other.key);
  }
}
