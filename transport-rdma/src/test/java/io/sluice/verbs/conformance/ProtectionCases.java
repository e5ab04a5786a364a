package io.sluice.verbs.conformance;

import static io.sluice.verbs.Access.LOCAL_WRITE;
import static io.sluice.verbs.Access.REMOTE_ATOMIC;
import static io.sluice.verbs.Access.REMOTE_READ;
import static io.sluice.verbs.Access.REMOTE_WRITE;
import static io.sluice.verbs.CompletionStatus.LOC_PROT_ERR;
import static io.sluice.verbs.CompletionStatus.REM_ACCESS_ERR;
import static io.sluice.verbs.CompletionStatus.REM_OP_ERR;
import static io.sluice.verbs.CompletionStatus.SUCCESS;
import static io.sluice.verbs.VerbsException.Reason.INVALID;
import static io.sluice.verbs.conformance.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.AsyncEvent;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.MemoryRegion;
import io.sluice.verbs.ProtectionDomain;
import io.sluice.verbs.QueuePairState;
import io.sluice.verbs.ReceiveBatch;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

/** Keys, bounds and rights. The rig also checks the guard pages around every region. */
interface ProtectionCases {
  @Test
  default void aWrongKeyIsRefused(Rig rig) {
    assertNoAccess(rig, (pair, memory) -> new Target(memory.address(), memory.key() ^ 0x5a5a00));
  }

  @Test
  default void theEndThatRefusesAnAccessFailsTooAndMayBeToldWhy(Rig rig) {
    Pair pair = rig.connect();
    Memory target = pair.server().memory(8, LOCAL_WRITE);
    pair.expectWriteRefused(target, target.address(), target.key());
    pair.server().awaitState(QueuePairState.ERROR);
    rig.hasIf(
        Trait.ACCESS_ERROR_EVENT,
        () -> rig.passive.count(AsyncEvent.Type.QP_ACCESS_ERR, pair.server().queuePair) > 0);
  }

  @Test
  default void aKeyWithTheWrongLowByteIsRefused(Rig rig) {
    assertNoAccess(rig, (pair, memory) -> new Target(memory.address(), memory.key() ^ 0x55));
  }

  @Test
  default void aRangeBeforeTheRegionIsRefused(Rig rig) {
    assertNoAccess(rig, (pair, memory) -> new Target(memory.address() - 1, memory.key()));
  }

  @Test
  default void aRangeOneBytePastTheRegionIsRefused(Rig rig) {
    assertNoAccess(
        rig, (pair, memory) -> new Target(memory.address() + memory.size - 7, memory.key()));
  }

  @Test
  default void theKeyOfAnotherDomainIsRefused(Rig rig) {
    assertNoAccess(
        rig,
        (pair, memory) -> {
          ProtectionDomain other = pair.server().device.allocateDomain();
          MemoryRegion foreign =
              other.register(memory.segment, Set.of(LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ));
          return new Target(foreign.address(), foreign.remoteKey());
        });
  }

  @Test
  default void aRevokedKeyIsRefusedThoughTheMemoryIsRegisteredAgain(Rig rig) {
    assertNoAccess(
        rig,
        (pair, memory) -> {
          Target stale = new Target(memory.address(), memory.key());
          pair.client().read(1, pair.client().memory(8), stale.address(), stale.key());
          pair.client().expect(1, CompletionKind.READ);
          memory.region.close();
          pair.server()
              .domain
              .register(memory.segment, Set.of(LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ));
          return stale;
        });
  }

  @Test
  default void aWriteNeedsTheRightToWrite(Rig rig) {
    Pair pair = rig.connect();
    Memory target = pair.server().memory(64, LOCAL_WRITE, REMOTE_READ);
    pair.expectWriteRefused(target, target.address(), target.key());
  }

  @Test
  default void aReadNeedsTheRightToRead(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.server().memory(64, LOCAL_WRITE, REMOTE_WRITE);
    pair.expectReadRefused(source.address(), source.key());
  }

  @Test
  default void aLongWriteStopsAtTheEndOfTheGrant(Rig rig) {
    Pair pair = rig.connect();
    Memory target = pair.server().memory(100_000);
    pair.client().write(1, pair.client().memory(100_001), target.address(), target.key());
    pair.client().expectFault(1, REM_ACCESS_ERR);
    target.assertGuardsIntact();
  }

  @Test
  default void aLocalBufferOfAnotherDomainFails(Rig rig) {
    Pair pair = rig.connect();
    Memory foreign = rig.allocate(pair.client().device.allocateDomain(), 8, Set.of());
    Memory target = pair.server().memory(8);
    pair.client().write(1, foreign, target.address(), target.key());
    pair.client().expectBadLocalBuffer(1);
    target.assertUntouched();
  }

  @Test
  default void aReadIntoReadOnlyMemoryFails(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.server().memory(8);
    Memory sink = pair.client().memory(8, REMOTE_READ);
    pair.client().read(1, sink, source.address(), source.key());
    pair.client().expectFault(1, LOC_PROT_ERR);
    sink.assertUntouched();
  }

  @Test
  default void aReadsSinkNeedsRemoteWriteOnlyOnIwarp(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.server().memory(8);
    Memory sink = pair.client().memory(8, LOCAL_WRITE);
    pair.client().read(1, sink, source.address(), source.key());
    Done done = pair.client().next();
    assertThat(done.id()).isEqualTo(1);
    if (rig.found(Trait.SINK_NEEDS_REMOTE_WRITE, done.status() != SUCCESS)) {
      assertThat(pair.client().isIwarp()).as("whether it is iWARP").isTrue();
      sink.assertUntouched();
    } else {
      assertThat(done.kind()).isEqualTo(CompletionKind.READ);
      sink.assertHolds(source);
    }
  }

  @Test
  default void aReceiveIntoReadOnlyMemoryFails(Rig rig) {
    Pair pair = rig.connect();
    Memory inbox = pair.server().memory(8, REMOTE_READ);
    ReceiveBatch batch = new ReceiveBatch(1, 1);
    batch.receive(1).buffer(inbox.region, 0, 8);
    pair.server().post(batch);
    pair.client().send(2, 8);
    pair.client().expectFault(2, REM_OP_ERR);
    assertThat(pair.server().next().status()).isNotEqualTo(SUCCESS);
    inbox.assertUntouched();
  }

  @Test
  default void remoteRightsToChangeMemoryNeedLocalWrite(Rig rig) {
    Side side = rig.resolve();
    assertRefused(INVALID, () -> side.memory(8, REMOTE_WRITE));
    assertRefused(INVALID, () -> side.memory(8, REMOTE_ATOMIC));
  }

  @Test
  default void heapMemoryCannotBeRegistered(Rig rig) {
    ProtectionDomain domain = rig.resolve().domain;
    assertRefused(INVALID, () -> domain.register(MemorySegment.ofArray(new byte[8]), Set.of()));
  }

  /** Where an 8-byte access goes. */
  record Target(long address, int key) {}

  /** Tries a WRITE and a READ, on a connection each, because a refusal ends one. */
  private static void assertNoAccess(Rig rig, BiFunction<Pair, Memory, Target> choose) {
    Pair writer = rig.connect();
    Memory memory = writer.server().memory(64);
    Target target = choose.apply(writer, memory);
    writer.expectWriteRefused(memory, target.address(), target.key());

    Pair reader = rig.connect();
    target = choose.apply(reader, reader.server().memory(64));
    reader.expectReadRefused(target.address(), target.key());
  }
}
