package io.sluice.transport.poller;

import org.agrona.concurrent.NanoClock;

/**
 * The time that a poller gives to one kind of work before it moves on to the next. Its loops that
 * run user code report each callback here, and stop when the slice is spent.
 *
 * <p>Reading the clock costs as much as a message, so it is read once in a stride of callbacks. The
 * stride shrinks as callbacks get slow, so a slice overruns by one callback, or by one stride when
 * quick callbacks suddenly turn slow.
 */
public final class TurnBudget {
  static final long SLICE_NANOS = 200_000;
  static final int MAX_STRIDE = 64;
  private static final long STRIDE_NANOS = SLICE_NANOS / 4;

  private final NanoClock clock;
  private int stride = 1;
  private int left = 1;
  private long lastRead;
  private long sliceEnd;
  private boolean spent;
  private boolean clockWasRead;

  TurnBudget(NanoClock clock) {
    this.clock = clock;
    lastRead = clock.nanoTime();
    sliceEnd = lastRead + SLICE_NANOS;
  }

  /** Counts {@code callbacks} that have run, and returns whether more may follow. */
  public boolean spend(int callbacks) {
    return (left -= callbacks) > 0 || (!spent && hasTimeLeft());
  }

  public boolean isSpent() {
    return spent;
  }

  /** How many callbacks a loop may start at once, where it cannot stop between them. */
  public int stride() {
    return stride;
  }

  private boolean hasTimeLeft() {
    spent = readClock() - sliceEnd >= 0;
    left = spent ? 0 : stride;
    return !spent;
  }

  private long readClock() {
    long now = clock.nanoTime();
    long elapsed = now - lastRead;
    long ran = spent ? 0 : stride - left;
    if (ran > 0) {
      long fitting = elapsed > STRIDE_NANOS ? ran * STRIDE_NANOS / elapsed : stride + ran;
      stride = Math.clamp(fitting, 1, MAX_STRIDE);
    }
    lastRead = now;
    clockWasRead = true;
    return now;
  }

  /** Starts a new slice, and returns the time. */
  long renew() {
    long now = readClock();
    sliceEnd = now + SLICE_NANOS;
    left = stride;
    spent = false;
    return now;
  }

  /** Counts a turn as a callback, and returns whether the clock was due for a look during it. */
  boolean endTurn() {
    return --left <= 0 || clockWasRead;
  }

  /** Starts a new slice for the timers, after which turns go on without the clock for a stride. */
  long beginChores() {
    long now = renew();
    clockWasRead = false;
    return now;
  }

  /** Ends this slice after {@code callbacks}, for a simulation, in which callbacks take no time. */
  public void expireAfter(int callbacks) {
    stride = callbacks;
    left = callbacks;
    sliceEnd = lastRead;
  }
}
