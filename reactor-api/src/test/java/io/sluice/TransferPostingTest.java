package io.sluice;

import static io.sluice.Access.REMOTE_READ;
import static io.sluice.Access.REMOTE_WRITE;
import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.bytesOf;
import static io.sluice.Rig.eventually;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.fabrics.SimulatedHost;
import io.sluice.fabrics.SimulatedNetwork;
import io.sluice.verbs.LinkLayer;
import io.sluice.verbs.Operation;
import io.sluice.verbs.SendRequest;
import io.sluice.verbs.Verb;
import io.sluice.verbs.VerbsException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** What transfers post and when they let go, seen from inside a simulated NIC. */
class TransferPostingTest {
  private final List<Long> posted = new CopyOnWriteArrayList<>();
  private SimulatedNetwork network;
  private SimulatedHost host;
  private Peers peers;

  private void connect(LinkLayer profile) {
    network = new SimulatedNetwork(1, System::nanoTime, profile);
    // No heartbeat comes to wake a connection that has stalled.
    peers = Peers.of(new Rig(network), Rig.settings().peerTimeout(Duration.ofHours(1)));
    peers.assertConnected();
    host = network.host("0");
    host.onPost(
        (request, _) -> {
          if (request instanceof SendRequest send && send.operation() != Operation.SEND) {
            posted.add(send.totalBytes());
          }
        });
  }

  @AfterEach
  void close() {
    host.releaseCompletions();
    peers.rig().close();
  }

  @Test
  void aTransferOverTheDevicesLimitIsSplit() {
    connect(LinkLayer.ROCE);
    long length = (1L << 31) + 8;
    // One region is both source and target, to halve the memory: its contents move down a page.
    Region memory = peers.owner().allocate(4096 + length);
    memory.segment().set(JAVA_LONG, 4096, 1);
    memory.segment().set(JAVA_LONG, 4096 + length - 8, 2);

    await(
        peers
            .connection()
            .write(peers.expose(memory, REMOTE_WRITE), 0, memory.slice(4096, length)));

    assertThat(memory.segment().get(JAVA_LONG, 0)).isEqualTo(1);
    assertThat(memory.segment().get(JAVA_LONG, length - 8)).isEqualTo(2);
    assertThat(posted).hasSize(2049).containsOnly(1L << 20, 8L);
  }

  @Test
  void aReadThatTimedOutKeepsItsRegionUntilItHasLanded() {
    connect(LinkLayer.ROCE);
    Region source = Peers.filled(peers.owner(), 64, 1);
    Region sink = peers.user().allocate(64);
    Mono<Void> read = peers.connection().read(peers.expose(source, REMOTE_READ), 0, sink);
    host.withholdSendCompletions();
    Mono<Void> onceItIsPosted = Mono.delay(Duration.ofMillis(1)).repeat(posted::isEmpty).then();

    assertThatThrownBy(() -> await(read.timeout(onceItIsPosted)))
        .hasCauseInstanceOf(TimeoutException.class);
    CompletableFuture<Void> closed = sink.shutdown(Duration.ZERO).toFuture();
    letThePollerRun();

    assertThat(closed).isNotDone();
    assertThat(bytesOf(sink)).isEqualTo(bytesOf(source));
    host.releaseCompletions();
    await(Mono.fromFuture(closed));
    assertThat(sink.segment().scope().isAlive()).isFalse();
  }

  @Test
  void aSlicesShutdownWaitsForTheCancelledReadsThatTouchItAndForNoOthers() {
    connect(LinkLayer.ROCE);
    RemoteRegion source = peers.expose(Peers.filled(peers.owner(), 64, 1), REMOTE_READ);
    Region pool = peers.user().allocate(128);
    host.withholdSendCompletions();
    Disposable read = peers.connection().read(source, 0, pool.slice(0, 64)).subscribe();
    eventually(() -> !posted.isEmpty());
    read.dispose();

    CompletableFuture<Void> touched = pool.slice(63, 8).shutdown(Duration.ZERO).toFuture();
    await(pool.slice(64, 64).shutdown(Duration.ZERO));
    letThePollerRun();
    assertThat(touched).isNotDone();

    host.releaseCompletions();
    await(Mono.fromFuture(touched));
    await(peers.connection().read(source, 0, pool.slice(0, 64)));
  }

