package io.sluice.processes;

import io.sluice.Access;
import io.sluice.Codec;
import io.sluice.Connection;
import io.sluice.Node;
import io.sluice.Region;
import io.sluice.RemoteRegion;
import io.sluice.Route;
import io.sluice.Service;
import io.sluice.Topic;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A service, and a mixed round of work against it that checks every message and byte. */
final class Workload {
  /** Starts each report of a gap, a duplicate or a changed byte, in the log of either end. */
  static final String CORRUPTION = "CORRUPTION";

  static final Route.Call<byte[], byte[]> ECHO = Route.call("echo", Codec.bytes(), Codec.bytes());
  private static final Route.Stream<Integer, Integer> COUNT =
      Route.stream("count", Codec.int32(), Codec.int32());
  private static final Route.Channel<Integer, Integer> MIRROR =
      Route.channel("mirror", Codec.int32(), Codec.int32());

  /** Exposes a new region for as long as the stream stays open. */
  private static final Route.Stream<Integer, RemoteRegion> LEND =
      Route.stream("lend", Codec.int32(), RemoteRegion.codec());

  /** Numbers that each echo adds to, shared by all of a server's peers. */
  private static final Route.Stream<String, Topic.Delivery<Long>> NEWS =
      Route.topic("news", Codec.utf8(), Codec.int64());

  /** More than two slots, so that some messages go in chunks. */
  private static final int MAX_BYTES = 80_000;

  private static final int MAX_MESSAGES = 1000;

  private Workload() {}

  static Service service(Node node) {
    Topic<Long> news = Topic.dropping(Codec.int64(), 16);
    AtomicLong next = new AtomicLong();
    return Service.builder()
        .call(ECHO, (_, bytes) -> Mono.just(bytes).doOnNext(_ -> publish(news, next)))
        .stream(NEWS, (_, _) -> news.deliveries())
        .stream(COUNT, (_, count) -> Flux.range(0, count))
        .channel(MIRROR, (_, numbers) -> inSequence(numbers))
        .stream(
            LEND,
            (call, bytes) ->
                Flux.using(
                    () -> node.allocate(bytes),
                    region -> lend(call.connection(), region),
                    Region::close))
        .build();
  }

  private static void publish(Topic<Long> news, AtomicLong next) {
    synchronized (next) {
      for (int i = 0; i < 32; i++) {
        check(news.tryPublish(next.getAndIncrement()), "a dropping topic held its publisher");
      }
    }
  }

  private static Flux<RemoteRegion> lend(Connection connection, Region region) {
    return Flux.just(connection.expose(region, Access.REMOTE_READ, Access.REMOTE_WRITE).remote())
        .concatWith(Mono.never());
  }

  /** A topic, a call, a stream, a cancelled stream, a channel, a write and a read, all at once. */
  static Mono<Void> round(Node node, Connection connection, Random random) {
    byte[] bytes = new byte[1 + random.nextInt(MAX_BYTES)];
    random.nextBytes(bytes);
    int count = 1 + random.nextInt(MAX_MESSAGES);
    return Mono.whenDelayError(
            connection.stream(NEWS, "all").take(8).reduce(Workload::follow),
            connection
                .call(ECHO, bytes)
                .single()
                .doOnNext(reply -> check(Arrays.equals(reply, bytes), "a reply differs")),
            whole(connection.stream(COUNT, count), count),
            whole(connection.stream(COUNT, Integer.MAX_VALUE).take(count), count),
            whole(connection.channel(MIRROR, Flux.range(0, count)), count),
            connection.stream(LEND, bytes.length)
                .concatMap(remote -> writeAndReadBack(node, connection, remote, bytes))
                .next())
        .onErrorMap(failure -> Exceptions.unwrapMultiple(failure).getFirst());
  }

  private static Mono<Boolean> writeAndReadBack(
      Node node, Connection connection, RemoteRegion remote, byte[] bytes) {
    MemorySegment expected = MemorySegment.ofArray(bytes);
    return Mono.using(
        () -> node.allocate(2L * bytes.length),
        both -> {
          Region out = both.slice(0, bytes.length);
          Region back = both.slice(bytes.length, bytes.length);
          out.segment().copyFrom(expected);
          return connection
              .write(remote, 0, out)
              .then(connection.read(remote, 0, back))
              .then(Mono.fromCallable(() -> back.segment().mismatch(expected) == -1))
              .doOnNext(same -> check(same, "a read differs from the write before it"));
        },
        Region::close);
  }

  /** Connects, does one round, and closes. */
  static Mono<Void> visit(Node node, String address, Random random) {
    return Mono.usingWhen(
        node.connect(address),
        connection -> round(node, connection, random),
        connection -> connection.shutdown(Duration.ZERO));
  }

  /** Numbers without end, in paced batches. It can only fail. */
  static Mono<Void> endless(Connection connection) {
    return inSequence(connection.stream(COUNT, Integer.MAX_VALUE))
        .buffer(100)
        .delayElements(Duration.ofMillis(5))
        .then(Mono.fromRunnable(() -> check(false, "an endless stream completed")));
  }

  private static Topic.Delivery<Long> follow(Topic.Delivery<Long> last, Topic.Delivery<Long> next) {
    check(next.message() == last.message() + next.missed() + 1, "a topic miscounted a loss");
    return next;
  }

  private static Mono<Long> whole(Flux<Integer> numbers, int count) {
    return inSequence(numbers)
        .count()
        .doOnNext(seen -> check(seen == count, seen + " of " + count + " messages, then the end"));
  }

  private static Flux<Integer> inSequence(Flux<Integer> numbers) {
    return numbers.index(
        (place, number) -> {
          check(place.intValue() == number, "a gap or a duplicate");
          return number;
        });
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      // Logged as well, because a failure of the connection could hide the exception.
      System.err.println(CORRUPTION + ": " + otherwise);
      throw new IllegalStateException(CORRUPTION + ": " + otherwise);
    }
  }
}
