package io.sluice.transport.poller;

import java.time.Duration;
import java.util.Comparator;
import java.util.concurrent.TimeUnit;

/** Runs a task on its poller once a delay has passed. Only that poller may start or cancel it. */
public final class Timer {
  static final Comparator<Timer> SOONEST_FIRST =
      Comparator.<Timer>comparingLong(timer -> timer.deadline)
          .thenComparingLong(timer -> timer.sequence);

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
    timers.start(this, TimeUnit.NANOSECONDS.convert(delay));
  }

  public long nanosLeft() {
    return deadline - timers.clock.nanoTime();
  }

  public void cancel() {
    timers.cancel(this);
  }
}
