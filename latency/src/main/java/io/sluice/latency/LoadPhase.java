package io.sluice.latency;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.AbstractHistogram;
import org.HdrHistogram.IntCountsHistogram;
import org.jspecify.annotations.Nullable;

/** One stretch of a run, warm-up or measured: its schedule, and what came back. */
final class LoadPhase {

  private static final long HIGHEST_NANOS = TimeUnit.HOURS.toNanos(49);
  private static final long SHORTEST_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final double TOLERATED_SHORTFALL = 0.02;

  private final Load load;
  private final long lengthNanos;
  private final long catchUpNanos;
  private final long intervalNanos;
  private final SplittableRandom random;
  // All made up front: the generator's thread has no time to copy or compress a histogram.
  private final IntCountsHistogram[] intervals;

  private long startNanos;
  private double dueOffsetNanos;
  private long lastReplyOffsetNanos;
  private long leastLatencyNanos = Long.MAX_VALUE;
  private long answeredInTime;
  private boolean begun;
  private long sent;
  private long received;
  private long failed;
  private @Nullable Throwable firstFailure;

  /** Requests that fall behind are still sent for {@code catchUpNanos} after the schedule ends. */
  LoadPhase(Load load, long lengthNanos, long catchUpNanos, int maxIntervals) {
    this.load = load;
    this.lengthNanos = lengthNanos;
    this.catchUpNanos = catchUpNanos;
    this.intervalNanos = Math.max(SHORTEST_INTERVAL_NANOS, Math.ceilDiv(lengthNanos, maxIntervals));
    this.random = new SplittableRandom(load.seed());
    this.intervals = new IntCountsHistogram[(int) Math.ceilDiv(lengthNanos, intervalNanos)];
    Arrays.setAll(intervals, _ -> new IntCountsHistogram(HIGHEST_NANOS, Interval.DIGITS));
  }

  void begin(long now) {
    startNanos = now;
    begun = true;
  }

  long endNanos() {
    return startNanos + lengthNanos;
  }

  long nextDueNanos() {
    return startNanos + (long) Math.min(dueOffsetNanos, (double) lengthNanos);
  }

  /** Whether a request is still to be sent, now or later. */
  boolean isSending(long now) {
    return dueOffsetNanos < lengthNanos && now - endNanos() < catchUpNanos;
  }

  /** Counts the request that is due as sent, and picks when the next is. */
  void onSent() {
    sent++;
    dueOffsetNanos =
        switch (load.spacing()) {
          case ONE_AT_A_TIME -> 0;
          case EVEN -> sent * 1e9 / load.rate();
          case POISSON -> dueOffsetNanos + random.nextExponential() * 1e9 / load.rate();
        };
  }

  void onReply(long dueNanos, long doneNanos) {
    long latency = Math.clamp(doneNanos - dueNanos, 0, HIGHEST_NANOS);
    long offset = doneNanos - startNanos;
    intervals[intervalAt(offset)].recordValue(latency);
    received++;
    lastReplyOffsetNanos = Math.max(lastReplyOffsetNanos, offset);
    leastLatencyNanos = Math.min(leastLatencyNanos, latency);
    // Adds 1 unless the reply is late. A branch first taken in mid-run would cost a recompilation.
    answeredInTime += (offset - leastLatencyNanos - lengthNanos - 1) >>> 63;
  }

  void onFailure(Throwable failure) {
    if (failed++ == 0) {
      firstFailure = failure;
    }
  }

  private int intervalAt(long offsetNanos) {
    return Math.clamp(offsetNanos / intervalNanos, 0, intervals.length - 1);
  }

  boolean hasBegun() {
    return begun;
  }

  long sent() {
    return sent;
  }

  long received() {
    return received;
  }

  long failed() {
    return failed;
  }

  @Nullable Throwable firstFailure() {
    return firstFailure;
  }

  long unanswered() {
    return sent - received - failed;
  }

  /** The requests that the whole schedule holds; an estimate, if some were never sent. */
  long scheduled() {
    return sent + (long) Math.ceil(Math.max(0, lengthNanos - dueOffsetNanos) * load.rate() / 1e9);
  }

  /** Replies a second, leaving out those that only came once the load had ended. */
  double rateAchieved(long now) {
    return answeredInTime * 1e9 / Math.clamp(now - startNanos, 1, lengthNanos);
  }

  /** A failure is an answer too, and a lower rate is no remedy for it. */
  boolean missedRate() {
    return scheduled() - answeredInTime - failed > Math.max(1, scheduled() * TOLERATED_SHORTFALL);
  }

  /** The last whole interval, which another thread may read for a live line. */
  AbstractHistogram recent(long now) {
    return intervals[intervalAt(now - startNanos - intervalNanos)];
  }

  /** Compact copies of the intervals up to {@code now}, stamped in milliseconds since the epoch. */
  List<Interval> intervals(long now, long originNanos, long originMillis) {
    List<Interval> copies = new ArrayList<>();
    int last = begun ? intervalAt(Math.max(now - startNanos, lastReplyOffsetNanos)) : -1;
    for (int i = 0; i <= last; i++) {
      long from = startNanos - originNanos + i * intervalNanos;
      long to =
          i < last
              ? from + intervalNanos
              : startNanos
                  - originNanos
                  + Math.max(Math.min(now - startNanos, lengthNanos), lastReplyOffsetNanos);
      copies.add(
          new Interval(
              intervals[i], 1, originMillis + from / 1_000_000, originMillis + to / 1_000_000));
    }
    return copies;
  }
}
