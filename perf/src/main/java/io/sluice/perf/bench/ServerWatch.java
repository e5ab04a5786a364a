package io.sluice.perf.bench;

import io.sluice.latency.PauseWitness;
import io.sluice.latency.Stall;
import io.sluice.latency.ThreadWitness;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Watches the server's JVM and poller for the length of one client's run. */
final class ServerWatch implements Runnable {
  // Of one message, and far more than a client can match with its slow requests.
  private static final int MAX_STALLS = 100_000;

  private final Scheduler poller;
  private final boolean spins;
  private final PauseWitness pauses = new PauseWitness();
  private final ThreadWitness turns = new ThreadWitness();
  private volatile boolean ended;

  ServerWatch(Scheduler poller, boolean spins) {
    this.poller = poller;
    this.spins = spins;
  }

  Flux<List<Stall>> during(Flux<?> run) {
    return Flux.concat(
            offPoller(this::begin),
            // The run signals on the poller, so no turn is under way when the stalls are touched.
            run.doOnNext(_ -> turns.forget())
                .then(Mono.fromRunnable(() -> ended = true))
                .then(offPoller(this::end)))
        .doFinally(_ -> offPoller(this::release).onErrorComplete().subscribe());
  }

  private static <T> Mono<T> offPoller(Callable<T> blocking) {
    return Mono.fromCallable(blocking).subscribeOn(Schedulers.boundedElastic());
  }

  private synchronized List<Stall> begin() {
    if (!ended) {
      pauses.begin();
      if (spins) {
        poller.schedule(this);
      }
    }
    return List.of();
  }

  @Override
  public void run() {
    if (!ended) {
      turns.turn(System.nanoTime());
      poller.schedule(this);
    }
  }

  private List<Stall> end() {
    return Stream.concat(release().stream(), turns.end().stream())
        .sorted(Comparator.comparingLong(stall -> stall.startNanos() - stall.endNanos()))
        .limit(MAX_STALLS)
        .toList();
  }

  private synchronized List<Stall> release() {
    ended = true;
    return pauses.end();
  }
}
