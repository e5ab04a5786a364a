package io.sluice;

import static io.sluice.Access.REMOTE_ATOMIC;
import static io.sluice.Access.REMOTE_READ;
import static io.sluice.Access.REMOTE_WRITE;
import static io.sluice.ErrorCode.ACCESS_DENIED;
import static io.sluice.ErrorCode.CLOSED;
import static io.sluice.ErrorCode.CONNECTION_LOST;
import static io.sluice.ErrorCode.INVALID_USE;
import static io.sluice.Rig.assertFails;
import static io.sluice.Rig.await;
import static io.sluice.Rig.bytesOf;
import static io.sluice.Rig.eventually;
import static io.sluice.Rig.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.Feature;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** One-sided access that is mistaken, forbidden, late, or racing a close. */
interface RegionSafetyCases {
  Rig rig();

  @Test
  default void whatCanBeCheckedHereIsRefusedWithItsCauseAndTheConnectionSurvives() {
    Peers peers = Peers.of(rig());
    Connection connection = peers.connection();
    Region target = peers.owner().allocate(64);
    RemoteRegion readable = peers.expose(target, REMOTE_READ);
    RemoteRegion writable = peers.expose(target, REMOTE_WRITE);
    Region local = Peers.filled(peers.user(), 8, 1);
    Region readOnly = peers.user().register(local.segment().asReadOnly());
    Region closed = peers.user().allocate(8);
    Region sliceOfClosed = closed.slice(0, 4);
    closed.close();
    Region freed;
    try (Arena arena = Arena.ofShared()) {
      freed = peers.user().register(arena.allocate(8));
    }

    for (long offset : new long[] {-1, 57, Long.MAX_VALUE, Long.MIN_VALUE}) {
      for (Publisher<?> access :
          List.of(
              connection.read(readable, offset, local),
              connection.write(writable, offset, local),
              connection.writeAndNotify(writable, offset, local, 0),
              connection.readInPieces(readable, offset, local, 1),
              connection.writeInPieces(writable, offset, local, 1),
              calling(() -> target.slice(offset, 8)))) {
        assertFails(access, INVALID_USE).hasMessageContaining("out of bounds", "64");
      }
    }
    assertFails(connection.read(writable, 0, local), ACCESS_DENIED)
        .hasMessageContaining("REMOTE_READ");
    assertFails(connection.write(readable, 0, local), ACCESS_DENIED)
        .hasMessageContaining("REMOTE_WRITE");
    assertFails(connection.read(readable, 0, readOnly), ACCESS_DENIED)
        .hasMessageContaining("read-only");
    assertFails(calling(() -> connection.expose(readOnly, REMOTE_WRITE)), ACCESS_DENIED)
        .hasMessageContaining("read-only");
    assertFails(calling(() -> connection.expose(local)), INVALID_USE).hasMessageContaining("right");
    assertFails(connection.readInPieces(readable, 0, local, 0), INVALID_USE)
        .hasMessageContaining("piece");
    for (Region gone : List.of(closed, sliceOfClosed, freed)) {
      for (Publisher<?> use :
          List.of(
              connection.read(readable, 0, gone),
              connection.write(writable, 0, gone),
              connection.writeInPieces(writable, 0, gone, 1),
              calling(() -> connection.expose(gone, REMOTE_READ)))) {
        assertFails(use, CLOSED).hasMessageContaining("region is closed");
      }
    }
    if (rig().device().has(Feature.ATOMICS)) {
      RemoteRegion words = peers.expose(target, REMOTE_ATOMIC);
      assertFails(connection.fetchAndAdd(words, 4, 1), INVALID_USE)
          .hasMessageContaining("misaligned");
      assertFails(
              connection.fetchAndAdd(peers.expose(target.slice(4, 8), REMOTE_ATOMIC), 0, 1),
              INVALID_USE)
          .hasMessageContaining("misaligned");
      assertFails(connection.compareAndSwap(words, 64, 0, 1), INVALID_USE)
          .hasMessageContaining("out of bounds");
      assertFails(connection.compareAndSwap(writable, 0, 0, 1), ACCESS_DENIED)
          .hasMessageContaining("REMOTE_ATOMIC");
    }

    peers.assertConnected();
    assertThat(bytesOf(target)).containsOnly(0);
    assertThat(bytesOf(local)).isEqualTo(randomBytes(8, 1));
  }

  @Test
  default void memoryThatNoDeviceCanUseIsRefused() {
    Node node = rig().node();
    try (Arena confined = Arena.ofConfined()) {
      for (MemorySegment memory :
          List.of(MemorySegment.ofArray(new byte[8]), confined.allocate(8), MemorySegment.NULL)) {
        assertFails(calling(() -> node.register(memory)), INVALID_USE)
            .hasMessageContaining("Arena.ofShared");
      }
    }
    assertFails(calling(() -> node.allocate(0)), INVALID_USE);
    assertFails(calling(() -> node.allocate(1L << 60)), ErrorCode.LIMIT_REACHED);
    assertFails(calling(() -> node.allocate(Long.MAX_VALUE)), ErrorCode.LIMIT_REACHED);
  }

