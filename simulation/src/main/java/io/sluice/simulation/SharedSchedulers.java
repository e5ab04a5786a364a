package io.sluice.simulation;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Puts Reactor's own schedulers on the virtual clock, so that {@code timeout} and {@code
 * delayElements} need no change. Reactor has one set for the JVM, so each use asks which thread it
 * is on: one without a simulation still gets the real scheduler.
 */
final class SharedSchedulers {
  private static final ThreadLocal<@Nullable Agenda> AGENDA = new ThreadLocal<>();
  private static Schedulers.@Nullable Snapshot original;
  private static int simulations;

  static {
    // Waiting on a simulation's only thread would never end, so block() must fail instead.
    Schedulers.registerNonBlockingThreadPredicate(
        thread -> thread.equals(Thread.currentThread()) && AGENDA.get() != null);
  }

  private SharedSchedulers() {}

  /** Gives this thread to a simulation. */
  static synchronized void enter(Agenda agenda) {
    if (AGENDA.get() != null) {
      throw new IllegalStateException(
          "This thread already has an open Simulation. Close that one first.");
    }
    if (simulations++ == 0) {
      original = Schedulers.setFactoryWithSnapshot(new Switches());
    }
    AGENDA.set(agenda);
  }

  static synchronized void leave() {
    AGENDA.remove();
    if (--simulations == 0) {
      Schedulers.resetFrom(original);
    }
  }

  static boolean isOn(Agenda agenda) {
    return agenda.equals(AGENDA.get());
  }

  private static final class Switches implements Schedulers.Factory {
    private final Scheduler elastic = new Switch(Schedulers.boundedElastic());
    private final Scheduler parallel = new Switch(Schedulers.parallel());
    private final Scheduler single = new Switch(Schedulers.single());

    @Override
    public Scheduler newBoundedElastic(int threads, int tasks, ThreadFactory factory, int ttl) {
      return elastic;
    }

    @Override
    public Scheduler newThreadPerTaskBoundedElastic(int threads, int tasks, ThreadFactory factory) {
      return elastic;
    }

    @Override
    public Scheduler newParallel(int parallelism, ThreadFactory factory) {
      return parallel;
    }

    @Override
    public Scheduler newSingle(ThreadFactory factory) {
      return single;
    }
  }

  /** A task belongs to whichever host schedules it. */
  private record Switch(Scheduler real) implements Scheduler {
    private Scheduler chosen() {
      Agenda agenda = AGENDA.get();
      return agenda == null ? real : agenda.running().scheduler;
    }

    @Override
    public Disposable schedule(Runnable task) {
      return chosen().schedule(task);
    }

    @Override
    public Disposable schedule(Runnable task, long delay, TimeUnit unit) {
      return chosen().schedule(task, delay, unit);
    }

    @Override
    public Disposable schedulePeriodically(
        Runnable task, long initialDelay, long period, TimeUnit unit) {
      return chosen().schedulePeriodically(task, initialDelay, period, unit);
    }

    @Override
    public long now(TimeUnit unit) {
      return chosen().now(unit);
    }

    @Override
    public Worker createWorker() {
      return chosen().createWorker();
    }
  }
}
