package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.LinkLayer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SlowAcceptTest {
  @ParameterizedTest
  @EnumSource(
      value = LinkLayer.class,
      names = {"ROCE", "IWARP"})
  void aRawPeerThatSendsAndLeavesBeforeTheAcceptHasReturnedIsHeard(LinkLayer link) {
    SteppedNetwork network = new SteppedNetwork(link);
    RawOptions options = RawOptions.receives(4, 8);
    Node sender = network.node("sender", Settings.builder());
    CompletableFuture<Long> received = new CompletableFuture<>();
    network.await(
        network
            .node("receiver", Settings.builder())
            .listenRaw(
                "sim://raw", options, peer -> peer.receive().count().doOnNext(received::complete)));
    Queue<Runnable> verbs = new ArrayDeque<>();
    network.poller("receiver").slowVerbs().runOn(verbs::add);
    sender
        .connectRaw("sim://raw", options)
        .flatMap(peer -> peer.send(sender.allocate(8)).then(peer.shutdown(Duration.ZERO)))
        .subscribe();
    network.settle();
    verbs.remove().run();
    network.settle();

    // The accept takes effect, but the poller hears of that only after the peer has come and gone.
    verbs.remove().run();
    for (int turn = 0; turn < 100; turn++) {
      network.wires().deliverDue();
      network.poller("receiver").fabric().progress();
      network.poller("sender").doAllWork();
    }
    network.advance(Duration.ofSeconds(2));
    verbs.forEach(Runnable::run);
    network.settle();

    assertThat(received).isCompletedWithValue(1L);
  }
}
