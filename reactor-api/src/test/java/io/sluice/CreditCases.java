package io.sluice;

import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Credits on a device. RNR retry is 0, so a connection that survives has met no RNR. */
interface CreditCases {
  Rig rig();

  private static Settings.Builder tight() {
    return Rig.settings().slotBytes(256).depth(2);
  }

  @Test
  default void anAcceptorMaySendTheMomentItAccepts() {
    Server server =
        await(
            rig()
                .node()
                .listen(
                    rig().freshAddress(), peer -> peer.send(Flux.range(0, 100), Codec.int32())));
    Flux<Integer> greeting =
        rig()
            .node()
            .connect(server.address())
            .flatMapMany(connection -> connection.receive(Codec.int32()));

    for (int i = 0; i < rig().scaled(40); i++) {
      assertThat(await(greeting.collectList())).isEqualTo(IntStream.range(0, 100).boxed().toList());
    }
  }

  @Test
  default void aFastSenderWaitsInBoundedMemoryForAReceiverWhosePollerPauses() {
    Rig.Pair pair = rig().pair(tight());
    Counters sender = pair.client().counters();
    long pinned = sender.get(Counter.PINNED_BYTES);
    int count = rig().scaled(40_000);
    AtomicLong emitted = new AtomicLong();
    AtomicLong emittedInPause = new AtomicLong();
    pair.client()
        .send(Flux.range(0, count).doOnNext(_ -> emitted.incrementAndGet()), Codec.int32())
        .then(pair.client().closeOutput())
        .subscribe();

    Flux<Integer> pausing =
        pair.server()
            .receive(Codec.int32())
            .doOnNext(
                number -> {
                  if (number == 0) {
                    eventually(() -> sender.get(Counter.NO_PEER_CREDIT_NANOS) > 100_000_000);
                    emittedInPause.set(emitted.get());
                  }
                });

    assertThat(await(pausing.collectList())).isEqualTo(IntStream.range(0, count).boxed().toList());
    assertThat(emittedInPause).as("three slots' worth").hasValueBetween(1, 3 * 256 / 8);
    assertThat(sender.get(Counter.PINNED_BYTES)).isEqualTo(pinned);
  }

  @Test
  default void bothEndsFloodTheSmallestWindowAtOnce() {
    Rig.Pair pair = rig().pair(tight());
    List<Integer> numbers = IntStream.range(0, rig().scaled(60_000)).boxed().toList();

    CompletableFuture<List<Integer>> atServer =
        pair.server().exchange(Flux.fromIterable(numbers), Codec.int32()).collectList().toFuture();

    assertThat(
            await(pair.client().exchange(Flux.fromIterable(numbers), Codec.int32()).collectList()))
        .isEqualTo(numbers);
    assertThat(await(Mono.fromFuture(atServer))).isEqualTo(numbers);
  }

  @Test
  default void aPeerThatSendsUnaskedLosesItsConnectionAndAnotherGoesOn() {
    Node node = rig().node();
    Server server = await(node.serve(rig().freshAddress(), MockPeer.SERVICE));
    MockPeer liar = MockPeer.greeted(rig().node(), node, server);
    Connection honest = await(rig().node().connect(server.address()));

    liar.sendFrames(WireBytes.frame(WireBytes.DATA, 0, "unasked"));

    Rig.assertFails(liar.atServer().onClose(), ErrorCode.PROTOCOL_VIOLATION);
    assertThat(await(honest.call(MockPeer.ECHO, "still here"))).isEqualTo("still here");
  }
}
