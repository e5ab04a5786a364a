package io.sluice.examples;

import io.sluice.Client;
import io.sluice.Codec;
import io.sluice.Node;
import io.sluice.Route;
import io.sluice.Server;
import io.sluice.Service;
import io.sluice.SluiceException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/**
 * Three nodes: a source counts, the middle squares, and a slow sink prints. The sink's demand
 * passes through the middle, so the source, which could count for ever, stays just ahead of it.
 * Sluice replays nothing, so after a failure the sink asks again from where it got to.
 */
public final class Pipeline {
  private static final String USAGE =
      "Usage: Pipeline [source ADDRESS | middle ADDRESS SOURCE | sink MIDDLE COUNT]";
  private static final Route.Stream<Long, Long> NUMBERS =
      Route.stream("numbers", Codec.int64(), Codec.int64());
  private static final Route.Stream<Long, Long> SQUARES =
      Route.stream("squares", Codec.int64(), Codec.int64());

  private Pipeline() {}

  /** Runs one stage; with no arguments, all three on {@code shm}. */
  public static void main(String[] arguments) {
    try (Node node = Node.create()) {
      Mono<?> stage =
          switch (arguments.length == 0 ? "all" : arguments[0] + "/" + arguments.length) {
            case "source/2" -> source(node, arguments[1]).flatMap(Server::onClose);
            case "middle/3" -> middle(node, arguments[1], arguments[2]).flatMap(Server::onClose);
            case "sink/3" -> sink(node, arguments[1], Long.parseLong(arguments[2]));
            case "all" -> Mono.fromRunnable(() -> allThree(node));
            default -> Mono.error(new IllegalArgumentException(USAGE));
          };
      stage.block();
    }
  }

  private static void allThree(Node last) {
    String name = "shm://pipeline-" + ProcessHandle.current().pid();
    try (Node first = Node.create();
        Node second = Node.create()) {
      source(first, name + "-source")
          .flatMap(source -> middle(second, name + "-middle", source.address()))
          .flatMap(middle -> sink(last, middle.address(), 100))
          .block();
    }
  }

  private static Mono<Server> source(Node node, String address) {
    return serve(node, address, Service.builder().stream(NUMBERS, (_, from) -> count(from)));
  }

  private static Flux<Long> count(long from) {
    AtomicLong next = new AtomicLong(from);
    return Flux.<Long>generate(numbers -> numbers.next(next.getAndIncrement()))
        .doFinally(_ -> System.out.println("source: counted from " + from + " up to " + next));
  }

  private static Mono<Server> middle(Node node, String address, String sourceAddress) {
    Client source = node.client(sourceAddress);
    return serve(
        node,
        address,
        Service.builder().stream(
            SQUARES, (_, from) -> source.stream(NUMBERS, from).map(n -> n * n)));
  }

  private static Mono<Server> serve(Node node, String address, Service.Builder service) {
    return node.serve(address, service.build())
        .doOnNext(server -> System.out.println("listening on " + server.address()));
  }

  private static Mono<Void> sink(Node node, String middleAddress, long count) {
    Client middle = node.client(middleAddress);
    AtomicLong received = new AtomicLong();
    return Flux.defer(() -> middle.stream(SQUARES, received.get()))
        .doOnNext(_ -> received.incrementAndGet())
        .doOnError(SluiceException.class, e -> System.out.println("sink: " + e.code()))
        .retryWhen(Retry.fixedDelay(600, Duration.ofMillis(100)))
        .limitRate(16)
        .delayElements(Duration.ofMillis(5))
        .take(count)
        .doOnNext(square -> System.out.println("sink: " + square))
        .then();
  }
}
