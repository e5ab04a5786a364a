package io.sluice.internal.flow;

import static java.util.Objects.requireNonNull;

import io.sluice.transport.poller.Poller;
import io.sluice.transport.poller.Signal;
import io.sluice.transport.poller.Timer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Exceptions;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * A Reactor scheduler on a poller's thread and clock. As with Reactor's shared schedulers,
 * disposing of it does nothing.
 */
public final class PollerScheduler implements Scheduler {
  private static final long ONCE = -1;
  private static final AtomicLongFieldUpdater<Task> WANTED =
      AtomicLongFieldUpdater.newUpdater(Task.class, "wanted");

  private final Poller poller;
  private final PollerWorker shared = new PollerWorker();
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
    return new PollerWorker();
  }

  @Override
  public boolean isDisposed() {
    return poller.isStopped();
  }

  /**
   * Logs a task's failure, and runs the hooks of {@link Schedulers#onHandleError}. Only Reactor's
   * own schedulers can reach those, and they log through the thread's handler.
   */
  private static void handleError(Throwable thrown) {
    Thread thread = Thread.currentThread();
    Thread.UncaughtExceptionHandler usual = thread.getUncaughtExceptionHandler();
    thread.setUncaughtExceptionHandler((_, failure) -> Poller.report(failure));
    try {
      var _ =
          Schedulers.fromExecutor(Runnable::run)
              .schedule(
                  () -> {
                    throw Exceptions.propagate(thrown);
                  });
    } finally {
      thread.setUncaughtExceptionHandler(usual);
    }
  }

  private final class PollerWorker implements Worker {
    private final Set<Task> timed = new LinkedHashSet<>();
    private volatile boolean disposed;

    /** A task that schedules itself is reused, so that a polling loop makes no garbage. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public Disposable schedule(Runnable task) {
      Runnable action = admit(task);
      Task next = poller.isCurrent() ? running : null;
      if (next != null && next.action == action && next.worker == this && next.timer == null) {
        running = null;
      } else {
        next = new Task(this, action);
      }
      return next.submit();
    }

    @Override
    public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
      return delay <= 0
          ? schedule(task)
          : new Task(this, admit(task), unit.toNanos(delay), ONCE).submit();
    }

    @Override
    public Disposable schedulePeriodically(
        Runnable task, long initialDelay, long period, TimeUnit unit) {

      return new Task(
              this, admit(task), unit.toNanos(initialDelay), Math.max(0, unit.toNanos(period)))
          .submit();
    }

    private Runnable admit(Runnable task) {
      if (disposed) {
        throw Exceptions.failWithRejected();
      }
      if (poller.isStopped()) {
        throw new RejectedExecutionException("The node is closed.");
      }
      return Schedulers.onSchedule(requireNonNull(task, "task"));
    }

    @Override
    public void dispose() {
      if (!disposed) {
        disposed = true;
        poller.execute(() -> List.copyOf(timed).forEach(Task::onSignal));
      }
    }

    @Override
    public boolean isDisposed() {
      return disposed || poller.isStopped();
    }
  }

  /** One submission of a task. The compiler does away with it if the caller ignores it. */
  private record Handle(Task task, long submission) implements Disposable {
    @Override
    public void dispose() {
      task.cancel(submission);
    }

    @Override
    public boolean isDisposed() {
      return task.wanted != submission || task.worker.isDisposed();
    }
  }

  private final class Task extends Signal {
    final PollerWorker worker;
    final Runnable action;
    final @Nullable Timer timer;
    private final long periodNanos;
    private long due;
    private long submissions;

    /** The latest submission, or 0 once that has run or been cancelled. */
    volatile long wanted;

    Task(PollerWorker worker, Runnable action) {
      this.worker = worker;
      this.action = action;
      periodNanos = ONCE;
      timer = null;
    }

    Task(PollerWorker worker, Runnable action, long delayNanos, long periodNanos) {
      this.worker = worker;
      this.action = action;
      this.periodNanos = periodNanos;
      due = Timer.deadlineAfter(poller.clock().nanoTime(), delayNanos);
      timer = poller.newTimer(this::onDue);
    }

    Disposable submit() {
      long submission = ++submissions;
      WANTED.lazySet(this, submission);
      poller.raiseInOrder(this);
      return new Handle(this, submission);
    }

    void cancel(long submission) {
      if (WANTED.compareAndSet(this, submission, 0) && timer != null) {
        poller.raise(this);
      }
    }

    private boolean isWanted() {
      return wanted != 0 && !worker.disposed;
    }

    @Override
    protected void onSignal() {
      if (timer == null) {
        run();
      } else if (isWanted()) {
        worker.timed.add(this);
        timer.startAt(due);
      } else {
        timer.cancel();
        worker.timed.remove(this);
      }
    }

    private void onDue() {
      run();
      due = Timer.deadlineAfter(due, periodNanos);
      onSignal();
    }

    private void run() {
      if (!isWanted()) {
        return;
      }
      running = this;
      try {
        action.run();
      } catch (Throwable thrown) {
        handleError(thrown);
      } finally {
        // Submitting the task again has cleared this.
        if (running != null && periodNanos == ONCE) {
          WANTED.lazySet(this, 0);
        }
        running = null;
      }
    }
  }
}
