package io.sluice.simulation;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** A Reactor scheduler on the virtual clock, whose tasks pause and die with their owner. */
final class VirtualScheduler implements Scheduler {
  private static final long ONCE = -1;

  private final Agenda agenda;
  private final Agenda.Owner owner;
  private final Lane shared = new Lane();

  VirtualScheduler(Agenda agenda, Agenda.Owner owner) {
    this.agenda = agenda;
    this.owner = owner;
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
    return unit.convert(agenda.now(), TimeUnit.NANOSECONDS);
  }

  @Override
  public Worker createWorker() {
    return new Lane();
  }

  private final class Lane implements Worker {
    private final Set<Job> jobs = new LinkedHashSet<>();
    private boolean disposed;

    @Override
    public Disposable schedule(Runnable task) {
      return submit(task, 0, ONCE);
    }

    @Override
    public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
      return submit(task, unit.toNanos(delay), ONCE);
    }

    @Override
    public Disposable schedulePeriodically(
        Runnable task, long initialDelay, long period, TimeUnit unit) {
      return submit(task, unit.toNanos(initialDelay), Math.max(0, unit.toNanos(period)));
    }

    private Job submit(Runnable action, long delayNanos, long periodNanos) {
      if (disposed) {
        throw new RejectedExecutionException("The worker is disposed.");
      }
      Job job = new Job(this, Schedulers.onSchedule(action), periodNanos);
      jobs.add(job);
      job.task.start(delayNanos);
      return job;
    }

    @Override
    public void dispose() {
      disposed = true;
      List.copyOf(jobs).forEach(Job::dispose);
    }

    @Override
    public boolean isDisposed() {
      return disposed;
    }
  }

  private final class Job implements Disposable {
    private final Agenda.Task task = owner.newTask(this::run);
    private final Lane lane;
    private final Runnable action;
    private final long periodNanos;

    Job(Lane lane, Runnable action, long periodNanos) {
      this.lane = lane;
      this.action = action;
      this.periodNanos = periodNanos;
    }

    private void run() {
      if (periodNanos == ONCE) {
        lane.jobs.remove(this);
      } else {
        task.start(periodNanos);
      }
      action.run();
    }

    @Override
    public void dispose() {
      lane.jobs.remove(this);
      task.cancel();
    }

    @Override
    public boolean isDisposed() {
      return !lane.jobs.contains(this);
    }
  }
}
