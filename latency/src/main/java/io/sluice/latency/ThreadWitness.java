package io.sluice.latency;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sees the gaps of 5 us or more in a spinning thread's loop, and tells by the thread's CPU time
 * whether it was {@linkplain Cause#OFF_CORE off its core} or {@linkplain Cause#BUSY busy}. It keeps
 * the longest 8,192 of each. A generator has its own; this is for a server's loop. Not thread-safe.
 */
public final class ThreadWitness implements Witness {
  private static final long GAP_NANOS = 5_000;
  private static final int KEPT = 8192;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final LongestSpans offCore = new LongestSpans(KEPT);
  private final LongestSpans busy = new LongestSpans(KEPT);
  private boolean turning;
  private long lastTurnNanos;
  private long timeOffCoreNanos;

  /** A witness that has seen nothing. */
  public ThreadWitness() {}

  /** Notes one turn of the loop, given {@link System#nanoTime}. */
  public void turn(long nowNanos) {
    long gap = nowNanos - lastTurnNanos;
    lastTurnNanos = nowNanos;
    if (gap >= GAP_NANOS || !turning) {
      // Reading CPU time enters the kernel, so it is done only after a gap. The kernel often takes
      // the core away right there, so the read counts as part of the gap.
      long cpuNanos = THREADS.getCurrentThreadCpuTime();
      lastTurnNanos = System.nanoTime();
      long lost = lastTurnNanos - cpuNanos - timeOffCoreNanos;
      timeOffCoreNanos += lost;
      if (turning) {
        long length = lastTurnNanos - nowNanos + gap;
        (cpuNanos >= 0 && lost >= length / 2 ? offCore : busy).offer(nowNanos - gap, length);
      }
      turning = true;
    }
  }

  @Override
  public void begin() {
    turning = false;
    offCore.clear();
    busy.clear();
  }

  @Override
  public List<Stall> end() {
    return Stream.concat(offCore.as(Cause.OFF_CORE).stream(), busy.as(Cause.BUSY).stream())
        .toList();
  }
}
