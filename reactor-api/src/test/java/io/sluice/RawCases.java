package io.sluice;

import static io.sluice.Access.REMOTE_READ;
import static io.sluice.Access.REMOTE_WRITE;
import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.bytesOf;
import static io.sluice.Rig.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.sluice.verbs.Feature;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Queue pairs with no framing. */
interface RawCases {
  RawOptions FOUR = RawOptions.receives(4, 100);

  Rig rig();

  /** Both ends of a raw connection. Their one node's regions serve either. */
  record Ends(Node node, RawConnection client, RawConnection server) {
    Mono<Void> send(int number) {
      return client.send(Peers.filled(node, 10 + number, number));
    }

    static byte[] message(int number) {
      return randomBytes(10 + number, number);
    }
  }

  private Ends connect(RawOptions client, RawOptions server) {
    Node node = rig().node();
    Sinks.One<RawConnection> accepted = Sinks.one();
    Server listening =
        await(
            node.listenRaw(
                rig().freshAddress(),
                server,
                peer -> {
                  accepted.tryEmitValue(peer);
                  return Mono.never();
                }));
    return new Ends(
        node, await(node.connectRaw(listening.address(), client)), await(accepted.asMono()));
  }

  private static List<byte[]> all(Flux<RawMessage> messages) {
    return await(messages.map(RawMessage::bytes).collectList());
  }

  @Test
  default void deliveryRepostsSoThatOneReceiveCarriesAnyNumberOfMessages() {
    RawOptions one = RawOptions.receives(1, 100);
    Node node = rig().node();
    Region replies = Peers.filled(node, 100, 1);
    Server server =
        await(
            node.listenRaw(
                rig().freshAddress(),
                one,
                peer ->
                    peer.receive().concatMap(m -> peer.send(replies.slice(0, m.bytes().length)))));
    RawConnection client = await(rig().node().connectRaw(server.address(), one));

    Flux<Integer> lengths =
        client
            .receive()
            .map(reply -> reply.bytes().length)
            .take(21)
            .startWith(-5)
            .concatMap(
                length ->
                    length == 100
                        ? Mono.just(length)
                        : client.send(replies.slice(0, length + 5)).thenReturn(length))
            .skip(1);

    assertThat(await(lengths.collectList()))
        .isEqualTo(IntStream.rangeClosed(0, 20).map(i -> 5 * i).boxed().toList());
  }

  @Test
  default void messagesWaitInTheirReceivesForDemand() {
    Ends ends = connect(FOUR, FOUR);
    await(Flux.range(0, 4).flatMap(ends::send).then());

    Paced<RawMessage> receiver = ends.server().receive().subscribeWith(new Paced<>());
    RawMessage first = receiver.take(1).getFirst();
    await(ends.send(4));

    assertThat(first.bytes()).isEqualTo(Ends.message(0));
    assertThat(first.immediate()).isEmpty();
    assertThat(first.bytesWritten()).isEmpty();
    assertThat(receiver.take(4))
        .map(RawMessage::bytes)
        .containsExactly(Ends.message(1), Ends.message(2), Ends.message(3), Ends.message(4));
    assertFails(ends.server().receive(), ErrorCode.INVALID_USE).hasMessageContaining("share()");
  }

  @Test
  default void aRawSubscriberThatThrowsIsToldAndTheConnectionGoesOn() {
    Ends ends = connect(FOUR, FOUR);
    Error thrown = new StackOverflowError("planted");
    Ending ending =
        Ending.of(
            ends.server()
                .receive()
                .doOnNext(
                    _ -> {
                      throw thrown;
                    }));

    await(ends.send(0));

    assertThat(ending.only()).isSameAs(thrown);
    await(ends.send(1));
    await(ends.server().shutdown(Duration.ZERO));
  }

  @Test
  default void aSendWithNoReceiveWaitsForOneOrOnIwarpEndsTheConnection() {
    Ends ends = connect(FOUR, RawOptions.receives(1, 100));
    await(ends.send(0));
    CompletableFuture<Void> second = ends.send(1).toFuture();

    if (rig().isIwarp()) {
      await(ends.server().onClose().onErrorComplete());
      assertThat(all(ends.server().receive().onErrorComplete())).containsExactly(Ends.message(0));
    } else {
      await(Mono.delay(Duration.ofMillis(50)));
      assertThat(second).isNotDone();
      assertThat(all(ends.server().receive().take(2)))
          .containsExactly(Ends.message(0), Ends.message(1));
      await(Mono.fromFuture(second));
    }
  }

  @Test
  default void messagesOutliveTheDisconnectThatCompletesThem() {
    Ends ends = connect(FOUR, FOUR);
    await(Mono.when(ends.send(0), ends.send(1), ends.client().shutdown(Rig.PATIENCE)));
    await(ends.server().onClose());

    assertThat(all(ends.server().receive())).containsExactly(Ends.message(0), Ends.message(1));
    assertFails(ends.send(2), ErrorCode.CLOSED);
  }

