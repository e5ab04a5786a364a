package io.sluice.examples.trading;

import io.sluice.Node;
import io.sluice.Topic;

/** Shows every hundredth price, and every gap. */
public final class Ticker {
  private Ticker() {}

  /** Takes the feed's address. */
  public static void main(String[] arguments) {
    try (Node node = Node.create()) {
      Topic.follow(
              node.client(arguments[0]), Trading.TICKS, Trading.SYMBOL, Topic.Position.latest())
          .doOnNext(Ticker::show)
          .blockLast();
    }
  }

  private static void show(Topic.Delivery<Trading.Tick> tick) {
    if (tick.missed() == Topic.Delivery.UNKNOWN) {
      System.out.println("the feed has restarted");
    } else if (tick.missed() > 0) {
      System.out.println("missed " + tick.missed());
    }
    if (tick.sequence() % 100 == 0) {
      System.out.println("tick " + tick.sequence() + " at " + tick.message().price());
    }
  }
}
