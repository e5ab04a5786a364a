package io.sluice.softnic.wire;

import java.util.Queue;
import java.util.function.LongSupplier;

/** Tasks that wait for a clock. Those due at the same time run in the order of their starts. */
public final class WireTimers {
  private final LongSupplier clock;
  private final Queue<Task> waiting = new java.util.PriorityQueue<>(WireTimers::compare);
  private long starts;
  private boolean running;

  public WireTimers(LongSupplier clock) {
    this.clock = clock;
  }

  private static int compare(Task a, Task b) {
    return Long.signum(a.due == b.due ? a.order - b.order : a.due - b.due);
  }

  public long now() {
    return clock.getAsLong();
  }

  /** A timer that has not started. It can be started again and again without allocating. */
  public Task timer(Runnable task) {
    return new Task(task);
  }

  /** The time to the next task: 0 if one is due, {@link Long#MAX_VALUE} if there is none. */
  public long nanosToNext() {
    Task next = waiting.peek();
    return next == null ? Long.MAX_VALUE : Math.max(0, next.due - now());
  }

  /**
   * Runs what is due, and what that makes due, and returns how many. Does nothing inside a task.
   */
  public int runDue() {
    if (running) {
      return 0;
    }
    running = true;
    try {
      int ran = 0;
      for (; nanosToNext() == 0; ran++) {
        Task timer = waiting.remove();
        timer.started = false;
        timer.task.run();
      }
      return ran;
    } finally {
      running = false;
    }
  }

  /** One task. */
  public final class Task {
    private final Runnable task;
    private long due;
    private long order;
    private boolean started;

    private Task(Runnable task) {
      this.task = task;
    }

    /** Runs the task once after the delay, in place of any earlier start. */
    public void start(long delayNanos) {
      startAt(now() + delayNanos);
    }

    /** The same, for a time on the clock. */
    public void startAt(long time) {
      cancel();
      due = time;
      order = starts++;
      started = true;
      waiting.add(this);
    }

    public boolean isStarted() {
      return started;
    }

    public void cancel() {
      if (started) {
        started = false;
        waiting.remove(this);
      }
    }
  }
}
