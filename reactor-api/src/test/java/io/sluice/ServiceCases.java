package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.Rig.failureOf;
import static io.sluice.Services.echoing;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

/** The four kinds of call, and what travels with them. */
interface ServiceCases extends Services {
  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  /** Answers every kind of call that has replies with {@code replies}. */
  private static <T> Service.Builder answering(Mono<T> replies) {
    return echoing().call(ASK, (_, _) -> replies.cast(String.class)).stream(
            COUNT, (_, _) -> replies.cast(Integer.class))
        .channel(PIPE, (_, _) -> replies.cast(Integer.class));
  }

  private static List<Publisher<?>> callsWithReplies(Caller caller) {
    return List.of(
        caller.call(ASK, "?"), caller.stream(COUNT, 1), caller.channel(PIPE, Flux.never()));
  }

  @Test
  default void everyKindOfCallIsAnswered() {
    int count = rig().scaled(20_000);
    List<String> told = new CopyOnWriteArrayList<>();
    Connection caller =
        connect(
            echoing()
                .oneWay(TELL, (_, text) -> Mono.fromRunnable(() -> told.add(text)))
                .call(
                    ASK,
                    (_, text) ->
                        Mono.just(text).publishOn(Schedulers.parallel()).filter(t -> !t.isEmpty()))
                .stream(COUNT, (_, n) -> Flux.range(0, n))
                .channel(PIPE, (_, numbers) -> numbers.map(n -> n - 1)));
    String large = "é".repeat(50_000);

    await(caller.oneWay(TELL, "hello"));
    assertThat(told).containsExactly("hello");
    assertThat(await(caller.call(ECHO, large))).isEqualTo(large);
    assertThat(await(caller.call(ASK, "later"))).isEqualTo("later");
    assertThat(await(caller.call(ASK, ""))).isNull();
    assertThat(await(caller.stream(COUNT, count).collectList())).isEqualTo(upTo(count));
    assertThat(await(caller.stream(COUNT, 0).count())).isZero();
    assertThat(await(caller.channel(PIPE, Flux.range(1, count)).collectList()))
        .isEqualTo(upTo(count));
    eventually(() -> caller.counters().get(Counter.OPEN_STREAMS) == 0);
  }

  @Test
  default void aStreamsHandlerIsAskedForWhatItsCallerRequestedAndNoMore() {
    AtomicLong requested = new AtomicLong();
    Connection caller =
        connect(
            echoing().stream(COUNT, (_, n) -> Flux.range(0, n).doOnRequest(requested::addAndGet)));

    StepVerifier.create(caller.stream(COUNT, 1000), 7)
        .expectNextCount(7)
        .then(() -> await(caller.call(ECHO, "a round trip, past the stalled stream")))
        .then(() -> assertThat(requested).hasValue(7))
        .thenCancel()
        .verify(Rig.PATIENCE);
  }

  @Test
  default void headersReachTheHandler() {
    Connection caller =
        connect(echoing().call(ASK, (call, _) -> Mono.just(call.route().name() + call.headers())));
    Caller tagged = caller.withHeader("a", "old").withHeader("ü", "").withHeader("a", "1\n2");

    assertThat(await(tagged.call(ASK, ""))).isEqualTo("ask{a=1\n2, ü=}");
    assertThat(await(caller.call(ASK, ""))).isEqualTo("ask{}");
  }

  @Test
  default void cancellingACallCancelsItsHandler() {
    AtomicInteger running = new AtomicInteger();
    Connection caller =
        connect(
            answering(
                Mono.never()
                    .doOnSubscribe(_ -> running.incrementAndGet())
                    .doOnCancel(running::decrementAndGet)));

    for (Publisher<?> call : callsWithReplies(caller)) {
      Disposable subscription = Flux.from(call).subscribe();
      eventually(() -> running.get() == 1);
      subscription.dispose();
      eventually(() -> running.get() == 0);
    }
    eventually(() -> caller.counters().get(Counter.OPEN_STREAMS) == 0);
  }

  @Test
  default void aDeadlineFailsTheCallAndCancelsItsHandler() {
    AtomicInteger started = new AtomicInteger();
    AtomicInteger cancelled = new AtomicInteger();
    Connection caller =
        connect(
            answering(
                Mono.never()
                    .doOnSubscribe(_ -> started.incrementAndGet())
                    .doOnCancel(cancelled::incrementAndGet)));
    int sent = 0;

    for (Publisher<?> call : callsWithReplies(caller.withDeadline(Duration.ofMillis(100)))) {
      SluiceException failure = failureOf(call);
      assertThat(failure.code()).isEqualTo(ErrorCode.DEADLINE_EXCEEDED);
      sent += failure.neverRan() ? 0 : 1;
    }

    await(caller.call(ECHO, "after them"));
    assertThat(started).hasValue(sent);
    eventually(() -> cancelled.get() == started.get());
  }

