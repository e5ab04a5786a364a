package io.sluice;

import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

/** A connection's own send and receive. */
interface StreamCases {
  Rig rig();

  private static <T> Function<Connection, Publisher<?>> echo(Codec<T> codec) {
    return peer -> peer.send(peer.receive(codec), codec).then(peer.closeOutput());
  }

  @Test
  default void anExchangeComesBackWholeAndInOrder() {
    int count = rig().scaled(200_000);
    Flux<Integer> echoed =
        rig().connectTo(echo(Codec.bytes())).exchange(Flux.range(0, count), Codec.int32());

    assertThat(await(echoed.collectList())).isEqualTo(IntStream.range(0, count).boxed().toList());
  }

  @Test
  default void aSourceMayEmitFromItsOwnThreadAndASubscriberRequestFromAnother() {
    int count = rig().scaled(100_000);
    Flux<Integer> source = Flux.range(0, count).hide().subscribeOn(Schedulers.parallel());
    Flux<Integer> echoed =
        rig()
            .connectTo(echo(Codec.int32()))
            .exchange(source, Codec.int32())
            .publishOn(Schedulers.single());

    assertThat(await(echoed.collectList())).isEqualTo(IntStream.range(0, count).boxed().toList());
  }

  @Test
  default void messagesOfEverySizeAroundASlotArriveIntact() {
    Rig.Pair pair = rig().pair(Rig.settings().slotBytes(256).depth(2));
    List<byte[]> messages =
        IntStream.concat(IntStream.range(0, 600), IntStream.of(100_000, 1, 5000))
            .mapToObj(length -> Rig.randomBytes(length, length))
            .toList();
    pair.client()
        .send(Flux.fromIterable(messages), Codec.bytes())
        .then(pair.client().closeOutput())
        .subscribe();

    assertThat(await(pair.server().receive(Codec.bytes()).collectList()))
        .containsExactlyElementsOf(messages);
  }

  @Test
  default void theSourceIsAskedForNoMoreThanThePeerRequested() {
    Rig.Pair pair = rig().pair();
    AtomicLong asked = new AtomicLong();
    pair.client()
        .send(Flux.range(0, 1000).doOnRequest(asked::addAndGet), Codec.int32())
        .onErrorComplete()
        .subscribe();

    StepVerifier.create(pair.server().receive(Codec.int32()), 10)
        .expectNextCount(10)
        .then(
            () ->
                eventually(
                    () -> pair.client().counters().get(Counter.NO_DEMAND_NANOS) > 20_000_000))
        .then(() -> assertThat(asked).hasValue(10))
        .thenRequest(5)
        .expectNext(10, 11, 12, 13, 14)
        .thenCancel()
        .verify(Rig.PATIENCE);
    assertThat(asked).hasValue(15);
  }

  @Test
  default void sendsFollowOneAnotherAndCompleteOnlyOnceDelivered() {
    Rig.Pair pair = rig().pair();
    List<String> seen = new CopyOnWriteArrayList<>();
    pair.server().receive(Codec.utf8()).onErrorComplete().subscribe(seen::add);

    await(pair.client().send(Flux.just("a", "ß"), Codec.utf8()));
    assertThat(seen).containsExactly("a", "ß");
    await(pair.client().send(Flux.empty(), Codec.utf8()));
    await(pair.client().send(Flux.just(""), Codec.utf8()));
    assertThat(seen).containsExactly("a", "ß", "");
  }

  @Test
  default void aPeerThatCancelsCancelsTheSourceAndFailsTheSend() {
    Rig.Pair pair = rig().pair();
    AtomicBoolean cancelled = new AtomicBoolean();
    pair.server().receive(Codec.int32()).take(3).subscribe();

    assertFails(
        pair.client().send(Flux.range(0, 100).doOnCancel(() -> cancelled.set(true)), Codec.int32()),
        ErrorCode.CANCELLED);
    assertThat(cancelled).isTrue();
  }

