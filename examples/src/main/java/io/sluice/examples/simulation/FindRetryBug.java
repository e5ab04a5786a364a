package io.sluice.examples.simulation;

import static java.util.Objects.requireNonNull;

import io.sluice.Client;
import io.sluice.Service;
import io.sluice.simulation.Host;
import io.sluice.simulation.Simulation;
import java.time.Duration;
import java.util.stream.LongStream;
import reactor.core.publisher.Flux;

/** Tries seeds until the bank charges twice, then replays that seed with its trace. */
public final class FindRetryBug {
  private static final int PAYMENTS = 3;
  static final long OWED = PAYMENTS * Bank.PRICE;

  private FindRetryBug() {}

  /** Pays a few times while the link fails at a random moment, and returns the total charged. */
  static long payThroughAPartition(Simulation simulation, Service service) {
    Host bank = simulation.host("bank", node -> node.serve("sim://bank", service));
    Host shop = simulation.host("shop");
    Client client = shop.node().client("sim://bank");

    Duration cut = Duration.ofNanos(simulation.random().nextLong(200_000));
    simulation.after(cut, () -> simulation.partition(bank, shop));
    simulation.after(cut.plusMillis(120), simulation::heal);

    return requireNonNull(
        simulation.await(Flux.range(1, PAYMENTS).concatMap(id -> Bank.pay(client, id)).last()));
  }

  private static boolean overcharges(long seed) {
    try (Simulation simulation = new Simulation(seed)) {
      return payThroughAPartition(simulation, new Bank().naive()) != OWED;
    }
  }

  public static void main(String[] arguments) {
    long seed =
        LongStream.range(0, 1000).filter(FindRetryBug::overcharges).findFirst().orElseThrow();
    try (Simulation simulation = new Simulation(seed)) {
      simulation.trace(System.out::println);
      long charged = payThroughAPartition(simulation, new Bank().naive());
      System.out.printf("Seed %d charged %d, not %d.%n", seed, charged, OWED);
    }
  }
}