  @Test
  void aSliceThatIsExposedRefusesToShutDownUntilItIsRevoked() {
    connect(LinkLayer.ROCE);
    Region pool = peers.user().allocate(128);
    Exposure exposure = peers.connection().expose(pool.slice(0, 64), REMOTE_WRITE);

    assertFails(pool.slice(32, 64).shutdown(Duration.ZERO), ErrorCode.INVALID_USE);
    await(exposure.revoke());

    await(pool.slice(32, 64).shutdown(Duration.ZERO));
  }

  @Test
  void endlessDemandPostsOnlyWhatTheQueueHoldsAndCancellingPostsNoMore() {
    connect(LinkLayer.ROCE);
    int piece = 2 << 20;
    RemoteRegion remote = peers.expose(peers.owner().allocate(20L * piece), REMOTE_READ);
    Region sink = peers.user().allocate(remote.size());
    host.withholdSendCompletions();

    Disposable reading = peers.connection().readInPieces(remote, 0, sink, piece).subscribe();
    eventually(() -> posted.size() >= 16);
    reading.dispose();
    letThePollerRun();
    host.releaseCompletions();
    await(sink.shutdown(Duration.ZERO));

    assertThat(posted).hasSize(16);
  }

  @Test
  void aRefusedPostFailsItsTransferAndTheNextGoesOn() {
    connect(LinkLayer.ROCE);
    RemoteRegion remote = peers.expose(peers.owner().allocate(17 << 20), REMOTE_READ);
    host.failCall(Verb.POST_SEND, 1, VerbsException.Reason.FAILED);

    assertFails(
        peers.connection().read(remote, 0, peers.user().allocate(remote.size())),
        ErrorCode.DEVICE_FAILED);
    peers.assertConnected();
  }

  @Test
  void aRefusalThatIsSlowToCompleteIsNotHiddenByADisconnect() {
    connect(LinkLayer.ROCE);
    RemoteRegion claimed =
        Peers.withEveryRight(peers.expose(peers.owner().allocate(8), REMOTE_READ));
    host.delayCompletions(Duration.ofMillis(50), Duration.ZERO);

    assertFails(
        peers.connection().write(claimed, 0, peers.user().allocate(8)), ErrorCode.ACCESS_DENIED);
  }

  @Test
  void memoryThatCannotBePinnedFailsItsTransferAlone() {
    connect(LinkLayer.ROCE);
    RemoteRegion remote = peers.expose(peers.owner().allocate(8), REMOTE_READ);
    Region sink = peers.user().allocate(8);
    host.failCall(Verb.REGISTER, 1, VerbsException.Reason.LIMIT_REACHED);

    assertFails(peers.connection().read(remote, 0, sink), ErrorCode.LIMIT_REACHED);
    await(peers.connection().read(remote, 0, sink));
    await(sink.shutdown(Duration.ZERO));
  }

  @Test
  void onIwarpAWriteIsConfirmedByAReadOfOneByteAndItsSourceStaysOutOfThePeersReach() {
    connect(LinkLayer.IWARP);
    Region source = peers.user().allocate(64);

    await(
        peers
            .connection()
            .write(peers.expose(peers.owner().allocate(64), REMOTE_WRITE), 0, source));

    assertThat(posted).containsExactly(64L, 1L);
    assertThat(network.canReach(source.segment())).isFalse();
  }

  private void letThePollerRun() {
    await(Mono.delay(Duration.ofMillis(20), peers.connection().scheduler()));
  }
}
