package io.sluice.examples.trading;

import io.sluice.Caller;
import io.sluice.Client;
import io.sluice.ClientSettings;
import io.sluice.Node;
import io.sluice.Service;
import io.sluice.Settings;
import io.sluice.SluiceException;
import io.sluice.Topic;
import java.util.Arrays;
import reactor.core.publisher.Mono;

/** Prices each order, and has whichever risk server is least busy check it. */
public final class Gateway {
  private Gateway() {}

  /** Takes the address to listen on, the feed's, and then those of the risk servers. */
  public static void main(String[] arguments) {
    Node node = Node.create(Settings.builder().maxStreams(4096).build());
    Mono<Trading.Tick> lastTick =
        Topic.follow(
                node.client(arguments[1]), Trading.TICKS, Trading.SYMBOL, Topic.Position.latest())
            .map(Topic.Delivery::message)
            .cache(1)
            .next();
    Client risk =
        node.client(
            ClientSettings.builder()
                .addresses(Arrays.copyOfRange(arguments, 2, arguments.length))
                .waitForReady()
                .build());
    risk.states().subscribe(state -> System.out.println("risk is " + state));

    Service orders =
        Service.builder()
            .call(
                Trading.PLACE,
                (call, order) ->
                    lastTick.flatMap(
                        tick ->
                            check(
                                call.timeLeft().map(risk::withDeadline).orElse(risk),
                                new Trading.PricedOrder(order, tick.price()))))
            .build();
    Trading.serve(node, arguments[0], orders);
  }

  private static Mono<Trading.Decision> check(Caller risk, Trading.PricedOrder order) {
    return risk.call(Trading.CHECK, order)
        .onErrorResume(
            SluiceException.class,
            failure ->
                Mono.just(
                    failure.neverRan()
                        ? new Trading.Rejected(failure.code().name())
                        : new Trading.InDoubt(failure.code().name())));
  }
}
