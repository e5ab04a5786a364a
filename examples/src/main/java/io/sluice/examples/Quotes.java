package io.sluice.examples;

import io.sluice.Caller;
import io.sluice.Codec;
import io.sluice.Node;
import io.sluice.Route;
import io.sluice.Server;
import io.sluice.Service;
import io.sluice.SluiceException;
import java.time.Duration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A request/response service. A deadline that passes fails the call and cancels its handler. */
public final class Quotes {
  private static final Route.Call<String, Double> PRICE =
      Route.call("price", Codec.utf8(), Codec.float64());
  private static final int NO_SUCH_SYMBOL = 404;

  private Quotes() {}

  /** Takes an address, by default {@code shm://quotes}. */
  public static void main(String[] arguments) {
    String address = arguments.length > 0 ? arguments[0] : "shm://quotes";
    Service quotes = Service.builder().call(PRICE, (_, symbol) -> lookUp(symbol)).build();

    try (Node server = Node.create();
        Node client = Node.create()) {
      server
          .serve(address, quotes)
          .map(Server::address)
          .map(client::client)
          .flatMapMany(
              caller ->
                  Flux.concat(
                      // The first call's deadline also covers connecting.
                      ask(caller, "ACME", Duration.ofSeconds(30)),
                      ask(caller, "NOPE", Duration.ofSeconds(30)),
                      ask(caller, "SLOW", Duration.ofMillis(500))))
          .doOnNext(System.out::println)
          .blockLast();
    }
  }

  private static Mono<Double> lookUp(String symbol) {
    return switch (symbol) {
      case "ACME" -> Mono.just(101.5);
      case "SLOW" ->
          Mono.just(7.25)
              .delayElement(Duration.ofMinutes(1))
              .doOnCancel(() -> System.out.println("The server stopped looking for SLOW."));
      default -> Mono.error(SluiceException.application(NO_SUCH_SYMBOL, "no such symbol"));
    };
  }

  private static Mono<String> ask(Caller caller, String symbol, Duration deadline) {
    return caller
        .withDeadline(deadline)
        .call(PRICE, symbol)
        .map(price -> symbol + " is at " + price + ".")
        .onErrorResume(SluiceException.class, e -> Mono.just(symbol + " failed: " + explain(e)));
  }

  private static String explain(SluiceException failure) {
    return switch (failure.code()) {
      case APPLICATION -> failure.getMessage() + " (" + failure.applicationCode() + ").";
      case DEADLINE_EXCEEDED -> "no answer in time.";
      default -> String.valueOf(failure.getMessage());
    };
  }
}
