package io.sluice.simulation.campaign;

import io.sluice.Client;
import io.sluice.Lifecycle;
import io.sluice.Node;
import io.sluice.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.scheduler.Scheduler;

/** A machine's process, from its start until it crashes. */
final class Life {
  /** A client, the machines that it calls, and the errors that closing it has caused. */
  record Dialler(Client client, List<Machine> servers, Excuses excuses) {}

  final Machine machine;
  final Node node;
  final Server server;
  final List<Dialler> diallers = new ArrayList<>();
  final List<Lifecycle> opened = new ArrayList<>();
  boolean closing;

  /** The one-way handlers that are at work, on its server's connections and in all. */
  int oneWaysOfServer;

  int oneWays;

  private final World world;
  private final Scheduler scheduler;

  Life(World world, Machine machine, Server server) {
    this.world = world;
    this.machine = machine;
    this.server = server;
    node = machine.host.node();
    scheduler = machine.host.scheduler();
    opened.add(server);
  }

  boolean isUp() {
    return machine.host.isUp() && machine.host.node().equals(node);
  }

  /** Runs a task in this process, on a thread that is not a poller's. */
  void later(Duration delay, Runnable task) {
    on(scheduler, delay, task);
  }

  void on(Scheduler chosen, Duration delay, Runnable task) {
    AtomicBoolean ran = new AtomicBoolean();
    Runnable noted =
        () -> {
          ran.set(true);
          task.run();
        };
    if (delay.isZero()) {
      chosen.schedule(noted);
    } else {
      chosen.schedule(noted, delay.toNanos(), TimeUnit.NANOSECONDS);
    }
    world.ledger.expect(
        Ledger.Due.PROMPTLY, Invariant.EVERYTHING_ENDS, "a task", () -> ran.get() || !isUp());
  }

  void soon(Runnable task) {
    later(Duration.ZERO, task);
  }

  /** A client of exactly these servers, which is usually the one made before. */
  Dialler dialler(List<Machine> servers) {
    return diallers.stream()
        .filter(dialler -> dialler.servers().equals(servers) && !world.dice.oneIn(8))
        .findFirst()
        .orElseGet(() -> newDialler(servers));
  }

  Dialler newDialler(List<Machine> servers) {
    Client client = node.client(servers.stream().map(Machine::address).toArray(String[]::new));
    opened.add(client);
    diallers.add(new Dialler(client, servers, new Excuses(world.excuses)));
    return diallers.getLast();
  }

  @Override
  public String toString() {
    return machine.host.name();
  }
}
