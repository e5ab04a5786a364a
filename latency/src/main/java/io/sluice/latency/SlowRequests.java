package io.sluice.latency;

import java.util.List;

/** Keeps the times of the slowest requests, in fixed space. */
final class SlowRequests {
  /**
   * The life of one request, on the generator's clock.
   *
   * @param due when it should have been sent
   * @param sent when the call was made
   * @param unseenFrom since when its reply may have waited for the generator's thread
   * @param done when the reply was seen
   */
  record Times(long due, long sent, long unseenFrom, long done) {
    long latency() {
      return done - due;
    }
  }

  private static final int KEPT = 10_000;

  private final LongestSpans spans = new LongestSpans(KEPT);
  private final long[] sent = new long[KEPT];
  private final long[] unseenFrom = new long[KEPT];

  void offer(long dueNanos, long sentNanos, long unseenFromNanos, long doneNanos) {
    int slot = spans.offer(dueNanos, doneNanos - dueNanos);
    if (slot != LongestSpans.NOT_KEPT) {
      sent[slot] = sentNanos;
      unseenFrom[slot] = unseenFromNanos;
    }
  }

  void clear() {
    spans.clear();
  }

  List<Times> atLeast(long latencyNanos) {
    return spans
        .map((slot, due, done) -> new Times(due, sent[slot], unseenFrom[slot], done))
        .filter(request -> request.latency() >= latencyNanos)
        .toList();
  }
}