  @Test
  default void aHandlerKnowsItsTimeLeftAndAPassedDeadlineRunsNothing() {
    List<Duration> seen = new CopyOnWriteArrayList<>();
    Service.Builder service =
        Service.builder()
            .call(ASK, (call, _) -> Mono.fromRunnable(() -> call.timeLeft().ifPresent(seen::add)));
    Client client = rig().node().client(serve(service).address());

    await(client.withDeadline(ChronoUnit.FOREVER.getDuration()).call(ASK, ""));
    for (Duration passed : List.of(Duration.ZERO, Duration.ofSeconds(-1))) {
      assertThat(failureOf(client.withDeadline(passed).call(ASK, "")))
          .returns(ErrorCode.DEADLINE_EXCEEDED, SluiceException::code)
          .returns(true, SluiceException::neverRan);
    }
    await(client.call(ASK, ""));
    await(client.withDeadline(Duration.ofMinutes(10)).call(ASK, ""));

    assertThat(seen).hasSize(2);
    assertThat(seen.getFirst()).isGreaterThan(Duration.ofDays(10_000));
    assertThat(seen.getLast()).isBetween(Duration.ofMinutes(8), Duration.ofMinutes(10));
  }

  @Test
  default void anApplicationErrorCrossesWithItsCodeAndText() {
    Connection caller = connect(answering(Mono.error(SluiceException.application(-4, "no\nné"))));

    for (Publisher<?> call : callsWithReplies(caller)) {
      assertThat(failureOf(call))
          .hasMessage("no\nné")
          .returns(ErrorCode.APPLICATION, SluiceException::code)
          .returns(-4, SluiceException::applicationCode)
          .returns(false, SluiceException::neverRan);
    }
  }

  @Test
  default void anyOtherFailureOfAHandlerStaysInItsLog() {
    Connection caller = connect(answering(Mono.error(new IllegalStateException("password"))));

    try (Logs logs = new Logs("io.sluice.handler")) {
      for (Publisher<?> call : callsWithReplies(caller)) {
        assertFails(call, ErrorCode.HANDLER_FAILED).hasMessageNotContaining("password");
      }
      assertThat(logs.at(Level.WARNING)).hasSize(3).allMatch(entry -> entry.contains("password"));
    }
    assertThat(await(caller.call(ECHO, "still here"))).isEqualTo("still here");
  }

  @Test
  default void interceptorsCarryATraceIdFromContextToContext() {
    List<String> steps = new CopyOnWriteArrayList<>();
    Sinks.Empty<Void> finished = Sinks.empty();
    Service.Builder service =
        Service.builder()
            .intercept(
                (call, handler) ->
                    handler
                        .doFirst(() -> steps.add("outer"))
                        .doOnComplete(finished::tryEmitEmpty)
                        .contextWrite(context -> context.put("trace", call.headers().get("trace"))))
            .intercept((_, handler) -> handler.doFirst(() -> steps.add("inner")))
            .call(ASK, (_, _) -> Mono.deferContextual(context -> Mono.just(context.get("trace"))));
    Caller traced =
        connect(service)
            .withInterceptor(
                (_, call) ->
                    Flux.deferContextual(
                        context -> call.apply(Map.of("trace", context.get("trace")))))
            .withInterceptor(
                (route, call) -> call.apply(Map.of()).doFirst(() -> steps.add(route.name())));

    assertThat(await(traced.call(ASK, "").contextWrite(context -> context.put("trace", "7f"))))
        .isEqualTo("7f");
    assertThat(steps).containsExactly("ask", "outer", "inner");
    await(finished.asMono());
  }

  @Test
  default void aServerInterceptorCanRefuseEveryKindOfCall() {
    AtomicInteger ran = new AtomicInteger();
    Connection caller =
        connect(
            answering(Mono.fromRunnable(ran::incrementAndGet))
                .intercept((_, _) -> Flux.error(SluiceException.application(401, "who?"))));

    callsWithReplies(caller).forEach(call -> assertFails(call, ErrorCode.APPLICATION));
    assertThat(ran).hasValue(0);
  }

  @Test
  default void aServerCallsItsClientBack() {
    Server server =
        serve(
            Service.builder().call(ASK, (call, text) -> call.connection().call(ECHO, text + "!")));
    Client client = rig().node().client(echoing().build(), server.address());

    assertThat(await(client.call(ASK, "hi"))).isEqualTo("hi!");
  }

  @Test
  default void aChannelFedByACallThatNeverRanDoesNotClaimTheSame() {
    Sinks.Empty<Void> running = Sinks.empty();
    Connection caller =
        connect(
            Service.builder()
                .channel(PIPE, (_, numbers) -> numbers.doFirst(running::tryEmitEmpty)));
    Flux<Integer> noSuchRoute = running.asMono().thenMany(caller.stream(COUNT, 1));

    assertThat(failureOf(caller.channel(PIPE, noSuchRoute)))
        .returns(ErrorCode.UNKNOWN_ROUTE, SluiceException::code)
        .returns(false, SluiceException::neverRan);
  }
}
