package io.sluice.verbs.conformance;

import static io.sluice.verbs.Access.REMOTE_READ;
import static io.sluice.verbs.CompletionStatus.MW_BIND_ERR;
import static io.sluice.verbs.CompletionStatus.WR_FLUSH_ERR;
import static io.sluice.verbs.VerbsException.Reason.BUSY;
import static io.sluice.verbs.conformance.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.Feature;
import io.sluice.verbs.MemoryWindow;
import io.sluice.verbs.QueuePair;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.SendRequest;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Memory windows, and the ways to revoke a key. */
interface WindowCases {
  @Test
  default void aWindowGrantsNothingBeyondItsRegion(Rig rig) {
    for (int offset : new int[] {2 * Grant.BYTES - 7, -1 - Grant.BYTES}) {
      forEachType(
          rig,
          grant ->
              grant
                  .pair()
                  .expectWriteRefused(grant.memory(), grant.address() + offset, grant.key()));
    }
  }

  @Test
  default void aWriteAcrossAWindowsEdgeIsRefusedOrPlacedWhole(Rig rig) {
    for (int offset : new int[] {Grant.BYTES - 7, -1}) {
      forEachType(rig, grant -> writeAcrossEdge(rig, grant, offset));
    }
  }

  private static void writeAcrossEdge(Rig rig, Grant grant, int offset) {
    Side client = grant.pair().client();
    QueuePair server = grant.pair().server().queuePair;
    byte[] before = grant.memory().bytes();
    BooleanSupplier untouched = () -> Arrays.equals(grant.memory().bytes(), before);
    Memory source = client.memory(8);
    client.write(1, source, grant.address() + offset, grant.key());
    rig.until(
        "the write's fate",
        () -> !untouched.getAsBoolean() || server.state() != QueuePairState.READY_TO_SEND);
    if (rig.found(Trait.WINDOW_BOUNDS, untouched.getAsBoolean())) {
      client.expectFault(1, CompletionStatus.REM_ACCESS_ERR);
    } else {
      client.expect(1, CompletionKind.WRITE);
      grant.pair().probe();
      grant.memory().assertHolds(Grant.BYTES + offset, source, 0, 8);
    }
  }

  @Test
  default void aWindowGrantsOnlyItsRights(Rig rig) {
    forEachType(rig, grant -> grant.pair().expectReadRefused(grant.address(), grant.key()));
  }

  @Test
  default void aBoundWindowHoldsItsRegionUntilItCloses(Rig rig) {
    forEachType(
        rig,
        grant -> {
          int key = grant.key();
          assertRefused(BUSY, grant.memory().region::close);
          grant.assertWritable();
          grant.window().close();
          grant.assertRevoked(key);
          grant.memory().region.close();
        });
  }

  @Test
  default void aWindowNeedsARegionThatAllowsIt(Rig rig) {
    Grant.open(rig.connect(), MemoryWindow.Type.TWO)
        .ifPresent(
            grant -> {
              Side server = grant.pair().server();
              MemoryWindow window = server.domain.allocateWindow(MemoryWindow.Type.TWO);
              var binding =
                  new SendRequest.Binding(
                      window, server.memory(8).region, 0, 8, Set.of(REMOTE_READ));
              server.post(batch -> batch.bind(1, binding).signalled());
              Done done = server.next();
              assertThat(done.id()).isEqualTo(1);
              assertThat(done.status()).isIn(MW_BIND_ERR, WR_FLUSH_ERR);
              rig.found(Trait.LOCAL_FAULT_STATUS, done.status() == MW_BIND_ERR);
            });
  }

  @Test
  default void bindingToNoBytesRevokesATypeOneWindow(Rig rig) {
    Grant.open(rig.connect(), MemoryWindow.Type.ONE)
        .ifPresent(
            grant -> {
              int key = grant.key();
              grant.bind(0);
              grant.assertRevoked(key);
            });
  }

  @Test
  default void bindingAgainRetiresTheOldKey(Rig rig) {
    Grant.open(rig.connect(), MemoryWindow.Type.ONE)
        .ifPresent(
            grant -> {
              int old = grant.key();
              grant.bind(Grant.BYTES);
              grant.assertWritable();
              grant.assertRevoked(old);
            });
  }

  @Test
  default void onlyATypeOneWindowServesTheWholeDomain(Rig rig) {
    forEachType(
        rig,
        grant -> {
          Side client = rig.dial(Rig.PLAIN);
          Side server = rig.incoming();
          server.domain = grant.pair().server().domain;
          Pair second = new Pair(client, server.open()).accept(Rig.PLAIN);
          Grant borrowed = new Grant(second, grant.memory(), grant.window());
          if (grant.window().type() == MemoryWindow.Type.ONE) {
            borrowed.assertWritable();
          } else {
            borrowed.assertRevoked(grant.key());
          }
        });
  }

  @Test
  default void aLocalInvalidateRevokesATypeTwoWindow(Rig rig) {
    Pair pair = rig.connect();
    if (!pair.client().has(Feature.LOCAL_INVALIDATE)) {
      int key = pair.client().memory(8).key();
      pair.client()
          .expectUnsupported(
              Feature.LOCAL_INVALIDATE, batch -> batch.invalidate(1, key).signalled());
      return;
    }
    Grant.open(pair, MemoryWindow.Type.TWO)
        .ifPresent(
            grant -> {
              invalidate(pair.server(), grant.key());
              grant.bind(Grant.BYTES);
              grant.assertWritable();
              int key = grant.key();
              invalidate(pair.server(), key);
              grant.assertRevoked(key);
            });
  }

  @Test
  default void aSendRevokesThePeersKey(Rig rig) {
    Pair pair = rig.connect();
    if (!pair.client().has(Feature.SEND_INVALIDATE)) {
      int key = pair.server().memory(8).key();
      pair.client()
          .expectUnsupported(
              Feature.SEND_INVALIDATE, batch -> batch.sendAndInvalidate(1, key).signalled());
      pair.probe();
      return;
    }
    // A device with no windows revokes a region's own key.
    Optional<Grant> grant = Grant.open(pair, MemoryWindow.Type.TWO);
    Memory target = grant.map(Grant::memory).orElseGet(() -> pair.server().memory(3 * Grant.BYTES));
    int key = grant.map(Grant::key).orElseGet(target::key);
    Memory inbox = pair.server().receive(1, 8);
    Memory message = pair.client().memory(8);
    pair.client()
        .post(batch -> batch.sendAndInvalidate(2, key).buffer(message.region, 0, 8).signalled());
    pair.client().expect(2, CompletionKind.SEND);

    Integer reported = pair.server().expect(1, CompletionKind.RECEIVE).invalidatedKey();
    // siw revokes the key without telling the receiver.
    if (reported != null || !pair.server().isIwarp()) {
      assertThat(reported).isEqualTo(key);
    }
    inbox.assertHolds(message);
    pair.expectWriteRefused(target, target.address() + Grant.BYTES, key);
  }

  private static void invalidate(Side side, int key) {
    side.post(batch -> batch.invalidate(3, key).signalled());
    side.expect(3, CompletionKind.LOCAL_INVALIDATE);
  }

  private static void forEachType(Rig rig, Consumer<Grant> check) {
    for (MemoryWindow.Type type : MemoryWindow.Type.values()) {
      Grant.open(rig.connect(), type).ifPresent(check);
    }
  }
}
