package io.sluice.perf.measure;

import io.sluice.Connection;
import io.sluice.latency.Stall;
import io.sluice.latency.Witness;
import io.sluice.perf.bench.Bench;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Nodes;
import java.time.Duration;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Has the server watch itself, and moves what it saw onto this machine's clock. */
final class RemoteWitness implements Witness {
  private static final int CLOCK_PROBES = 200;
  // Short enough that a run which a signal ends is saved, even if its server is frozen.
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** The server's clock less ours, which is wrong by at most half the round trip. */
  private record Skew(long atNanos, long nanos, long roundTripNanos) {}

  private final Connection connection;
  private Sinks.Many<Integer> run = Sinks.many().unicast().onBackpressureBuffer();
  private Flux<List<Stall>> reports = Flux.empty();
  private Skew before = new Skew(0, 0, 0);

  RemoteWitness(Connection connection) {
    this.connection = connection;
  }

  @Override
  public void begin() {
    run = Sinks.many().unicast().onBackpressureBuffer();
    reports = connection.channel(Bench.WATCH, run.asFlux()).cache();
    before = skew();
    reports.blockFirst();
  }

  @Override
  public void forget() {
    run.tryEmitNext(0);
  }

  @Override
  public List<Stall> end() {
    Skew after = skew();
    run.tryEmitComplete();
    // The clocks of two hosts drift apart by microseconds each second.
    double drift = (double) (after.nanos() - before.nanos()) / (after.atNanos() - before.atNanos());
    return Nodes.await(reports.last()).stream()
        .map(
            stall -> {
              long skew =
                  before.nanos()
                      + Math.round(
                          drift * (stall.startNanos() - before.nanos() - before.atNanos()));
              return new Stall(
                  stall.cause(), true, stall.startNanos() - skew, stall.endNanos() - skew);
            })
        .toList();
  }

  private Skew skew() {
    Mono<Skew> probe =
        Mono.defer(
            () -> {
              long asked = System.nanoTime();
              return connection
                  .call(Bench.CLOCK, 0)
                  .map(
                      there -> {
                        long roundTrip = System.nanoTime() - asked;
                        return new Skew(asked, there - asked - roundTrip / 2, roundTrip);
                      });
            });
    return Nodes.await(
        probe
            .repeat(CLOCK_PROBES)
            .take(Duration.ofMillis(200))
            .switchIfEmpty(
                probe.timeout(
                    PATIENCE, Mono.error(() -> new Failure("The server does not answer."))))
            .reduce((a, b) -> a.roundTripNanos() <= b.roundTripNanos() ? a : b));
  }
}
