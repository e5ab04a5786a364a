package io.sluice.simulation;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The virtual clock, and the tasks that wait for it. Those due together run in starting order. */
final class Agenda {
  static final long CENTURY_NANOS = TimeUnit.DAYS.toNanos(36_500);

  /** The owner of what belongs to no host, which nothing pauses. */
  final Owner nobody = new Owner();

  private final TreeSet<Task> waiting = new TreeSet<>(Agenda::soonestFirst);
  private Owner running = nobody;
  private @Nullable AssertionError failure;
  private long now;
  private long starts;

  private static int soonestFirst(Task a, Task b) {
    return a.due == b.due ? Long.compare(a.order, b.order) : Long.compare(a.due, b.due);
  }

  long now() {
    return now;
  }

  /** Whose task is running. */
  Owner running() {
    return running;
  }

  long nanosUntilDue() {
    return waiting.isEmpty() ? Long.MAX_VALUE : waiting.first().due - now;
  }

  void advance(long nanos) {
    now += nanos;
  }

  void runNext() {
    Task task = waiting.removeFirst();
    task.queued = false;
    if (task.owner.paused) {
      task.owner.overdue.add(task);
    } else {
      task.owner.run(task.action);
    }
  }

  /** Fails the run from a place where a throw would be caught. */
  void fail(AssertionError why) {
    if (failure == null) {
      failure = why;
    }
  }

  void throwIfFailed() {
    if (failure != null) {
      throw failure;
    }
  }

  /** Tasks that pause and die together, as the threads of a process do. */
  final class Owner {
    final VirtualScheduler scheduler = new VirtualScheduler(Agenda.this, this);
    private final Set<Task> overdue = new LinkedHashSet<>();
    private boolean paused;
    private boolean dead;

    Task newTask(Runnable action) {
      return new Task(this, action);
    }

    /** Runs {@code action} now, as one of this owner's. */
    void run(Runnable action) {
      if (dead) {
        return;
      }
      Owner outer = running;
      running = this;
      try {
        action.run();
      } finally {
        running = outer;
      }
    }

    void pause() {
      paused = true;
    }

    void resume() {
      paused = false;
      List.copyOf(overdue).forEach(task -> task.start(0));
    }

    void kill() {
      dead = true;
    }

    boolean isDead() {
      return dead;
    }
  }

  /** An action that can be started again and again. */
  final class Task {
    private final Owner owner;
    private final Runnable action;
    private long due;
    private long order;
    private boolean queued;

    private Task(Owner owner, Runnable action) {
      this.owner = owner;
      this.action = action;
    }

    /** Runs it once after the delay, in place of any earlier start. */
    void start(long delayNanos) {
      cancel();
      due = now + Math.clamp(delayNanos, 0, CENTURY_NANOS);
      order = starts++;
      queued = true;
      waiting.add(this);
    }

    void cancel() {
      if (queued) {
        queued = false;
        waiting.remove(this);
      } else if (!owner.overdue.isEmpty()) {
        owner.overdue.remove(this);
      }
    }
  }
}
