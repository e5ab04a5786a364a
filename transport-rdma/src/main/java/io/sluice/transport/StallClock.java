package io.sluice.transport;

import org.agrona.concurrent.NanoClock;

/** Sums the time for which something has waited. One thread writes, and any thread reads. */
public final class StallClock {
  private static final long RUNNING = 1;

  private final NanoClock clock;

  // One word, so that a reader never sees it half-updated: the total so far, less the start time
  // while the stall lasts, above a bit that says whether it does.
  private volatile long word;

  StallClock(NanoClock clock) {
    this.clock = clock;
  }

  /** Starts or stops the clock. Saying the same twice costs nothing. */
  public void set(boolean stalled) {
    long last = word;
    if (stalled != ((last & RUNNING) != 0)) {
      long now = clock.nanoTime();
      word = stalled ? (((last >> 1) - now) << 1) | RUNNING : ((last >> 1) + now) << 1;
    }
  }

  public long nanos() {
    long last = word;
    return (last >> 1) + ((last & RUNNING) != 0 ? clock.nanoTime() : 0);
  }
}
