package io.sluice.internal.node;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.internal.Failures;
import io.sluice.internal.Outcome;
import io.sluice.verbs.Address;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.Mono;

/**
 * Looks host names up on threads of its own, since a user's pool may be full of callers that wait
 * for the result. Those who ask for the same address share a look-up, so one that hangs holds one
 * thread. Any thread.
 */
final class Resolver {
  private static final int MAX_THREADS = 16;
  private static final int MAX_WAITING = 4096;
  private static final long IDLE_MILLIS = 100;

  private final Map<Address, LookUp> underWay = new ConcurrentHashMap<>();
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          MAX_THREADS,
          MAX_THREADS,
          IDLE_MILLIS,
          TimeUnit.MILLISECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING),
          Thread.ofPlatform().daemon().name("sluice-resolver").factory());

  Resolver() {
    threads.allowCoreThreadTimeOut(true);
  }

  static SluiceException timedOut(Address address, Duration timeout) {
    return Failures.neverRan(
        ErrorCode.UNAVAILABLE,
        "The host of %s was not looked up within %d ms. Check the name service, or raise connectTimeout."
            .formatted(address, timeout.toMillis()));
  }

  /** Starts to look the host up, or joins those who wait for it. */
  Mono<List<Address>> resolve(Address address) {
    LookUp fresh = new LookUp(address);
    LookUp running = underWay.putIfAbsent(address, fresh);
    if (running != null) {
      return running.result();
    }
    try {
      threads.execute(fresh);
    } catch (RejectedExecutionException full) {
      fresh.fail(
          Failures.neverRan(
              ErrorCode.LIMIT_REACHED,
              MAX_WAITING
                  + " host names already wait to be looked up. Check the name service, or use IP addresses."));
    } catch (OutOfMemoryError noThread) {
      fresh.fail(noThread);
    }
    return fresh.result();
  }

  private final class LookUp implements Runnable {
    private final Address address;
    private final Outcome outcome = new Outcome();
    private List<Address> found = List.of();

    LookUp(Address address) {
      this.address = address;
    }

    Mono<List<Address>> result() {
      return outcome.asMono().then(Mono.fromSupplier(() -> found));
    }

    @Override
    public void run() {
      try {
        found = address.resolveAll();
        underWay.remove(address, this);
        outcome.complete();
      } catch (Throwable thrown) {
        fail(thrown);
      }
    }

    void fail(Throwable cause) {
      underWay.remove(address, this);
      outcome.fail(DefaultNode.neverRan(cause));
    }
  }
}
