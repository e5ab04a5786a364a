package io.sluice.transport.poller;

import java.time.Duration;
import java.util.Comparator;
import java.util.concurrent.TimeUnit;

/** Runs a task on its poller once a delay has passed. Only that poller may start or cancel it. */
public final class Timer {
  static final Comparator<Timer> SOONEST_FIRST =
      Comparator.<Timer>comparingLong(timer -> timer.deadline)
          .thenComparingLong(timer -> timer.sequence);

  private static final long CENTURY_NANOS = TimeUnit.DAYS.toNanos(36_500);

  private final Timers timers;
  final Runnable task;
  long deadline;
  long sequence = -1;

  Timer(Timers timers, Runnable task) {
    this.timers = timers;
    this.task = task;
  }

  /** Starts the timer, replacing any earlier start. */
  public void start(Duration delay) {
    startAt(deadlineAfter(timers.clock.nanoTime(), TimeUnit.NANOSECONDS.convert(delay)));
  }

  /** The same, for a time on the poller's clock. */
  public void startAt(long time) {
    timers.start(this, time);
  }

  /** Starts the timer, unless it is running and will fall due sooner. */
  public void startWithin(Duration delay) {
    if (!timers.isRunning(this) || TimeUnit.NANOSECONDS.convert(delay) < nanosLeft()) {
      start(delay);
    }
  }

  /** A time that cannot overflow, however long the delay. */
  public static long deadlineAfter(long time, long delayNanos) {
    return time + Math.clamp(delayNanos, 0, CENTURY_NANOS);
  }

  public long nanosLeft() {
    return deadline - timers.clock.nanoTime();
  }

  public void cancel() {
    timers.cancel(this);
  }
}
