package io.sluice.verbs.conformance;

import static io.sluice.verbs.Access.LOCAL_WRITE;
import static io.sluice.verbs.Access.REMOTE_ATOMIC;
import static io.sluice.verbs.CompletionStatus.REM_ACCESS_ERR;
import static io.sluice.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static io.sluice.verbs.VerbsException.Reason.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.Feature;
import io.sluice.verbs.SendBatch;
import java.lang.foreign.ValueLayout;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Compare-and-swap and fetch-and-add. */
interface AtomicCases {
  @Test
  default void compareAndSwapChangesOnlyTheExpectedValue(Rig rig) {
    Pair pair = rig.connect();
    Memory old = pair.client().memory(16);
    Memory cell = cell(pair);
    long initial = valueAt(cell, 8);
    Consumer<SendBatch> miss =
        batch ->
            batch
                .compareAndSwap(1, cell.address() + 8, cell.key(), ~initial, 5)
                .buffer(old.region, 0, 8)
                .signalled();
    if (isRefused(pair, miss)) {
      return;
    }
    pair.client().post(miss);
    pair.client().expect(1, CompletionKind.COMPARE_AND_SWAP);
    assertThat(valueAt(old, 0)).isEqualTo(initial);
    cell.assertUntouched();

    pair.client()
        .post(
            batch ->
                batch
                    .compareAndSwap(2, cell.address() + 8, cell.key(), initial, 0x0102030405060708L)
                    .buffer(old.region, 8, 8)
                    .signalled());
    pair.client().expect(2, CompletionKind.COMPARE_AND_SWAP);
    assertThat(valueAt(old, 8)).isEqualTo(initial);
    assertThat(valueAt(cell, 8)).isEqualTo(0x0102030405060708L);
    cell.assertUntouched(0, 8);
    cell.assertUntouched(16, 8);
  }

  @Test
  default void fetchAndAddCountsInOrder(Rig rig) {
    Pair pair = rig.connect();
    Memory old = pair.client().memory(Side.DEPTH * 8);
    Memory cell = cell(pair);
    long initial = valueAt(cell, 0);
    if (isRefused(pair, add(cell, 0, old))) {
      return;
    }
    SendBatch batch = new SendBatch(Side.DEPTH, 1);
    for (long i = 0; i < Side.DEPTH; i++) {
      batch.fetchAndAdd(i, cell.address(), cell.key(), -3).buffer(old.region, i * 8, 8).signalled();
    }
    pair.client().post(batch);
    for (long i = 0; i < Side.DEPTH; i++) {
      pair.client().expect(i, CompletionKind.FETCH_AND_ADD);
      assertThat(valueAt(old, i * 8)).isEqualTo(initial - 3 * i);
    }
    assertThat(valueAt(cell, 0)).isEqualTo(initial - 3L * Side.DEPTH);
  }

  @Test
  default void anAtomicNeedsItsOwnRight(Rig rig) {
    Pair pair = rig.connect();
    assertDenied(pair, pair.server().memory(24), 0);
  }

  @Test
  default void anAtomicPastTheRegionIsRefused(Rig rig) {
    Pair pair = rig.connect();
    assertDenied(pair, cell(pair), 24);
  }

  @Test
  default void aMisalignedAtomicChangesNothing(Rig rig) {
    Pair pair = rig.connect();
    Memory cell = cell(pair);
    Consumer<SendBatch> add = add(cell, 4, pair.client().memory(8));
    if (isRefused(pair, add)) {
      return;
    }
    // Some providers check alignment in the post; otherwise the peer does.
    if (pair.client().queuePair.post(Side.batch(add)) == 0) {
      assertThat(pair.client().queuePair.postFailure().reason()).isEqualTo(INVALID);
      pair.probe();
    } else {
      pair.client().expectFault(1, REM_INV_REQ_ERR);
    }
    cell.assertUntouched();
  }

  private static void assertDenied(Pair pair, Memory cell, int offset) {
    Memory old = pair.client().memory(8);
    if (!isRefused(pair, add(cell, offset, old))) {
      pair.client().post(add(cell, offset, old));
      pair.client().expectFault(1, REM_ACCESS_ERR);
    }
    cell.assertUntouched();
    old.assertUntouched();
  }

  /** Whether the device lacks atomics, in which case it must refuse this one by name. */
  private static boolean isRefused(Pair pair, Consumer<SendBatch> atomic) {
    if (pair.client().has(Feature.ATOMICS)) {
      return false;
    }
    pair.client().expectUnsupported(Feature.ATOMICS, atomic);
    pair.probe();
    return true;
  }

  private static Consumer<SendBatch> add(Memory cell, int offset, Memory old) {
    return batch ->
        batch
            .fetchAndAdd(1, cell.address() + offset, cell.key(), 1)
            .buffer(old.region, 0, 8)
            .signalled();
  }

  private static Memory cell(Pair pair) {
    return pair.server().has(Feature.ATOMICS)
        ? pair.server().memory(24, LOCAL_WRITE, REMOTE_ATOMIC)
        : pair.server().memory(24);
  }

  private static long valueAt(Memory memory, long offset) {
    return memory.segment.get(ValueLayout.JAVA_LONG, offset);
  }
}