  @Test
  default void aTransferOverTheLimitIsRefusedAndTheOthersFinish() {
    Peers peers = Peers.of(rig(), Rig.settings().maxTransfers(4));
    RemoteRegion remote = peers.expose(peers.owner().allocate(8), REMOTE_READ);
    Mono<String> outcome =
        peers
            .connection()
            .read(remote, 0, peers.user().allocate(8))
            .thenReturn("read")
            .onErrorResume(SluiceException.class, refusal -> Mono.just(refusal.code().name()));

    // On the poller, none can finish before all are asked for.
    Flux<String> outcomes =
        Flux.range(0, 5)
            .flatMapSequential(_ -> outcome)
            .subscribeOn(peers.connection().scheduler());

    assertThat(await(outcomes.collectList()))
        .containsExactly("read", "read", "read", "read", "LIMIT_REACHED");
    peers.assertConnected();
  }

  @Test
  default void aWrongKeyReachesNothing() {
    assertReachesNothing(
        (peers, memory) -> {
          RemoteRegion real = peers.expose(memory, REMOTE_READ, REMOTE_WRITE);
          return new RemoteRegion(real.address(), real.size(), real.key() ^ 1, real.rights());
        });
  }

  @Test
  default void aKeyGivenToAnotherConnectionReachesNothing() {
    assertReachesNothing(
        (peers, memory) -> peers.again().expose(memory, REMOTE_READ, REMOTE_WRITE));
  }

  @Test
  default void aHandleThatClaimsMoreBytesReachesNothing() {
    assertReachesNothing(
        (peers, memory) -> {
          RemoteRegion real = peers.expose(memory.slice(0, 63), REMOTE_READ, REMOTE_WRITE);
          return new RemoteRegion(real.address(), 64, real.key(), real.rights());
        });
  }

  @Test
  default void aRevokedKeyReachesNothingThoughTheMemoryIsExposedAgain() {
    assertReachesNothing(
        (peers, memory) -> {
          Exposure old = peers.pair().server().expose(memory, REMOTE_READ, REMOTE_WRITE);
          await(peers.connection().read(old.remote(), 0, peers.user().allocate(8)));
          await(old.revoke());
          peers.expose(memory, REMOTE_READ, REMOTE_WRITE);
          return old.remote();
        });
  }

  @Test
  default void theKeyOfAClosedRegionReachesNothingThoughItsMemoryIsReused() {
    assertReachesNothing(
        (peers, memory) -> {
          Region earlier = peers.owner().register(memory.segment());
          RemoteRegion old = peers.expose(earlier, REMOTE_READ, REMOTE_WRITE);
          await(earlier.shutdown(Duration.ZERO));
          peers.expose(memory, REMOTE_READ, REMOTE_WRITE);
          return old;
        });
  }

  @Test
  default void aHandleThatClaimsMoreRightsGetsNone() {
    Peers first = Peers.of(rig());
    Region memory = Peers.filled(first.owner(), 64, 1);
    Region local = first.user().allocate(64);
    RemoteRegion readable = Peers.withEveryRight(first.expose(memory, REMOTE_READ));
    assertDenied(first, first.connection().write(readable, 0, local));
    Peers second = first.again();
    RemoteRegion writable = Peers.withEveryRight(second.expose(memory, REMOTE_WRITE));
    assertDenied(second, second.connection().read(writable, 0, local));
    if (rig().device().has(Feature.ATOMICS)) {
      Peers third = first.again();
      RemoteRegion plain = Peers.withEveryRight(third.expose(memory, REMOTE_READ, REMOTE_WRITE));
      assertDenied(third, third.connection().fetchAndAdd(plain, 0, 1));
    }

    assertThat(bytesOf(memory)).isEqualTo(randomBytes(64, 1));
    assertThat(bytesOf(local)).containsOnly(0);
  }

  /** Tries a read and a write of 64 bytes with the handle, each on a connection of its own. */
  private void assertReachesNothing(BiFunction<Peers, Region, RemoteRegion> handle) {
    Peers reader = Peers.of(rig());
    Region memory = Peers.filled(reader.owner(), 64, 1);
    Region local = reader.user().allocate(64);
    assertDenied(reader, reader.connection().read(handle.apply(reader, memory), 0, local));
    assertThat(bytesOf(local)).containsOnly(0);

    Peers writer = reader.again();
    assertDenied(writer, writer.connection().write(handle.apply(writer, memory), 0, local));
    assertThat(bytesOf(memory)).isEqualTo(randomBytes(64, 1));
  }

  private void assertDenied(Peers peers, Mono<?> access) {
    assertFails(access, rig().accessErrors());
    assertFails(peers.connection().onClose(), CONNECTION_LOST);
  }

