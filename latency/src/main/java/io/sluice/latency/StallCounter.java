package io.sluice.latency;

import java.util.List;
import java.util.function.LongSupplier;

/** Turns samples of a running total of stalled time back into the stalls. */
final class StallCounter {
  private static final int KEPT = 1024;
  private static final long JOIN_NANOS = 1_000;

  private final Cause cause;
  private final LongSupplier totalNanos;
  private final LongestSpans stalls = new LongestSpans(KEPT);
  private long lastTotal;
  private long openStart;
  private long openLength;

  StallCounter(Cause cause, LongSupplier totalNanos) {
    this.cause = cause;
    this.totalNanos = totalNanos;
    this.lastTotal = totalNanos.getAsLong();
  }

  /** Works whether the total grows during a stall or only at its end. */
  void sample(long now) {
    long grown = totalNanos.getAsLong() - lastTotal;
    if (grown <= 0) {
      return;
    }
    lastTotal += grown;
    if (openLength == 0 || now - grown > openStart + openLength + JOIN_NANOS) {
      close();
      openStart = now - grown;
    }
    openLength = Math.max(now - openStart, openLength + grown);
    openStart = now - openLength;
  }

  private void close() {
    if (openLength > 0) {
      stalls.offer(openStart, openLength);
      openLength = 0;
    }
  }

  void forget() {
    stalls.clear();
    openLength = 0;
  }

  List<Stall> stalls() {
    close();
    return stalls.as(cause);
  }
}
