package io.sluice.simulation.campaign;

import io.sluice.Client;
import io.sluice.ClientSettings;
import io.sluice.ErrorCode;
import io.sluice.Lifecycle;
import io.sluice.Node;
import io.sluice.Server;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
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
    Dice dice = world.dice;
    Excuses excuses = new Excuses(world.excuses);
    List<String> addresses = servers.stream().map(Machine::address).toList();
    ClientSettings.Builder settings = ClientSettings.builder();
    switch (dice.between(0, 3)) {
      case 0 -> settings.standby(addresses.toArray(String[]::new));
      case 1 -> settings.addresses(changing(addresses));
      default -> settings.addresses(addresses.toArray(String[]::new));
    }
    if (dice.oneIn(8)) {
      settings.queue(dice.between(1, 3));
      excuses.allowRefusal(ErrorCode.TOO_MANY_STREAMS);
    }
    boolean patient = dice.oneIn(8);
    Client client = node.client((patient ? settings.waitForReady() : settings).build());
    if (patient) {
      world.patientClients.add(client);
    }
    opened.add(client);
    diallers.add(new Dialler(client, servers, excuses));
    return diallers.getLast();
  }

  /** A few lists of one address each, and then all of them. */
  private Flux<List<String>> changing(List<String> addresses) {
    return Flux.range(0, world.dice.between(1, 4))
        .map(_ -> List.of(world.dice.pick(addresses)))
        .concatWithValues(addresses)
        .concatMap(list -> Mono.just(list).delayElement(world.dice.micros(60), scheduler));
  }

  @Override
  public String toString() {
    return machine.host.name();
  }
}
