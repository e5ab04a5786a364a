package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.SteppedNetwork.Port;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Whatever a user's code throws fails its own stream, and no other that shares a slot with it. */
@ParameterizedClass
@MethodSource("portsAndThrowables")
class UserCodeTest {
  private static final Codec<Integer> INT = Codec.int32();
  private static final Route.Channel<Integer, Integer> NEIGHBOUR =
      Route.channel("neighbour", INT, INT);

  enum Kind {
    ONE_WAY,
    CALL,
    STREAM,
    CHANNEL
  }

  @Parameter(0)
  Port port;

  @Parameter(1)
  Throwable thrown;

  private final Logs handlerLog = new Logs("io.sluice.handler");
  private final Logs pollerLog = new Logs("io.sluice.poller");
  private int throwings;

  static Stream<Arguments> portsAndThrowables() {
    return Stream.of(Port.values())
        .flatMap(
            port ->
                Stream.of(
                        new IllegalStateException("planted"),
                        new AssertionError("planted"),
                        new OutOfMemoryError("planted"),
                        new StackOverflowError("planted"),
                        new NoClassDefFoundError("planted"))
                    .map(thrown -> Arguments.of(port, withoutTrace(thrown))));
  }

  /** Reactor prints each error that it takes for fatal. */
  private static Throwable withoutTrace(Throwable thrown) {
    thrown.setStackTrace(new StackTraceElement[0]);
    return thrown;
  }

  @AfterEach
  void restoreLogs() {
    handlerLog.close();
    pollerLog.close();
  }

  private Integer raise() {
    throwings++;
    if (thrown instanceof Error error) {
      throw error;
    }
    throw (RuntimeException) thrown;
  }

  private Codec<Integer> failingTo(String step) {
    return new Codec<>() {
      @Override
      public int encode(Integer message, MemorySegment target, long offset, int room) {
        if (step.equals("encode")) {
          // What it leaves in the slot must not be taken for frames.
          target.asSlice(offset, room).fill((byte) -1);
          return raise();
        }
        return INT.encode(message, target, offset, room);
      }

      @Override
      public Integer decode(MemorySegment source, long offset, int length) {
        return step.equals("decode") ? raise() : INT.decode(source, offset, length);
      }
    };
  }

  /** A route of one kind, with its handler. A channel's runs for each request. */
  private record Subject(
      Kind kind, Codec<Integer> request, Codec<Integer> reply, Supplier<Mono<Integer>> handler) {
    static Subject plain(Kind kind, Supplier<Mono<Integer>> handler) {
      return new Subject(kind, INT, INT, handler);
    }

    Service.Builder serve() {
      Service.Builder service = Service.builder();
      return switch (kind) {
        case ONE_WAY -> service.oneWay(Route.oneWay("it", request), (_, _) -> handler.get());
        case CALL -> service.call(Route.call("it", request, reply), (_, _) -> handler.get());
        case STREAM -> service.stream(Route.stream("it", request, reply), (_, _) -> handler.get());
        case CHANNEL ->
            service.channel(
                Route.channel("it", request, reply),
                (_, requests) -> {
                  Mono<Integer> answer = handler.get();
                  return requests.concatMap(_ -> answer);
                });
      };
    }

    Publisher<?> call(Caller caller) {
      return switch (kind) {
        case ONE_WAY -> caller.oneWay(Route.oneWay("it", request), 1);
        case CALL -> caller.call(Route.call("it", request, reply), 1);
        case STREAM -> caller.stream(Route.stream("it", request, reply), 1);
        case CHANNEL -> caller.channel(Route.channel("it", request, reply), Flux.just(1));
      };
    }
  }

  /** Runs {@code start} amid a channel that has messages on their way in every turn. */
  private void besideANeighbour(Service.Builder service, Consumer<Rig.Pair> start) {
    SteppedNetwork network = SteppedNetwork.on(port);
    Rig.Pair pair =
        network.pair(
            Settings.builder().slotBytes(WireBytes.SLOT_BYTES),
            service.channel(NEIGHBOUR, (_, numbers) -> numbers).build());
    Sinks.Many<Integer> source = Sinks.many().unicast().onBackpressureBuffer();
    var echoed = pair.client().channel(NEIGHBOUR, source.asFlux()).collectList().toFuture();
    for (int number = 0; number < 200; number++) {
      source.tryEmitNext(number).orThrow();
      if (number == 105) {
        start.accept(pair);
      } else if (number % 10 == 0) {
        network.turn();
      }
    }
    source.tryEmitComplete().orThrow();
    network.settle();

    assertThat(throwings).as("throws").isEqualTo(1);
    assertThat(echoed).isCompletedWithValue(IntStream.range(0, 200).boxed().toList());
    for (Connection end : List.of(pair.client(), pair.server())) {
      assertThat(end.counters().get(Counter.OPEN_STREAMS)).isZero();
      assertThat(end.onClose().toFuture()).isNotDone();
    }
  }

  private Object endOf(Service.Builder service, Function<Rig.Pair, Publisher<?>> start) {
    Ending ending = new Ending();
    besideANeighbour(service, pair -> start.apply(pair).subscribe(ending));
    return ending.now();
  }

  private Object endOf(Subject subject) {
    return endOf(subject.serve(), pair -> subject.call(pair.client()));
  }

  @ParameterizedTest
  @CsvSource({
    "ONE_WAY, encode", "CALL, encode", "STREAM, encode", "CHANNEL, encode",
    "ONE_WAY, decode", "CALL, decode", "STREAM, decode", "CHANNEL, decode"
  })
  void aRequestsCodecFailsItsCallAlone(Kind kind, String step) {
    assertThat(endOf(new Subject(kind, failingTo(step), INT, () -> Mono.just(1))))
        .isEqualTo(ErrorCode.CODEC_FAILED);
  }