  @Test
  default void revokingOneExposureLeavesTheOthers() {
    Peers peers = Peers.of(rig());
    Region memory = Peers.filled(peers.owner(), 64, 1);
    Exposure revoked = peers.pair().server().expose(memory, REMOTE_READ);
    RemoteRegion kept = peers.expose(memory, REMOTE_READ);
    Region sink = peers.user().allocate(64);

    await(revoked.revoke().then(revoked.revoke()));
    await(peers.connection().read(kept, 0, sink));

    assertThat(bytesOf(sink)).isEqualTo(bytesOf(memory));
  }

  @Test
  default void noWriteLandsOnceRevokingHasCompleted() {
    Peers peers = Peers.of(rig());
    Region target = peers.owner().allocate(256 << 10);
    Exposure exposure = peers.pair().server().expose(target, REMOTE_WRITE);
    Region source = Peers.filled(peers.user(), 256 << 10, 1);
    CompletableFuture<Void> endless =
        peers
            .connection()
            .writeInPieces(exposure.remote(), 0, source, 16 << 10)
            .repeat()
            .then()
            .toFuture();
    eventually(() -> peers.connection().counters().get(Counter.BYTES_WRITTEN) > 0);

    await(exposure.revoke().doOnSuccess(_ -> target.segment().fill((byte) 0)));

    assertFails(Mono.fromFuture(endless), rig().accessErrors());
    Peers.assertHoldsOnly(target, 0, target.slice(0, 0));
  }

  @Test
  default void aRegionOutlivesItsCloseUntilACancelledReadHasLanded() {
    Peers peers = Peers.of(rig());
    Connection connection = peers.connection();
    int size = 1 << 20;
    RemoteRegion remote = peers.expose(Peers.filled(peers.owner(), size, 1), REMOTE_READ);
    Region sink = peers.user().register(Arena.ofAuto().allocate(size));
    MemorySegment expected = MemorySegment.ofArray(randomBytes(size, 1));
    await(connection.read(remote, 0, sink.slice(0, 1)));
    // With the sink registered, the poller posts the READ in one turn, and polls it in a later one.
    Mono<Long> posted = Mono.just(0L).publishOn(connection.scheduler());

    Mono<Long> firstWrongByteAtClose =
        connection
            .read(remote, 0, sink)
            .takeUntilOther(posted.publishOn(connection.scheduler()))
            .then(sink.shutdown(Duration.ZERO))
            .then(Mono.fromCallable(() -> sink.segment().mismatch(expected)))
            .subscribeOn(connection.scheduler());

    assertThat(await(firstWrongByteAtClose)).isEqualTo(-1);
    peers.assertConnected();
  }

  @Test
  default void usingARegionWhileItClosesOnlyFails() {
    Peers peers = Peers.of(rig());
    for (int round = 0; round < rig().scaled(40); round++) {
      assertClosesUnderUse(peers, local -> local);
    }
    peers.assertConnected();
  }

  @Test
  default void usingAConnectionWhileItClosesOnlyFails() {
    Peers first = Peers.of(rig());
    for (int round = 0; round < rig().scaled(5); round++) {
      Peers closingHere = first.again();
      assertClosesUnderUse(closingHere, _ -> closingHere.connection());
      Peers closingThere = first.again();
      assertClosesUnderUse(closingThere, _ -> closingThere.pair().server());
    }
    assertClosesUnderUse(first, _ -> first.user());
  }

  /** Closes something while other threads use a region in every way, until each way fails. */
  private static void assertClosesUnderUse(Peers peers, Function<Region, Lifecycle> closing) {
    Connection connection = peers.connection();
    RemoteRegion remote = peers.expose(peers.owner().allocate(8192), REMOTE_READ, REMOTE_WRITE);
    Region local = peers.user().allocate(8192);
    List<Mono<?>> uses =
        List.of(
            connection.read(remote, 0, local),
            connection.writeInPieces(remote, 0, local, 1024).then(),
            calling(() -> connection.expose(local, REMOTE_WRITE)).flatMap(Exposure::revoke));
    AtomicInteger started = new AtomicInteger();
    List<CompletableFuture<Void>> users = new ArrayList<>();
    for (Mono<?> use : uses) {
      Mono<?> offThePoller = use.subscribeOn(Schedulers.boundedElastic());
      users.add(
          offThePoller
              .doOnTerminate(started::incrementAndGet)
              .thenMany(offThePoller.repeat())
              .then()
              .toFuture());
    }
    eventually(() -> started.get() == uses.size());

    await(closing.apply(local).shutdown(Duration.ZERO));

    users.forEach(user -> assertFails(Mono.fromFuture(user), CLOSED));
    await(local.shutdown(Duration.ZERO));
    assertThat(local.segment().scope().isAlive()).isFalse();
  }

  private static <T> Mono<T> calling(Callable<T> call) {
    return Mono.fromCallable(call);
  }
}
