package io.sluice;

import static io.sluice.Ending.COMPLETED;
import static io.sluice.ErrorCode.CLOSED;
import static io.sluice.ErrorCode.CONNECTION_LOST;
import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Opening and closing connections. */
interface ConnectingCases {
  Rig rig();

  @Test
  default void nobodyListeningIsSaidWithTheAddress() {
    String address = rig().unusedAddress();

    assertFails(rig().node().connect(address), ErrorCode.UNAVAILABLE)
        .hasMessageContaining(address)
        .hasMessageContaining("listen");
  }

  @Test
  default void anAddressInUseIsRefusedAndItsListenerGoesOn() {
    Server first = await(rig().node().listen(rig().freshAddress(), Connection::closeOutput));
    Node second = rig().node();

    assertFails(second.listen(first.address(), _ -> Mono.never()), ErrorCode.ADDRESS_IN_USE)
        .hasMessageContaining(first.address());

    await(await(second.connect(first.address())).receive(Codec.int32()).then());
  }

  @Test
  default void moreBusyConnectionsThanOneCompletionQueueHoldsAllGoOn() {
    // Seven of these fill a queue.
    Settings.Builder deep = Rig.settings().depth(512).slotBytes(256);
    int count = rig().scaled(10_000);
    Server server =
        await(
            rig()
                .node(deep)
                .listen(
                    rig().freshAddress(), c -> c.send(c.receive(Codec.int32()), Codec.int32())));
    Node client = rig().node(deep);
    List<Connection> connections =
        IntStream.range(0, 8).mapToObj(_ -> await(client.connect(server.address()))).toList();

    Flux<List<Integer>> echoes =
        Flux.fromIterable(connections)
            .flatMap(one -> one.exchange(Flux.range(0, count), Codec.int32()).collectList());

    assertThat(await(echoes.collectList()))
        .hasSameSizeAs(connections)
        .containsOnly(IntStream.range(0, count).boxed().toList());
  }

  @Test
  default void whenBothEndsCloseAtOnceWithWorkPostedEverythingEndsOnce() {
    Peers peers = Peers.of(rig());
    Region source = peers.owner().allocate(256 << 10);
    Region sink = peers.user().allocate(source.size());
    for (int i = 0; i < rig().scaled(40); i++, peers = peers.again()) {
      List<Connection> ends = List.of(peers.pair().client(), peers.pair().server());
      List<Ending> streams = new ArrayList<>();
      for (Connection end : ends) {
        streams.add(Ending.of(end.receive(Codec.int32())));
        streams.add(Ending.of(end.send(Flux.just(1).repeat(), Codec.int32())));
      }
      Mono<Void> read = peers.connection().read(peers.expose(source, Access.REMOTE_READ), 0, sink);
      List<Ending> reads = IntStream.range(0, 20).mapToObj(_ -> Ending.of(read)).toList();

      List<Ending> closes =
          ends.stream().map(end -> Ending.of(end.shutdown(Duration.ZERO))).toList();

      assertThat(closes).map(Ending::only).containsOnly(COMPLETED);
      ends.forEach(end -> await(end.onClose()));
      assertThat(streams).map(Ending::only).isSubsetOf(CLOSED, ErrorCode.CANCELLED);
      assertThat(reads).map(Ending::only).isSubsetOf(COMPLETED, CLOSED, CONNECTION_LOST);
    }
  }

  @Test
  default void aNodeClosesAfterManySleepsOnCompletionEvents() {
    Peers peers = Peers.of(rig());
    for (int i = 0; i < 10; i++) {
      await(Mono.delay(Duration.ofMillis(5)));
      peers.assertConnected();
    }

    assertThat(Ending.of(peers.user().shutdown(Duration.ZERO)).only()).isEqualTo(COMPLETED);
    assertThat(Ending.of(peers.owner().shutdown(Duration.ZERO)).only()).isEqualTo(COMPLETED);
  }
}