  @Test
  default void aSourcesErrorFailsBothEndsAfterItsMessagesAndKeepsItsTextAtHome() {
    Rig.Pair pair = rig().pair();
    Flux<Integer> failing =
        Flux.just(1, 2).concatWith(Mono.error(new IllegalStateException("password")));
    CompletableFuture<Void> sent = pair.client().send(failing, Codec.int32()).toFuture();
    List<Integer> seen = new ArrayList<>();

    assertFails(pair.server().receive(Codec.int32()).doOnNext(seen::add), ErrorCode.SOURCE_FAILED)
        .hasMessageNotContaining("password");
    assertThat(seen).containsExactly(1, 2);
    assertThatThrownBy(sent::join).hasRootCauseMessage("password");
  }

  @Test
  default void aHandlersEndCompletesThePeerAndClosesInOrder() {
    Connection connection = rig().connectTo(peer -> peer.send(Flux.just(1, 2, 3), Codec.int32()));

    assertThat(await(connection.receive(Codec.int32()).collectList())).containsExactly(1, 2, 3);
    await(connection.onClose());
  }

  @Test
  default void aCloseInMidStreamIsNeverACompletion() {
    Rig.Pair pair = rig().pair();
    pair.client()
        .send(Flux.just(1).concatWith(Mono.never()), Codec.int32())
        .onErrorComplete()
        .subscribe();

    assertFails(
        pair.server().receive(Codec.int32()).doOnNext(_ -> pair.client().close()),
        ErrorCode.CLOSED);
  }

  @Test
  default void everyKindOfCallAndAccessWorksOnOneConnection() {
    Route.Call<String, String> upper = Route.call("upper", Codec.utf8(), Codec.utf8());
    Route.Stream<Integer, Integer> count = Route.stream("count", Codec.int32(), Codec.int32());
    Route.Channel<Integer, Integer> twice = Route.channel("twice", Codec.int32(), Codec.int32());
    Route.OneWay<String> note = Route.oneWay("note", Codec.utf8());
    Route.Call<String, RemoteRegion> table =
        Route.call("table", Codec.utf8(), RemoteRegion.codec());
    List<String> notes = new CopyOnWriteArrayList<>();
    Node serving = rig().node();
    Region exposed = serving.allocate(3 << 20);
    Server server =
        await(
            serving.serve(
                rig().freshAddress(),
                Service.builder()
                    .call(upper, (_, text) -> Mono.just(text.toUpperCase(Locale.ROOT)))
                    .stream(count, (_, n) -> Flux.range(0, n))
                    .channel(twice, (_, numbers) -> numbers.map(n -> 2 * n))
                    .oneWay(note, (_, text) -> Mono.fromRunnable(() -> notes.add(text)))
                    .call(
                        table,
                        (call, _) ->
                            Mono.just(
                                call.connection()
                                    .expose(exposed, Access.REMOTE_READ, Access.REMOTE_WRITE)
                                    .remote()))
                    .build()));
    Node calling = rig().node();
    Connection connection = await(calling.connect(server.address()));

    assertThat(await(calling.client(server.address()).call(upper, "a"))).isEqualTo("A");
    assertThat(await(connection.stream(count, 3).collectList())).containsExactly(0, 1, 2);
    assertThat(await(connection.channel(twice, Flux.just(1, 2)).collectList()))
        .containsExactly(2, 4);
    await(connection.oneWay(note, "hello"));
    assertThat(notes).containsExactly("hello");

    RemoteRegion remote = await(connection.call(table, ""));
    byte[] bytes = Rig.randomBytes(3 << 20, 1);
    Region from = calling.allocate(bytes.length);
    Region into = calling.allocate(bytes.length);
    from.segment().copyFrom(MemorySegment.ofArray(bytes));
    await(connection.write(remote, 0, from).then(connection.read(remote, 0, into)));
    assertThat(Rig.bytesOf(into)).isEqualTo(bytes);
  }
}
