package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static io.sluice.Rig.failureOf;
import static io.sluice.Services.echoing;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** A bad call fails with its own code, and the connection goes on. */
interface BadCallCases extends Services {
  private static SluiceException assertFailsAlone(
      Connection connection, Publisher<?> call, ErrorCode code, boolean neverRan) {
    SluiceException failure = failureOf(call);
    assertThat(failure)
        .returns(code, SluiceException::code)
        .returns(neverRan, SluiceException::neverRan);
    assertThat(await(connection.call(ECHO, "next"))).isEqualTo("next");
    return failure;
  }

  private Connection connect(Settings.Builder serversSettings, Service.Builder service) {
    return await(rig().node().connect(serve(rig().node(serversSettings), service).address()));
  }

  @Test
  default void anUnknownRouteIsNamed() {
    Connection caller = connect(echoing());

    assertThat(assertFailsAlone(caller, caller.call(ASK, "?"), ErrorCode.UNKNOWN_ROUTE, true))
        .hasMessageContaining("\"ask\"");
    assertFailsAlone(
        caller, caller.oneWay(TELL, "x".repeat(99_999)), ErrorCode.UNKNOWN_ROUTE, true);
    assertFailsAlone(caller, caller.stream(COUNT, 1), ErrorCode.UNKNOWN_ROUTE, true);
    assertFailsAlone(caller, caller.channel(PIPE, Flux.just(1)), ErrorCode.UNKNOWN_ROUTE, true);
    eventually(() -> caller.counters().get(Counter.OPEN_STREAMS) == 0);
  }

  @Test
  default void theWrongKindOfCallNamesBothKinds() {
    Connection caller = connect(echoing());
    Flux<String> asStream = caller.stream(Route.stream("echo", Codec.utf8(), Codec.utf8()), "?");

    assertThat(assertFailsAlone(caller, asStream, ErrorCode.WRONG_CALL_KIND, true))
        .hasMessageContainingAll("request/response", "stream");
  }

  @Test
  default void aPayloadThatDoesNotDecodeFailsItsCallAtEitherEnd() {
    Connection caller =
        connect(
            echoing().stream(COUNT, (_, n) -> Flux.range(0, n))
                .channel(PIPE, (_, numbers) -> numbers));
    // These claim the handler's type, so that their bytes get as far as a decoder.
    Codec<String> text = Codec.utf8().named("int32");
    Codec<Long> wide = Codec.int64().named("int32");
    var badRequest = caller.stream(Route.stream("count", text, Codec.int32()), "x");
    var badReply = caller.stream(Route.stream("count", Codec.int32(), wide), 1000);
    var badLater = caller.channel(Route.channel("pipe", text, text), Flux.just("four", "x"));

    try (Logs logs = new Logs("io.sluice.handler")) {
      assertFailsAlone(caller, badRequest, ErrorCode.CODEC_FAILED, true);
      assertFailsAlone(caller, badReply, ErrorCode.CODEC_FAILED, false);
      assertFailsAlone(caller, badLater, ErrorCode.CODEC_FAILED, false);
      assertThat(logs.at(Level.WARNING))
          .hasSize(2)
          .allMatch(entry -> entry.contains("did not decode") && entry.contains("4 bytes"));
    }
  }

  @Test
  default void oversizedHeadersAndMessagesAreRefused() {
    Connection caller =
        connect(
            Rig.settings().maxMessageBytes(1000),
            echoing().call(ASK, (_, text) -> Mono.just(text + text)));

    for (int bytes : new int[] {8200, 65_536 + 5}) {
      Mono<String> call = caller.withHeader("big", "x".repeat(bytes)).call(ECHO, "");
      assertFailsAlone(caller, call, ErrorCode.HEADERS_TOO_LARGE, true);
    }
    assertThat(await(caller.withHeader("big", "x".repeat(8100)).call(ECHO, "ok"))).isEqualTo("ok");
    assertFailsAlone(caller, caller.call(ASK, "x".repeat(1001)), ErrorCode.MESSAGE_TOO_LARGE, true);
    try (Logs _ = new Logs("io.sluice.handler")) {
      Mono<String> largeReply = caller.call(ASK, "x".repeat(501));
      assertFailsAlone(caller, largeReply, ErrorCode.MESSAGE_TOO_LARGE, false);
    }
  }

  @Test
  default void aCallBeyondMaxStreamsIsRefusedUntilAnotherEnds() {
    Connection caller =
        connect(Rig.settings().maxStreams(2), echoing().stream(COUNT, (_, _) -> Flux.never()));
    caller.stream(COUNT, 0).onErrorComplete().subscribe();
    Disposable second = caller.stream(COUNT, 0).subscribe();
    eventually(() -> caller.counters().get(Counter.OPEN_STREAMS) == 2);

    assertFailsAlone(
        caller,
        caller.call(ECHO, "third").doOnError(_ -> second.dispose()),
        ErrorCode.TOO_MANY_STREAMS,
        true);
  }

  @Test
  default void aConcurrencyOfMaxStreamsIsNeverRefused() {
    int count = rig().scaled(4000);
    Connection caller =
        connect(
            Rig.settings().maxStreams(16).slotBytes(256).depth(2),
            echoing().stream(COUNT, (_, n) -> Flux.range(0, n)));
    Flux<Object> replies =
        Flux.range(0, count)
            .flatMap(
                n ->
                    n % 3 == 0
                        ? caller.stream(COUNT, 100).next()
                        : caller.call(ECHO, "x".repeat(n % 50)),
                16);

    assertThat(await(replies.count())).isEqualTo(count);
  }

  @Test
  default void oneWayHandlersThatAreStillRunningAreLimitedToo() {
    Sinks.Empty<Void> release = Sinks.empty();
    Connection caller =
        connect(Rig.settings().maxStreams(2), echoing().oneWay(TELL, (_, _) -> release.asMono()));
    await(caller.oneWay(TELL, "1").then(caller.oneWay(TELL, "2")));

    CompletableFuture<Void> waiting = caller.oneWay(TELL, "3").toFuture();
    assertFails(
        caller.withDeadline(Duration.ofMillis(50)).oneWay(TELL, "4"), ErrorCode.DEADLINE_EXCEEDED);
    assertThat(waiting).isNotDone();
    release.tryEmitEmpty();
    await(Mono.fromFuture(waiting));
  }
}
