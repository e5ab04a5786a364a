package io.sluice.internal.flow;

import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Signal;
import io.sluice.transport.poller.Timer;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;

/** A Reactor scheduler on a poller's thread and clock. */
public final class PollerScheduler implements Scheduler {
  private final Poller poller;
  private final Lane shared = new Lane(false);
  private @Nullable Task running;

  public PollerScheduler(Poller poller) {
    this.poller = poller;
  }

  @Override
  public Disposable schedule(Runnable task) {
    return shared.schedule(task);
  }

  @Override
  public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
    return shared.schedule(task, delay, unit);
  }

  @Override
  public Disposable schedulePeriodically(
      Runnable task, long initialDelay, long period, TimeUnit unit) {
    return shared.schedulePeriodically(task, initialDelay, period, unit);
  }

  @Override
  public long now(TimeUnit unit) {
    return unit == TimeUnit.NANOSECONDS ? poller.clock().nanoTime() : Scheduler.super.now(unit);
  }

  @Override
  public Worker createWorker() {
    return new Lane(true);
  }

  @Override
  public boolean isDisposed() {
    return poller.isStopped();
  }

  private final class Lane implements Worker {
    private final boolean disposable;
    private final Set<Task> timed = new LinkedHashSet<>();
    private volatile boolean disposed;

    Lane(boolean disposable) {
      this.disposable = disposable;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public Disposable schedule(Runnable action) {
      Task again = poller.isCurrent() ? running : null;
      if (again != null
          && again.action == action
          && again.lane == this
          && again.timer == null
          && !again.disposed) {
        running = null;
        return submit(again);
      }
      return submit(new Task(this, action, 0, -1, false));
    }

    @Override
    public Disposable schedule(Runnable action, long delay, TimeUnit unit) {
      return submit(
          new Task(this, action, poller.clock().nanoTime() + unit.toNanos(delay), -1, true));
    }

    @Override
    public Disposable schedulePeriodically(
        Runnable action, long initialDelay, long period, TimeUnit unit) {
      return submit(
          new Task(
              this,
              action,
              poller.clock().nanoTime() + unit.toNanos(initialDelay),
              Math.max(0, unit.toNanos(period)),
              true));
    }

    private Task submit(Task task) {
      if (disposed || poller.isStopped()) {
        throw new RejectedExecutionException(
            disposed ? "The worker is disposed." : "The node is closed.");
      }
      poller.raise(task);
      return task;
    }

    @Override
    public void dispose() {
      if (disposable && !disposed) {
        disposed = true;
        poller.execute(() -> List.copyOf(timed).forEach(Task::dispose));
      }
    }

    @Override
    public boolean isDisposed() {
      return disposed;
    }
  }

  private final class Task extends Signal implements Disposable {
    final Lane lane;
    final Runnable action;
    final @Nullable Timer timer;
    private final long periodNanos;
    private long due;
    volatile boolean disposed;

    Task(Lane lane, Runnable action, long due, long periodNanos, boolean delayed) {
      this.lane = lane;
      this.action = action;
      this.due = due;
      this.periodNanos = periodNanos;
      timer = delayed ? poller.newTimer(this::onDue) : null;
    }

    @Override
    protected void onSignal() {
      if (timer == null) {
        run();
      } else if (isDisposed()) {
        timer.cancel();
        lane.timed.remove(this);
      } else {
        lane.timed.add(this);
        timer.start(Duration.ofNanos(due - poller.clock().nanoTime()));
      }
    }

    private void onDue() {
      lane.timed.remove(this);
      run();
      if (periodNanos >= 0) {
        due += periodNanos;
        onSignal();
      }
    }

    private void run() {
      if (!isDisposed()) {
        running = this;
        try {
          action.run();
        } finally {
          running = null;
        }
      }
    }

    @Override
    public void dispose() {
      disposed = true;
      if (timer != null) {
        poller.raise(this);
      }
    }

    @Override
    public boolean isDisposed() {
      return disposed || lane.disposed;
    }
  }
}
