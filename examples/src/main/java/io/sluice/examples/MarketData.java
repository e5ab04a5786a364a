package io.sluice.examples;

import io.sluice.Codec;
import io.sluice.Node;
import io.sluice.Route;
import io.sluice.Server;
import io.sluice.Service;
import io.sluice.Topic;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A feed of prices with a fast subscriber and a slow one. The slow one loses old ticks and is told
 * how many; it holds up neither the feed nor the fast one.
 */
public final class MarketData {
  private static final int BURSTS = 100;
  private static final int TICKS_PER_BURST = 500;

  private record Tick(long sequence, double price) {}

  private static final Codec<Tick> TICK = new TickCodec();
  private static final Route.Stream<String, Topic.Delivery<Tick>> TICKS =
      Route.topic("ticks", Codec.utf8(), TICK);

  private MarketData() {}

  /** Takes an address, by default {@code shm://market}. */
  public static void main(String[] arguments) {
    String address = arguments.length > 0 ? arguments[0] : "shm://market";
    Topic<Tick> acme = Topic.dropping(TICK, 8192);
    Service exchange = Service.builder().stream(TICKS, (_, _) -> acme.deliveries()).build();

    try (Node server = Node.create();
        Node traders = Node.create()) {
      Mono<Void> feed =
          Flux.interval(Duration.ofMillis(10))
              .onBackpressureDrop()
              .skipUntil(_ -> acme.subscribers() == 2)
              .take(BURSTS)
              .flatMap(_ -> Flux.range(0, TICKS_PER_BURST))
              .index((sequence, _) -> new Tick(sequence, 100 + Math.sin(sequence / 1000.0)))
              .as(acme::publishAndEnd);

      server
          .serve(address, exchange)
          .map(Server::address)
          .map(at -> traders.client(at).stream(TICKS, "ACME"))
          .flatMap(ticks -> Mono.when(feed, tally("fast", ticks), tally("slow", slowly(ticks))))
          .block();
    }
  }

  /** Takes 1,000 ticks, pauses, and only then requests more. */
  private static <T> Flux<T> slowly(Flux<T> ticks) {
    return ticks
        .buffer(1000)
        .delayElements(Duration.ofMillis(100))
        .concatMapIterable(all -> all, 1);
  }

  private static Mono<Void> tally(String name, Flux<Topic.Delivery<Tick>> ticks) {
    record Tally(long received, long missed, long last) {}
    return ticks
        .reduce(
            new Tally(0, 0, -1),
            (sum, tick) ->
                new Tally(sum.received + 1, sum.missed + tick.missed(), tick.message().sequence))
        .doOnNext(
            sum ->
                System.out.printf(
                    "The %s subscriber received %s ticks and missed %s; the last was number %s.%n",
                    name, sum.received, sum.missed, sum.last))
        .then();
  }

  private static final class TickCodec implements Codec<Tick> {
    private static final int BYTES = 16;

    @Override
    public int encode(Tick tick, MemorySegment target, long offset, int room) {
      if (room >= BYTES) {
        target.set(ValueLayout.JAVA_LONG_UNALIGNED, offset, tick.sequence);
        target.set(ValueLayout.JAVA_DOUBLE_UNALIGNED, offset + 8, tick.price);
      }
      return BYTES;
    }

    @Override
    public Tick decode(MemorySegment source, long offset, int length) {
      if (length != BYTES) {
        throw new IllegalArgumentException("a tick takes 16 bytes, not " + length);
      }
      return new Tick(
          source.get(ValueLayout.JAVA_LONG_UNALIGNED, offset),
          source.get(ValueLayout.JAVA_DOUBLE_UNALIGNED, offset + 8));
    }
  }
}
