package io.sluice.examples.trading;

import io.sluice.Codec;
import io.sluice.Node;
import io.sluice.Route;
import io.sluice.Server;
import io.sluice.Service;
import io.sluice.Topic;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;

/** The messages and routes that the processes share. */
final class Trading {
  record Tick(String symbol, BigDecimal price, Instant time) {}

  record Order(UUID id, String symbol, int quantity) {}

  record PricedOrder(Order order, BigDecimal price) {}

  sealed interface Decision {}

  record Filled(BigDecimal price) implements Decision {}

  record Rejected(String reason) implements Decision {}

  /** Its risk server died with the order, which may or may not have been booked. */
  record InDoubt(String reason) implements Decision {}

  static final String SYMBOL = "ACME";
  static final Codec<Tick> TICK = Codec.record(Tick.class);
  static final Route.Stream<String, Topic.Delivery<Tick>> TICKS =
      Route.topic("ticks", Codec.utf8(), TICK);
  static final Route.Call<Order, Decision> PLACE =
      Route.call("place", Codec.record(Order.class), Codec.record(Decision.class));
  static final Route.Call<PricedOrder, Decision> CHECK =
      Route.call("check", Codec.record(PricedOrder.class), Codec.record(Decision.class));

  private static final Duration GRACE = Duration.ofSeconds(30);

  private Trading() {}

  /** Serves until the process is told to stop, and then finishes the calls that it has. */
  static void serve(Node node, String address, Service service) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> node.shutdown(GRACE).block()));
    node.serve(address, service)
        .doOnNext(server -> System.out.println("listening on " + server.address()))
        .flatMap(Server::onClose)
        .block();
  }
}
