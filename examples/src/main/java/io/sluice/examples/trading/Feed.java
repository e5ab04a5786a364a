package io.sluice.examples.trading;

import io.sluice.Node;
import io.sluice.Service;
import io.sluice.Topic;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import reactor.core.publisher.Flux;

/** Publishes a price every millisecond. */
public final class Feed {
  private Feed() {}

  /** Takes the address to listen on. */
  public static void main(String[] arguments) {
    Topic<Trading.Tick> prices = Topic.dropping(Trading.TICK, 8192);
    Flux.interval(Duration.ofMillis(1))
        .onBackpressureDrop()
        .map(
            step ->
                new Trading.Tick(
                    Trading.SYMBOL, BigDecimal.valueOf(10_000 + step % 100, 2), Instant.now()))
        .as(prices::publishAndEnd)
        .subscribe();

    Trading.serve(
        Node.create(),
        arguments[0],
        Service.builder().stream(Trading.TICKS, (_, _) -> prices.deliveries()).build());
  }
}
