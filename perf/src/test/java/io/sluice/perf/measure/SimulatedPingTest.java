package io.sluice.perf.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Settings;
import io.sluice.fabrics.SimulatedNetwork;
import io.sluice.internal.node.DefaultNode;
import io.sluice.internal.node.NodeSettings;
import io.sluice.internal.node.Pollers;
import io.sluice.latency.Blame;
import io.sluice.latency.Cause;
import io.sluice.latency.Generator;
import io.sluice.latency.Load;
import io.sluice.latency.Measurement;
import io.sluice.latency.Run;
import io.sluice.perf.bench.BenchService;
import io.sluice.transport.poller.Poller;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.Scheme;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** The real stack and {@code ping}'s echo, on {@code sim://} and a virtual clock. */
class SimulatedPingTest {
  private static final long MICRO = 1_000;
  private static final long MILLI = 1_000_000;

  private long now;
  private final SimulatedNetwork network = new SimulatedNetwork(1, () -> now, LinkLayer.ROCE);
  private final Poller client = new Poller(network.host("client").open(), () -> now);
  private final Poller server = new Poller(network.host("server").open(), () -> now);
  private boolean serverRuns = true;
  private Connection connection;

  @BeforeEach
  void connect() {
    client.onStart();
    server.onStart();
    Node serving = nodeOn(server);
    serving.serve("sim://bench", BenchService.on(serving, false).build()).subscribe();
    runUntil(() -> now > 0);
    nodeOn(client).connect("sim://bench").subscribe(opened -> connection = opened);
    runUntil(() -> connection != null);
  }

  @Test
  void thePercentilesOfAKnownDelayAreReported() {
    // One draw for all of a round trip's packets, or a reply could queue behind an acknowledgement.
    Random random = new Random(1);
    long[] oneWay = {0};
    network.latency(_ -> oneWay[0]);

    Run run =
        measure(
            Load.even(500).withDuration(Duration.ofSeconds(40)),
            () ->
                oneWay[0] =
                    random.nextLong(5 * MICRO, 55 * MICRO)
                        + random.nextLong(5 * MICRO, 55 * MICRO));

    assertThat(run.problems()).isEmpty();
    assertThat(run.received()).isEqualTo(20_000);
    for (double percentile : new double[] {50, 90, 99, 99.9}) {
      // The sum of two uniform delays is triangular.
      long expected = (long) ((220 - 100 * Math.sqrt(2 * (1 - percentile / 100))) * MICRO);
      assertThat(run.percentileNanos(percentile))
          .as("p" + percentile)
          .isCloseTo(expected, withinPercentage(2));
    }
  }

  @Test
  void withheldCompletionsAreNamedAsNoCqCredit() {
    at(400, network.host("client")::withholdSendCompletions);
    at(600, network.host("client")::releaseCompletions);
    expectStallOf(Cause.NO_CQ_CREDIT);
  }

  @Test
  void aPeerThatPostsNoReceivesIsNamedAsNoPeerCredit() {
    at(400, () -> serverRuns = false);
    at(600, () -> serverRuns = true);
    expectStallOf(Cause.NO_PEER_CREDIT);
  }

  private void expectStallOf(Cause cause) {
    network.latency(_ -> 5 * MICRO);

    Run run = measure(Load.even(2000).withDuration(Duration.ofSeconds(1)), () -> {});

    assertThat(run.problems()).isEmpty();
    assertThat(run.percentileNanos(99)).isBetween(170 * MILLI, 200 * MILLI);
    assertThat(run.causes()).extracting(Blame::cause).containsExactly(cause);
  }

  private void at(long millis, Runnable fault) {
    connection.scheduler().schedule(fault, millis, TimeUnit.MILLISECONDS);
  }

  private Run measure(Load load, Runnable beforeEach) {
    Echo echo = new Echo(connection, 64);
    Measurement measurement =
        Pinger.watchStalls(
                Generator.calling(
                    () -> {
                      beforeEach.run();
                      return echo;
                    }),
                List.of(connection))
            .clock(() -> now)
            .start(load.withWarmup(Duration.ofMillis(100)))
            .sleepOn(connection.scheduler());
    runUntil(measurement::isOver);
    return measurement.result();
  }

  private void runUntil(BooleanSupplier done) {
    while (!done.getAsBoolean()) {
      if (network.deliverDue() + client.doAllWork() + (serverRuns ? server.doAllWork() : 0) == 0) {
        long timer =
            Math.min(client.nextDeadline(), serverRuns ? server.nextDeadline() : Long.MAX_VALUE);
        now += Math.clamp(Math.min(network.nanosUntilDue(), timer - now), 1, MILLI);
      }
    }
  }

  private static Node nodeOn(Poller poller) {
    return new DefaultNode(
        NodeSettings.of(Settings.builder().build()),
        new Pollers() {
          @Override
          public Poller next(Scheme scheme) {
            return poller;
          }

          @Override
          public RandomGenerator random() {
            return new Random(1);
          }

          @Override
          public Mono<Void> stop() {
            return Mono.empty();
          }
        });
  }
}
