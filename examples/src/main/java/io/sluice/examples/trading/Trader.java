package io.sluice.examples.trading;

import io.sluice.Caller;
import io.sluice.ClientSettings;
import io.sluice.Node;
import io.sluice.Settings;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Keeps many orders open until its input ends, and prints the decision on each. */
public final class Trader {
  private Trader() {}

  /**
   * Takes how many orders to keep open, and the addresses of the active gateway and its standbys.
   */
  public static void main(String[] arguments) throws IOException {
    int callers = Integer.parseInt(arguments[0]);
    AtomicBoolean trading = new AtomicBoolean(true);
    try (Node node = Node.create(Settings.builder().maxStreams(4096).build())) {
      Caller gateway =
          node.client(
                  ClientSettings.builder()
                      .standby(Arrays.copyOfRange(arguments, 1, arguments.length))
                      .waitForReady()
                      .build())
              .withDeadline(Duration.ofMinutes(1));
      CompletableFuture<Void> orders =
          Flux.range(0, callers)
              .flatMap(_ -> Mono.defer(() -> place(gateway)).repeat(trading::get), callers)
              .publishOn(Schedulers.boundedElastic())
              .doOnNext(System.out::println)
              .then()
              .toFuture();

      System.in.transferTo(OutputStream.nullOutputStream());
      trading.set(false);
      orders.join();
    }
  }

  private static Mono<String> place(Caller gateway) {
    Trading.Order order = new Trading.Order(UUID.randomUUID(), Trading.SYMBOL, 100);
    return gateway
        .call(Trading.PLACE, order)
        .map(
            decision ->
                switch (decision) {
                  case Trading.Filled _ -> "filled " + order.id();
                  case Trading.Rejected(String reason) -> "rejected " + order.id() + ": " + reason;
                  case Trading.InDoubt(String reason) -> "in doubt " + order.id() + ": " + reason;
                })
        .onErrorResume(failure -> Mono.just("failed " + order.id() + ": " + failure.getMessage()));
  }
}
