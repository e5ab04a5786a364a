package io.sluice.examples.trading;

import io.sluice.Node;
import io.sluice.Service;
import java.math.BigDecimal;
import java.time.Duration;

/** Checks and books orders, with work that blocks. */
public final class RiskServer {
  private static final BigDecimal LIMIT = BigDecimal.valueOf(1_000_000);
  private static final Duration DATABASE_DELAY = Duration.ofMillis(300);

  private RiskServer() {}

  /** Takes the address to listen on. */
  public static void main(String[] arguments) {
    Trading.serve(
        Node.create(),
        arguments[0],
        Service.builder().blockingCall(Trading.CHECK, (_, order) -> book(order)).build());
  }

  private static Trading.Decision book(Trading.PricedOrder priced) throws InterruptedException {
    if (priced.price().multiply(BigDecimal.valueOf(priced.order().quantity())).compareTo(LIMIT)
        > 0) {
      return new Trading.Rejected("over the limit");
    }
    Thread.sleep(DATABASE_DELAY);
    System.out.println("booked " + priced.order().id());
    return new Trading.Filled(priced.price());
  }
}
