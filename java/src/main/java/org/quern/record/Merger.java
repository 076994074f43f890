package org.quern.record;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** The records of sorted sources, in order. Of equal keys, the earlier source's go first. */
public final class Merger extends Records {
  private final Records[] sources;
  private final KeyOrder order;
  private final KeyOrder.Key[] keys;
  private final boolean[] hasEnded;
  /** A tournament tree: each inner node holds the source that lost there, and node 0 the winner. */
  private int[] losers;

  public Merger(List<? extends Records> sources, KeyOrder order) {
    this.sources = sources.toArray(new Records[0]);
    this.order = order;
    keys = new KeyOrder.Key[sources.size()];
    Arrays.setAll(keys, index -> new KeyOrder.Key());
    hasEnded = new boolean[sources.size()];
  }

  @Override
  public boolean advance() throws IOException {
    if (sources.length == 0) {
      return false;
    }
    if (losers == null) {
      losers = new int[sources.length];
      losers[0] = playFirstRound(1);
    } else {
      replaceWinner();
    }
    Records winner = sources[losers[0]];
    bytes = winner.bytes;
    start = winner.start;
    partition = winner.partition;
    keyStart = winner.keyStart;
    keyLength = winner.keyLength;
    valueStart = winner.valueStart;
    valueLength = winner.valueLength;
    return !hasEnded[losers[0]];
  }

  private int playFirstRound(int node) throws IOException {
    if (node >= sources.length) {
      return step(node - sources.length);
    }
    int left = playFirstRound(2 * node);
    int right = playFirstRound(2 * node + 1);
    boolean leftWins = precedes(left, right);
    losers[node] = leftWins ? right : left;
    return leftWins ? left : right;
  }

  private void replaceWinner() throws IOException {
    int winner = step(losers[0]);
    for (int node = (winner + sources.length) / 2; node > 0; node /= 2) {
      int rival = losers[node];
      if (precedes(rival, winner)) {
        losers[node] = winner;
        winner = rival;
      }
    }
    losers[0] = winner;
  }

  private int step(int index) throws IOException {
    Records source = sources[index];
    hasEnded[index] = !source.advance();
    if (!hasEnded[index]) {
      order.load(keys[index], source.bytes, source.keyStart, source.keyLength);
    }
    return index;
  }

  private boolean precedes(int one, int other) {
    if (hasEnded[one] || hasEnded[other]) {
      return !hasEnded[one];
    }
    if (sources[one].partition != sources[other].partition) {
      return sources[one].partition < sources[other].partition;
    }
    int sign = order.compare(keys[one], keys[other]);
    return sign < 0 || sign == 0 && one < other;
  }
}
