package io.sluice;

import static io.sluice.Access.REMOTE_READ;
import static io.sluice.Ending.COMPLETED;
import static io.sluice.ErrorCode.ACCESS_DENIED;
import static io.sluice.ErrorCode.CONNECTION_LOST;
import static io.sluice.ErrorCode.DEVICE_FAILED;
import static io.sluice.ErrorCode.LIMIT_REACHED;
import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.fabrics.SimulatedNetwork;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.SendRequest;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A simulated NIC fails at a chosen step. The user is on host 0, and the owner on host 1. */
class DeviceFaultsTest {
  private final SimulatedNetwork network =
      new SimulatedNetwork(1, System::nanoTime, LinkLayer.ROCE);
  private final Rig rig = new Rig(network);

  @AfterEach
  void everythingIsFreed() {
    network.host("0").releaseCompletions();
    rig.close();
    assertThat(network.openObjects()).isZero();
    assertThat(network.overrunCount()).isZero();
  }

  /** With no heartbeat, which could take a fault that was meant for another request. */
  private static Settings.Builder quiet() {
    return Rig.settings().peerTimeout(Duration.ofHours(1));
  }

  /** Reads of 1, 2 and so on bytes, which share one doorbell. */
  private static List<Ending> readsInOneBatch(Peers peers, int count) {
    RemoteRegion remote = peers.expose(peers.owner().allocate(count), REMOTE_READ);
    Region sink = peers.user().allocate(count);
    await(peers.connection().read(remote, 0, sink));
    return await(
        Mono.fromCallable(
                () ->
                    IntStream.rangeClosed(1, count)
                        .mapToObj(n -> peers.connection().read(remote, 0, sink.slice(0, n)))
                        .map(Ending::of)
                        .toList())
            .subscribeOn(peers.connection().scheduler()));
  }

  @ParameterizedTest
  @CsvSource({
    "0, RESOLVE, 1",
    "0, ALLOCATE_DOMAIN, 1",
    "0, CREATE_QUEUE_PAIR, 1",
    "0, REGISTER, 1",
    "0, CONNECT, 1",
    "0, REGISTER, 2",
    "0, POST_RECEIVE, 3",
    "1, ALLOCATE_DOMAIN, 1",
    "1, CREATE_QUEUE_PAIR, 1",
    "1, REGISTER, 1",
    "1, REGISTER, 2",
    "1, POST_RECEIVE, 3",
    "1, ACCEPT, 1"
  })
  void aConnectThatFailsAtAnyStepGivesTheCauseAndLeavesNothing(String host, Verb verb, int nth) {
    Peers peers = Peers.of(rig, quiet());
    String address = await(peers.owner().listen(rig.freshAddress(), _ -> Mono.never())).address();
    peers.assertConnected();
    int objects = network.openObjects();
    network.host(host).failCall(verb, nth, VerbsException.Reason.LIMIT_REACHED);

    assertFails(peers.user().connect(address), LIMIT_REACHED);

    eventually(() -> network.openObjects() <= objects);
    peers.assertConnected();
    await(peers.user().connect(address));
  }

  @Test
  void aConnectionThatGetsNoCompletionQueueIsRefusedAndABurstOverrunsNone() {
    // Nine of these fill a poller's first three queues.
    int depth = 512;
    Peers first = Peers.of(rig, quiet().depth(depth).slotBytes(256));
    List<Peers> all = new ArrayList<>(List.of(first));
    IntStream.range(0, 8).forEach(_ -> all.add(first.again()));
    String address = await(first.owner().listen(rig.freshAddress(), _ -> Mono.never())).address();
    network
        .host("0")
        .failCall(Verb.CREATE_COMPLETION_QUEUE, 1, VerbsException.Reason.LIMIT_REACHED);

    assertFails(first.user().connect(address), LIMIT_REACHED);

    IntStream.range(0, 10).forEach(_ -> all.add(first.again()));
    List<Ending> streams = new ArrayList<>();
    for (Peers peers : all) {
      streams.add(Ending.of(peers.connection().receive(Codec.bytes())));
      peers.assertConnected();
    }
    network.host("0").withholdCompletions();
    for (Peers peers : all) {
      Connection sender = peers.pair().server();
      Flux<byte[]> slotfuls = Flux.just(new byte[200]).repeat(2L * depth);
      streams.add(Ending.of(sender.send(slotfuls, Codec.bytes()).then(sender.closeOutput())));
      eventually(() -> sender.counters().get(Counter.PEER_CREDITS) == 0);
    }
    // More completions at once than one queue holds.
    network.host("0").releaseCompletions();

    assertThat(streams).map(Ending::only).containsOnly(COMPLETED);
  }