  @ParameterizedTest
  @CsvSource({
    "CALL, encode", "STREAM, encode", "CHANNEL, encode",
    "CALL, decode", "STREAM, decode", "CHANNEL, decode"
  })
  void aReplysCodecFailsItsCallAlone(Kind kind, String step) {
    assertThat(endOf(new Subject(kind, INT, failingTo(step), () -> Mono.just(1))))
        .isEqualTo(ErrorCode.CODEC_FAILED);
  }

  @ParameterizedTest
  @EnumSource
  void aHandlerThatThrowsFailsItsCallAlone(Kind kind) {
    assertHandlerFails(Subject.plain(kind, () -> Mono.just(raise())));
  }

  @ParameterizedTest
  @EnumSource
  void aHandlersPublisherThatThrowsFailsItsCallAlone(Kind kind) {
    assertHandlerFails(Subject.plain(kind, () -> Mono.fromCallable(this::raise)));
  }

  @Test
  void aHandlerThatThrowsAsItsRequestsCompleteFailsItsCall() {
    SteppedNetwork network = SteppedNetwork.on(port);
    Route.Channel<Integer, Integer> sum = Route.channel("sum", INT, INT);
    Service service =
        Service.builder()
            .channel(sum, (_, numbers) -> numbers.collectList().map(_ -> raise()))
            .build();
    Connection client = network.pair(Settings.builder(), service).client();

    Ending ending = Ending.of(client.channel(sum, Flux.range(0, 3)));
    network.settle();

    assertThat(ending.now()).isEqualTo(ErrorCode.HANDLER_FAILED);
    assertThat(handlerLog.at(Level.WARNING)).singleElement().asString().contains("planted");
  }

  private void assertHandlerFails(Subject subject) {
    // The caller of a one-way route learns only that the handler was given its message.
    assertThat(endOf(subject))
        .isEqualTo(subject.kind() == Kind.ONE_WAY ? Ending.COMPLETED : ErrorCode.HANDLER_FAILED);
    assertThat(handlerLog.at(Level.WARNING)).singleElement().asString().contains("planted");
  }

  @Test
  void aListenersHandlerThatThrowsIsLoggedAndFailsItsConnectionAlone() {
    SteppedNetwork network = SteppedNetwork.on(port);
    Node server = network.node("server", Settings.builder());
    Node client = network.node("client", Settings.builder());
    network.await(
        server.listen(
            "sim://server", peer -> peer.send(Mono.just(throwings == 0 ? raise() : 7), INT)));

    Ending first = Ending.of(client.connect("sim://server").flatMapMany(it -> it.receive(INT)));
    network.settle();

    assertThat(first.now()).isEqualTo(ErrorCode.HANDLER_FAILED);
    assertThat(handlerLog.at(Level.WARNING)).singleElement().asString().contains("planted");
    Connection second = network.await(client.connect("sim://server"));
    assertThat(network.await(second.receive(INT).next())).isEqualTo(7);
  }

  private Flux<Integer> failingIn(String step) {
    return step.equals("subscribe")
        ? Flux.defer(() -> Flux.just(raise()))
        : Flux.range(0, 10).map(number -> number == 5 ? raise() : number);
  }

  @ParameterizedTest
  @ValueSource(strings = {"subscribe", "request"})
  void aChannelsSourceFailsItsCallAlone(String step) {
    assertThat(endOf(Service.builder(), pair -> pair.client().channel(NEIGHBOUR, failingIn(step))))
        .isSameAs(thrown);
  }

  @ParameterizedTest
  @ValueSource(strings = {"subscribe", "request"})
  void aSendsSourceFailsItsStreamAlone(String step) {
    Ending atPeer = new Ending();
    Object end =
        endOf(
            Service.builder(),
            pair -> {
              pair.server().receive(INT).subscribe(atPeer);
              return pair.client().send(failingIn(step), INT);
            });
    assertThat(end).isSameAs(thrown);
    assertThat(atPeer.now()).isEqualTo(ErrorCode.SOURCE_FAILED);
  }

  @ParameterizedTest
  @CsvSource({
    "CALL, onNext, onNext onError",
    "STREAM, onNext, onNext onError",
    "CHANNEL, onNext, onNext onError",
    "ONE_WAY, onComplete, onComplete",
    "CALL, onComplete, onNext onComplete",
    "STREAM, onComplete, onNext onComplete",
    "CHANNEL, onComplete, onNext onComplete",
    "CALL, onError, onError",
    "STREAM, onError, onError",
    "CHANNEL, onError, onError"
  })
  void aSubscriberThatThrowsEndsItsCallAlone(Kind kind, String step, String expected) {
    Subject subject =
        Subject.plain(
            kind,
            () ->
                step.equals("onError")
                    ? Mono.error(SluiceException.application(1, "no"))
                    : Mono.just(1));
    List<String> signals = new ArrayList<>();
    // Reactor's own subscribers would catch some of what is thrown.
    CoreSubscriber<Object> subscriber =
        new CoreSubscriber<>() {
          private void on(String signal) {
            signals.add(signal);
            if (signal.equals(step)) {
              raise();
            }
          }

          @Override
          public void onSubscribe(Subscription subscription) {
            subscription.request(Long.MAX_VALUE);
          }

          @Override
          public void onNext(Object message) {
            on("onNext");
          }

          @Override
          public void onComplete() {
            on("onComplete");
          }

          @Override
          public void onError(Throwable failure) {
            on("onError");
          }
        };

    besideANeighbour(subject.serve(), pair -> subject.call(pair.client()).subscribe(subscriber));

    assertThat(String.join(" ", signals)).isEqualTo(expected);
  }
}
