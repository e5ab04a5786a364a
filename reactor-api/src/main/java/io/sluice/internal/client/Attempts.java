package io.sluice.internal.client;

import io.sluice.SluiceException;
import io.sluice.internal.Failures;
import io.sluice.verbs.Address;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** The tries at one thing, such as a connect: one at a time, and each after the backoff. */
final class Attempts {
  private final Servers servers;
  private final Address address;
  private boolean underWay;
  private Disposable step = Disposables.disposed();
  private int failures;
  private long failedAtNanos;
  private long failedRound;

  /** The latest loss of the client's last connection that it has been tried since. */
  private long triedSince;

  /** Begins the attempt that waits for its backoff, if there is one. */
  private @Nullable Runnable waiting;

  private @Nullable SluiceException cause;

  Attempts(Servers servers, Address address) {
    this.servers = servers;
    this.address = address;
  }

  boolean isUnderWay() {
    return underWay;
  }

  /** Whether the last one failed, or what it gave has been lost since. */
  boolean hasFailed() {
    return failures > 0;
  }

  /** Why the last one failed, if it did. */
  @Nullable SluiceException cause() {
    return cause;
  }

  /** The calls that began to wait before this round of the queue have seen one fail. */
  long failedRound() {
    return failedRound > servers.lostRound() ? failedRound : 0;
  }

  <T> void start(Function<Address, Mono<T>> work, Consumer<T> onSuccess) {
    underWay = true;
    waiting = () -> begin(work, onSuccess);
    Scheduler clock = servers.network.clock(address);
    long wait =
        failures == 0 || isOverdue()
            ? 0
            : servers.network.backoffNanos(failures) - (now() - failedAtNanos);
    // A poller that has stopped runs no timer, and the attempt itself will say why.
    Mono<?> backoff =
        wait <= 0 ? Mono.empty() : Mono.delay(Duration.ofNanos(wait), clock).onErrorComplete();
    step = backoff.subscribe(null, null, () -> servers.change(this::stopWaiting));
  }

  /** In a rolling restart, this server is back by the time that the last other one leaves. */
  private boolean isOverdue() {
    return triedSince != servers.lostRound();
  }

  void hurryIfOverdue() {
    if (isOverdue()) {
      stopWaiting();
    }
  }

  private void stopWaiting() {
    Runnable next = waiting;
    waiting = null;
    step.dispose();
    if (next != null) {
      next.run();
    }
  }

  private <T> void begin(Function<Address, Mono<T>> work, Consumer<T> onSuccess) {
    triedSince = servers.lostRound();
    work.apply(address)
        .subscribe(
            result -> servers.change(() -> succeed(() -> onSuccess.accept(result))),
            failure -> servers.change(() -> fail(Failures.from(failure))));
  }

  private void succeed(Runnable onSuccess) {
    underWay = false;
    failures = 0;
    failedRound = 0;
    cause = null;
    onSuccess.run();
  }

  private void fail(SluiceException why) {
    underWay = false;
    cause = why;
    countFailure();
    if (!isOverdue()) {
      failedRound = servers.queue.nextRound();
    }
  }

  /** Even the first reconnect waits, so that a restarted server is not met by all at once. */
  void onLost() {
    triedSince = servers.lostRound();
    countFailure();
  }

  private void countFailure() {
    failures = Math.min(failures + 1, Long.SIZE);
    failedAtNanos = now();
  }

  private long now() {
    return servers.network.clock(address).now(TimeUnit.NANOSECONDS);
  }

  /** Begins no more. One that has begun still reports its result. */
  void stop() {
    underWay = false;
    waiting = null;
    step.dispose();
  }
}