  @Test
  void whenTheThirdOfABatchFailsToPostTwoCompleteAndTheRestFailOnce() {
    Peers peers = Peers.of(rig, quiet());
    peers.assertConnected();
    // The first post is the one that registers the sink.
    network.host("0").failCall(Verb.POST_SEND, 1 + 3, VerbsException.Reason.FAILED);

    List<Ending> reads = readsInOneBatch(peers, 5);

    peers.assertConnected();
    assertThat(reads)
        .map(Ending::only)
        .containsExactly(COMPLETED, COMPLETED, DEVICE_FAILED, DEVICE_FAILED, DEVICE_FAILED);
  }

  @Test
  void aFailedReadWithJunkInItsCompletionIsBlamedByItsIdAlone() {
    Peers neighbour = Peers.of(rig, quiet());
    Peers peers = neighbour.again();
    network
        .host("0")
        .failRequest(
            request -> request instanceof SendRequest && request.totalBytes() == 2,
            CompletionStatus.REM_ACCESS_ERR,
            0);

    List<Ending> reads = readsInOneBatch(peers, 3);

    assertThat(reads).map(Ending::only).containsExactly(COMPLETED, ACCESS_DENIED, CONNECTION_LOST);
    neighbour.assertConnected();
  }

  @Test
  void aFailedSendWhoseCompletionClaimsToBeAReceiveDeliversNothing() {
    Rig.Pair pair = rig.pair(quiet());
    List<byte[]> delivered = new CopyOnWriteArrayList<>();
    Ending receiving = Ending.of(pair.client().receive(Codec.bytes()).doOnNext(delivered::add));
    var _ = Ending.of(pair.server().receive(Codec.bytes()));
    network
        .host("0")
        .failRequest(
            request -> request instanceof SendRequest && request.totalBytes() > 1000,
            CompletionStatus.RETRY_EXC_ERR,
            77);

    assertFails(pair.client().send(Mono.just(new byte[1000]), Codec.bytes()), CONNECTION_LOST)
        .hasMessageContainingAll("RETRY_EXC_ERR", "77");

    assertThat(receiving.only()).isEqualTo(CONNECTION_LOST);
    assertThat(delivered).isEmpty();
  }

  /**
   * A raw receiver whose completions are held back while its peer sends two messages and leaves.
   */
  private Flux<RawMessage> receiveFromOneThatHasLeft() {
    RawOptions options = RawOptions.receives(4, 8);
    Node receiver = rig.node(quiet());
    Node sender = rig.node(quiet());
    CompletableFuture<RawConnection> accepted = new CompletableFuture<>();
    Server server =
        await(
            sender.listenRaw(
                rig.freshAddress(),
                options,
                peer -> Mono.just(accepted.complete(peer)).then(Mono.never())));
    RawConnection receiving = await(receiver.connectRaw(server.address(), options));
    RawConnection sending = accepted.join();
    network.host("0").withholdCompletions();
    await(sending.send(sender.allocate(8)).repeat(1).then(sending.shutdown(Duration.ZERO)));
    return receiving.receive();
  }

  @Test
  void aRawReceiveWaitsForTheMessagesThatADisconnectOvertook() {
    Flux<RawMessage> messages = receiveFromOneThatHasLeft();

    Mono.delay(Duration.ofMillis(50)).subscribe(_ -> network.host("0").releaseCompletions());

    assertThat(await(messages.count())).isEqualTo(2);
  }

  @Test
  void aRawReceiveFailsIfTheDeviceNeverGivesItsReceivesBack() {
    assertFails(receiveFromOneThatHasLeft().then(), CONNECTION_LOST)
        .hasMessageContaining("may be lost");
  }

  @Test
  void aCloseEndsByItsDeadlineThoughNoCompletionEverComes() {
    Peers peers = Peers.of(rig, quiet().closeTimeout(Duration.ofMillis(100)));
    peers.assertConnected();
    RemoteRegion remote = peers.expose(peers.owner().allocate(8), REMOTE_READ);
    Region sink = peers.user().allocate(8);
    network.host("0").withholdCompletions();
    List<Ending> work =
        List.of(
            Ending.of(peers.connection().read(remote, 0, sink)),
            Ending.of(peers.connection().receive(Codec.int32())),
            Ending.of(peers.connection().send(Mono.just(1), Codec.int32())));

    await(peers.connection().shutdown(Duration.ofMillis(50)));

    assertFails(peers.connection().onClose(), CONNECTION_LOST).hasMessageContaining("100 ms");
    await(sink.shutdown(Duration.ZERO));
    network.host("0").releaseCompletions();
    await(peers.user().shutdown(Duration.ZERO));
    assertThat(work).map(Ending::only).doesNotContain(COMPLETED);
  }
}
