package io.sluice.perf.measure;

import io.sluice.Connection;
import io.sluice.Counter;
import io.sluice.Counters;
import io.sluice.Node;
import io.sluice.latency.Cause;
import io.sluice.latency.Generator;
import io.sluice.latency.Load;
import io.sluice.latency.Measurement;
import io.sluice.latency.Run;
import io.sluice.perf.bench.Bench;
import io.sluice.perf.cli.Failure;
import io.sluice.perf.cli.Formats;
import io.sluice.perf.cli.Nodes;
import io.sluice.perf.cli.Tty;
import io.sluice.perf.cli.Warmup;
import io.sluice.verbs.Address;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import reactor.core.Disposable;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/** Measures round trips to {@code sluice serve}, with the generator on the node's one poller. */
public final class Pinger {
  private static final Duration REDRAW = Duration.ofMillis(500);
  private static final Map<Cause, Counter> STALL_COUNTERS =
      Map.of(
          Cause.NO_DEMAND,
          Counter.NO_DEMAND_NANOS,
          Cause.NO_PEER_CREDIT,
          Counter.NO_PEER_CREDIT_NANOS,
          Cause.NO_CQ_CREDIT,
          Counter.NO_CQ_CREDIT_NANOS);

  /** A run, and the warm-up that came before its measured part. */
  record WarmedRun(Run run, Warmup warmup) {}

  private final Node node;
  private final Address address;
  private final boolean spins;
  private final boolean findsCauses;
  private final List<Connection> connections = new ArrayList<>();
  private final CompileTime compileTime;
  private final Sinks.One<String> stopped = Sinks.one();

  /**
   * Connects, and checks that the peer is {@code sluice serve}. The connections end with the node.
   */
  public Pinger(
      Node node, Address address, int connectionCount, boolean spins, boolean findsCauses) {
    this.node = node;
    this.address = address;
    this.spins = spins;
    this.findsCauses = findsCauses;
    for (int i = 0; i < connectionCount; i++) {
      Connection connection = Nodes.connect(node, address, "serve");
      connection
          .onClose()
          .subscribe(
              null,
              e -> stop(address + " was lost. " + Failure.describe(e)),
              () -> stop(address + " closed the connection."));
      connections.add(connection);
    }
    Nodes.expecting("serve", address, connections.getFirst().call(Bench.CLOCK, 0)).block();
    compileTime = new CompileTime(connections.getFirst());
  }

  /** Ends the run under way, and any later one, for this reason. Any thread. */
  void stop(String reason) {
    stopped.tryEmitValue(reason);
  }

  boolean isStopped() {
    return stopped.asMono().toFuture().isDone();
  }

  /** Blocks for one run, showing a live line on a terminal. {@code onStart} runs as it begins. */
  public Run run(PingOperation operation, int size, Load load, Runnable onStart) {
    return run(operation, size, load, false, onStart).run();
  }

  /** The same. With {@code untilCompilersRest}, the load's warm-up is only a limit. */
  WarmedRun run(
      PingOperation operation, int size, Load load, boolean untilCompilersRest, Runnable onStart) {
    List<PingOperation.Prepared> prepared =
        connections.stream().map(connection -> operation.prepare(node, connection, size)).toList();
    Generator generator =
        Generator.calling(prepared.stream().map(PingOperation.Prepared::call).toList())
            .label("address", address)
            .label("op", operation)
            .label("size", Formats.bytes(size))
            .label("idle", spins ? "spin" : "sleep");
    if (findsCauses) {
      watchStalls(generator, connections).watch(new RemoteWitness(connections.getFirst()));
    } else {
      generator.withoutJvmWatch();
    }
    Measurement measurement = generator.start(load.withMaxInFlight(operation.maxInFlight(size)));
    onStart.run();
    Scheduler poller = connections.getFirst().scheduler();
    Disposable stopping = stopped.asMono().subscribe(measurement::stop);
    try {
      if (spins) {
        measurement.spinOn(poller);
      } else {
        measurement.sleepOn(poller);
      }
      Warmup warmup =
          untilCompilersRest
              ? warmUp(measurement, load)
              : new Warmup(load.warmup(), Warmup.EndReason.TIME_GIVEN);
      while (!measurement.isOver()) {
        follow(measurement, load, Duration.ofDays(1));
      }
      Run run = measurement.result();
      return new WarmedRun(run, asItRan(warmup, run.load().warmup()));
    } finally {
      Tty.clear();
      stopping.dispose();
      prepared.forEach(each -> each.resources().dispose());
    }
  }

  /** The load goes on for a moment after the compilers rest, and may end before a given time. */
  private static Warmup asItRan(Warmup planned, Duration ran) {
    return switch (planned.ending()) {
      case COMPILERS_RESTED -> new Warmup(ran, planned.ending());
      case TIME_GIVEN ->
          ran.equals(planned.time()) ? planned : new Warmup(ran, Warmup.EndReason.LOAD_ENDED);
      case LIMIT_HIT, LOAD_ENDED -> planned;
    };
  }

  static Generator watchStalls(Generator generator, List<Connection> connections) {
    for (Connection connection : connections) {
      Counters counters = connection.counters();
      STALL_COUNTERS.forEach(
          (cause, counter) -> generator.watch(cause, () -> counters.get(counter)));
    }
    return generator;
  }

  private Warmup warmUp(Measurement measurement, Load load) {
    Warmup warmup =
        Warmup.untilCompilersRest(
            load.warmup(), compileTime, time -> follow(measurement, load, time));
    measurement.endWarmup();
    return warmup;
  }

  /** Draws the live line for this long. Returns false as soon as the run is over. */
  private static boolean follow(Measurement measurement, Load load, Duration time) {
    // With no line to draw, this thread stays asleep and off the pollers' cores.
    long draws = Tty.isPresent() ? Math.max(1, time.dividedBy(REDRAW)) : 1;
    try {
      for (long i = 0; i < draws && !measurement.await(time.dividedBy(draws)); i++) {
        Measurement.Progress progress = measurement.progress();
        Tty.show(
            Formats.format(
                "%s, %s: %,d replies, p99 %s",
                load,
                progress.warmingUp() ? "warming up" : "measuring",
                progress.received(),
                Formats.time((double) progress.recentP99Nanos())));
      }
      return !measurement.isOver();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("The run was interrupted.", e);
    }
  }
}
