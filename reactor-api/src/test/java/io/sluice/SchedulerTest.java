package io.sluice;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.logging.Level;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** A connection's scheduler keeps the conventions of Reactor's own. */
class SchedulerTest {
  private static final String HOOK = "SchedulerTest";

  private final SteppedNetwork network = SteppedNetwork.on(SteppedNetwork.Port.WIRE);
  private final Scheduler scheduler =
      network.pair(Settings.builder(), Service.builder().build()).client().scheduler();
  private final List<String> runs = new ArrayList<>();

  @AfterEach
  void removeHooks() {
    Schedulers.resetOnScheduleHook(HOOK);
    Schedulers.resetOnHandleError(HOOK);
  }

  private Runnable task(String name) {
    return () -> runs.add(name);
  }

  @Test
  void eachSubmissionOfATaskHasAHandleOfItsOwn() {
    List<Disposable> handles = new ArrayList<>();
    handles.add(
        scheduler.schedule(
            new Runnable() {
              @Override
              public void run() {
                runs.add("run");
                handles.add(scheduler.schedule(this));
                handles.get(runs.size() < 3 ? runs.size() - 1 : runs.size()).dispose();
              }
            }));

    network.settle();

    assertThat(runs).hasSize(3);
    assertThat(handles).hasSize(4).allMatch(Disposable::isDisposed);
  }

  @Test
  void aHandleIsDisposedOnceItsTaskHasRunAndNotBefore() {
    Disposable now = scheduler.schedule(task("now"));
    Disposable later = scheduler.schedule(task("later"), 1, MILLISECONDS);
    Disposable periodic = scheduler.schedulePeriodically(task("periodic"), 2, 2, MILLISECONDS);
    assertThat(List.of(now, later, periodic)).noneMatch(Disposable::isDisposed);

    network.advance(Duration.ofMillis(5));
    assertThat(List.of(now, later)).allMatch(Disposable::isDisposed);
    assertThat(periodic.isDisposed()).isFalse();
    periodic.dispose();
    network.advance(Duration.ofMillis(5));

    assertThat(runs).containsExactly("now", "later", "periodic", "periodic");
  }

  @Test
  void everyKindOfTaskPassesThroughTheScheduleHooks() {
    Thread test = Thread.currentThread();
    Schedulers.onScheduleHook(
        HOOK, task -> Thread.currentThread().equals(test) ? task("hooked") : task);
    Scheduler.Worker worker = scheduler.createWorker();
    scheduler.schedule(task("bare"));
    scheduler.schedule(task("bare"), 1, MILLISECONDS);
    scheduler.schedulePeriodically(task("bare"), 1, 100, MILLISECONDS);
    worker.schedule(task("bare"));
    worker.schedule(task("bare"), 1, MILLISECONDS);
    worker.schedulePeriodically(task("bare"), 1, 100, MILLISECONDS);

    network.advance(Duration.ofMillis(2));

    assertThat(runs).hasSize(6).containsOnly("hooked");
  }

  @Test
  void aFailureIsLoggedAndHookedAndAPeriodicTaskGoesOn() {
    List<Throwable> handled = new CopyOnWriteArrayList<>();
    Schedulers.onHandleError(HOOK, (_, failure) -> handled.add(failure));
    Error failure = new StackOverflowError("planted");

    try (Logs logs = new Logs("io.sluice.poller")) {
      scheduler.schedulePeriodically(
          () -> {
            throw failure;
          },
          1,
          1,
          MILLISECONDS);
      network.advance(Duration.ofMillis(3));

      assertThat(handled).containsExactly(failure, failure, failure);
      assertThat(logs.at(Level.SEVERE)).hasSize(3);
    }
  }

  @Test
  void aWorkerRunsItsTasksInOrderFromWhicheverThread() {
    Scheduler.Worker worker = scheduler.createWorker();
    CompletableFuture.runAsync(() -> worker.schedule(task("foreign"))).join();
    worker.schedule(task("no delay"), 0, MILLISECONDS);
    worker.schedule(task("local"));

    network.settle();

    assertThat(runs).containsExactly("foreign", "no delay", "local");
  }

  @Test
  void tasksWithOneDelayKeepTheirOrderOnARealClock() {
    try (Rig rig = new Rig("shm")) {
      Scheduler poller = rig.pair().client().scheduler();
      Flux<Integer> numbers = Flux.range(0, 5000);

      for (int round = 0; round < 20; round++) {
        assertThat(Rig.await(numbers.delaySequence(Duration.ofMillis(2), poller).collectList()))
            .hasSize(5000)
            .isSorted();
      }
    }
  }

  @Test
  void aDisposedWorkerDropsItsTasksAndRejectsMore() {
    Scheduler.Worker worker = scheduler.createWorker();
    Disposable later = worker.schedule(task("later"), 1, MILLISECONDS);
    network.settle();
    Disposable now = worker.schedule(task("now"));
    scheduler.schedule(task("another's"), 1, MILLISECONDS);

    worker.dispose();
    network.advance(Duration.ofMillis(2));

    assertThat(runs).containsExactly("another's");
    assertThat(List.of(now, later)).allMatch(Disposable::isDisposed);
    assertThatThrownBy(() -> worker.schedule(task("late"))).isSameAs(Exceptions.failWithRejected());
  }

  @Test
  void aClosedNodeRejectsTasks() {
    Disposable later = scheduler.schedule(task("later"), Long.MAX_VALUE, MILLISECONDS);
    network.advance(Duration.ofSeconds(1));

    network.stop("client");

    assertThat(runs).isEmpty();
    assertThat(List.of(scheduler, later)).allMatch(Disposable::isDisposed);
    assertThatThrownBy(() -> scheduler.schedule(task("late")))
        .isInstanceOf(RejectedExecutionException.class);
  }
}
