package io.sluice.transport.poller;

import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the verbs that make and free things away from the poller, where a card can take seconds over
 * one. A software NIC's are quick, and run at once. Poller only.
 */
public final class SlowVerbs {
  /** Further calls wait. There are this many since a connect to a dead host holds one on siw. */
  private static final int MAX_THREADS = 64;

  private static final int IDLE_SECONDS = 2;

  private final Poller poller;
  private @Nullable Executor workers;
  private int outstanding;
  private @Nullable Runnable whenIdle;

  SlowVerbs(Poller poller) {
    this.poller = poller;
    if (poller.fabric().hasSlowVerbs()) {
      workers =
          new ForkJoinPool(
              MAX_THREADS,
              SlowVerbs::newThread,
              null,
              true,
              0,
              MAX_THREADS,
              1,
              null,
              IDLE_SECONDS,
              TimeUnit.SECONDS);
    }
  }

  private static ForkJoinWorkerThread newThread(ForkJoinPool pool) {
    ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
    thread.setName("sluice-verbs-" + thread.threadId());
    return thread;
  }

  /** Has {@code executor} stand in for the threads, as a simulation does. */
  public void runOn(Executor executor) {
    workers = executor;
  }

  /** Runs {@code verbs}, and then on the poller gives {@code then} what they threw, if anything. */
  public void run(Runnable verbs, Consumer<@Nullable Throwable> then) {
    if (workers == null) {
      then.accept(attempt(verbs));
      return;
    }
    outstanding++;
    AtomicBoolean begun = new AtomicBoolean();
    Runnable job =
        () -> {
          if (!begun.getAndSet(true)) {
            Throwable thrown = attempt(verbs);
            poller.execute(() -> onDone(then, thrown));
          }
        };
    try {
      workers.execute(job);
    } catch (OutOfMemoryError noThread) {
      job.run();
    }
  }

  private static @Nullable Throwable attempt(Runnable verbs) {
    try {
      verbs.run();
      return null;
    } catch (Throwable thrown) {
      return thrown;
    }
  }

  private void onDone(Consumer<@Nullable Throwable> then, @Nullable Throwable thrown) {
    poller.contain(() -> then.accept(thrown));
    if (--outstanding == 0 && whenIdle != null) {
      poller.contain(whenIdle);
    }
  }

  /** Runs later verbs at once. */
  void stop() {
    if (workers instanceof ForkJoinPool pool) {
      pool.shutdown();
    }
    workers = null;
  }

  /** Runs {@code last} when no other thread is using the fabric. */
  void whenIdle(Runnable last) {
    if (outstanding == 0) {
      poller.contain(last);
    } else {
      whenIdle = last;
    }
  }
}