  @Test
  default void immediatesAreVisibleOrRefusedByName() {
    Ends ends = connect(FOUR, FOUR);
    Region source = Peers.filled(ends.node(), 30, 1);
    Region target = ends.node().allocate(40);
    RemoteRegion remote = ends.server().expose(target, REMOTE_WRITE).remote();
    Mono<Void> send = ends.client().send(source, 0x80010203);
    Mono<Void> write = ends.client().write(remote, 5, source, 7);
    if (!rig().device().has(Feature.SEND_IMMEDIATE)) {
      assertFails(send, ErrorCode.UNSUPPORTED).hasMessageContaining("SEND_IMMEDIATE");
      if (!rig().device().has(Feature.WRITE_IMMEDIATE)) {
        assertFails(write, ErrorCode.UNSUPPORTED).hasMessageContaining("WRITE_IMMEDIATE");
      }
      await(ends.send(0));
      assertThat(all(ends.server().receive().take(1))).containsExactly(Ends.message(0));
      return;
    }

    await(send.then(write));
    List<RawMessage> arrived = await(ends.server().receive().take(2).collectList());

    assertThat(arrived.getFirst().bytes()).isEqualTo(bytesOf(source));
    assertThat(arrived.getFirst().immediate()).hasValue(0x80010203);
    assertThat(arrived.getLast().bytes()).isEmpty();
    assertThat(arrived.getLast().immediate()).hasValue(7);
    assertThat(arrived.getLast().bytesWritten()).hasValue(30);
    Peers.assertHoldsOnly(target, 5, source);
  }

  @Test
  default void aWriteWithAnImmediateReportsAllItsBytesThoughItIsLarge() {
    Ends ends = connect(FOUR, FOUR);
    Region source = Peers.filled(ends.node(), (1 << 20) + 1, 1);
    RemoteRegion remote =
        ends.server().expose(ends.node().allocate(source.size()), REMOTE_WRITE).remote();
    Mono<Void> write = ends.client().write(remote, 0, source, 7);
    if (!rig().device().has(Feature.WRITE_IMMEDIATE)) {
      assertFails(write, ErrorCode.UNSUPPORTED);
      return;
    }

    await(write);

    assertThat(await(ends.server().receive().next()).bytesWritten()).hasValue((1 << 20) + 1);
  }

  @Test
  default void aRawPeerReadsAndWritesUntilItsKeyIsRevoked() {
    Ends ends = connect(FOUR, FOUR);
    Region source = Peers.filled(ends.node(), 5000, 1);
    Region sink = ends.node().allocate(5000);
    Exposure exposure = ends.server().expose(ends.node().allocate(5000), REMOTE_READ, REMOTE_WRITE);
    Mono<Void> read = ends.client().read(exposure.remote(), 0, sink);

    await(ends.client().write(exposure.remote(), 0, source).then(read));
    assertThat(bytesOf(sink)).isEqualTo(bytesOf(source));

    await(exposure.revoke());
    assertFails(read, rig().accessErrors());
    assertFails(ends.client().onClose(), ErrorCode.CONNECTION_LOST);
  }

  @Test
  default void aMessageLargerThanItsReceiveFailsTheConnection() {
    Ends ends = connect(FOUR, RawOptions.receives(1, 10));
    await(ends.send(1).onErrorComplete());

    assertFails(ends.server().receive(), ErrorCode.CONNECTION_LOST);
  }

  @Test
  default void privateDataCrossesBothWays() {
    Ends ends =
        connect(
            FOUR.withPrivateData(randomBytes(56, 1)), FOUR.withPrivateData(randomBytes(196, 2)));

    assertThat(ends.server().peerPrivateData()).startsWith(randomBytes(56, 1));
    assertThat(ends.client().peerPrivateData()).startsWith(randomBytes(196, 2));
  }

  @Test
  default void optionsThatCannotWorkAreRefusedWithTheirLimit() {
    Node node = rig().node();
    int limit = rig().device().linkLayer().maxConnectData();
    Server server = await(node.listenRaw(rig().freshAddress(), FOUR, _ -> Mono.never()));

    assertFails(
            node.connectRaw(server.address(), FOUR.withPrivateData(new byte[limit + 1])),
            ErrorCode.INVALID_USE)
        .hasMessageContaining("private data", String.valueOf(limit));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RawOptions.receives(0, 1))
        .withMessageContaining("4096");
    await(node.connectRaw(server.address(), FOUR));
  }

  @Test
  default void aFramedListenerRefusesARawPeer() {
    Server server = await(rig().node().listen(rig().freshAddress(), _ -> Mono.never()));

    assertFails(rig().node().connectRaw(server.address(), FOUR), ErrorCode.PROTOCOL_VIOLATION);
  }
}
