package io.sluice.latency;

import java.util.List;
import java.util.stream.Stream;

/**
 * Sees the gaps of 5 us or more in a spinning thread's loop, and tells by the thread's CPU time how
 * much of each it was {@linkplain Cause#OFF_CORE off its core} or {@linkplain Cause#BUSY busy}. It
 * keeps the longest 8,192 of each. A generator has its own; this is for a server's loop. Not
 * thread-safe.
 */
public final class ThreadWitness implements Witness {
  private static final long GAP_NANOS = 5_000;
  private static final int KEPT = 8192;

  private final ThreadClocks clocks;
  private final LongestSpans offCore = new LongestSpans(KEPT);
  private final LongestSpans busy = new LongestSpans(KEPT);
  private boolean turning;
  private long lastTurnNanos;
  private long timeOffCoreNanos;
  private long waits;

  /** A witness that has seen nothing. */
  public ThreadWitness() {
    this(ThreadClocks.SYSTEM);
  }

  ThreadWitness(ThreadClocks clocks) {
    this.clocks = clocks;
  }

  /** Notes one turn of the loop, given {@link System#nanoTime}. */
  public void turn(long nowNanos) {
    long gap = nowNanos - lastTurnNanos;
    lastTurnNanos = nowNanos;
    if (gap >= GAP_NANOS || !turning) {
      // Reading CPU time enters the kernel, so it is done only after a gap. The kernel often takes
      // the core away right there, so the read counts as part of the gap.
      long cpuNanos = clocks.cpuNanos();
      lastTurnNanos = clocks.nanoTime();
      long lost = lastTurnNanos - cpuNanos - timeOffCoreNanos;
      timeOffCoreNanos += lost;
      // A thread that sleeps or waits for a lock gave its core up, so the system is not to blame.
      boolean preempted = (lost >= GAP_NANOS / 2 || !turning) && !hasWaited() && cpuNanos >= 0;
      if (turning) {
        long length = lastTurnNanos - nowNanos + gap;
        keep(nowNanos - gap, length, preempted ? Math.min(lost, length) : 0);
      }
      turning = true;
    }
  }

  private boolean hasWaited() {
    long before = waits;
    waits = clocks.waits();
    return waits != before;
  }

  /** Only the total time off the core is known, so it is placed at the gap's end. */
  private void keep(long start, long length, long offCoreNanos) {
    long busyNanos = length - offCoreNanos;
    if (busyNanos > 0) {
      busy.offer(start, busyNanos);
    }
    if (offCoreNanos > 0) {
      offCore.offer(start + busyNanos, offCoreNanos);
    }
  }

  @Override
  public void begin() {
    turning = false;
    forget();
  }

  @Override
  public void forget() {
    offCore.clear();
    busy.clear();
  }

  @Override
  public List<Stall> end() {
    return Stream.concat(offCore.as(Cause.OFF_CORE).stream(), busy.as(Cause.BUSY).stream())
        .toList();
  }
}
