package io.sluice.verbs.conformance;

import static io.sluice.verbs.Access.LOCAL_WRITE;
import static io.sluice.verbs.Access.ON_DEMAND;
import static io.sluice.verbs.Access.RELAXED_ORDERING;
import static io.sluice.verbs.Access.REMOTE_READ;
import static io.sluice.verbs.Access.REMOTE_WRITE;
import static io.sluice.verbs.Access.ZERO_BASED;
import static io.sluice.verbs.VerbsException.Reason.UNSUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.Feature;
import io.sluice.verbs.MemoryMap;
import io.sluice.verbs.Operation;
import io.sluice.verbs.SendBatch;
import io.sluice.verbs.SendRequest;
import io.sluice.verbs.VerbsException;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** READ and WRITE. */
interface RemoteMemoryCases {
  @Test
  default void writesOfEverySizeLandExactlyAndUnnoticed(Rig rig) {
    Pair pair = rig.connect();
    for (int size : new int[] {1, 1025, 65_537, (2 << 20) + 17}) {
      Memory source = pair.client().memory(size);
      Memory target = pair.server().memory(size + 20, LOCAL_WRITE, REMOTE_WRITE);
      pair.client().write(1, source, target.address() + 13, target.key());
      pair.client().expect(1, CompletionKind.WRITE);
      pair.probe();
      target.assertHoldsOnly(13, source);
    }
  }

  @Test
  default void readsOfEverySizeFetchExactlyAndUnnoticed(Rig rig) {
    Pair pair = rig.connect();
    for (int size : new int[] {1, 1025, 65_537, (2 << 20) + 17}) {
      Memory source = pair.server().memory(size + 20, REMOTE_READ);
      Memory sink = pair.client().memory(size);
      pair.client().read(1, sink, source.address() + 13, source.key());
      assertThat(pair.client().expect(1, CompletionKind.READ).length()).isEqualTo(size);
      sink.assertHolds(0, source, 13, size);
    }
    pair.server().expectNoCompletion();
  }

  @Test
  default void emptyWritesAndReadsSucceed(Rig rig) {
    Pair pair = rig.connect();
    Memory local = pair.client().memory(8);
    Memory remote = pair.server().memory(8);
    pair.client()
        .post(
            batch -> {
              batch.write(1, remote.address(), remote.key()).signalled();
              batch.read(2, remote.address(), remote.key()).buffer(local.region, 0, 0).signalled();
            });
    pair.client().expect(1, CompletionKind.WRITE);
    pair.client().expect(2, CompletionKind.READ);
    local.assertUntouched();
    remote.assertUntouched();
  }

  @Test
  default void readsBeyondTheInitiatorDepthWaitTheirTurn(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.server().memory(Side.DEPTH * 100);
    Memory sink = pair.client().memory(source.size);
    SendBatch batch = new SendBatch(Side.DEPTH, 1);
    for (long i = 0; i < Side.DEPTH; i++) {
      batch
          .read(i, source.address() + i * 100, source.key())
          .buffer(sink.region, i * 100, 100)
          .signalled();
    }
    pair.client().post(batch);
    for (int i = 0; i < Side.DEPTH; i++) {
      pair.client().expect(i, CompletionKind.READ);
    }
    sink.assertHolds(source);
  }

  @Test
  default void aReadScattersUpToItsOwnLimit(Rig rig) {
    int count = rig.resolve().capabilities.maxReadBuffers();
    Pair pair = rig.connect(spec -> spec.withMaxBuffers(count));
    Memory source = pair.server().memory(count * 10);
    Memory sink = pair.client().memory(count * 16);
    SendBatch batch = new SendBatch(1, count);
    SendRequest read = batch.read(1, source.address(), source.key()).signalled();
    for (int i = 0; i < count; i++) {
      read.buffer(sink.region, i * 16L, 10);
    }
    pair.client().post(batch);
    pair.client().expect(1, CompletionKind.READ);
    for (int i = 0; i < count; i++) {
      sink.assertHolds(i * 16, source, i * 10, 10);
      sink.assertUntouched(i * 16 + 10, 6);
    }
  }

  @Test
  default void aReadSeesTheWriteBeforeIt(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.client().memory(5000);
    Memory sink = pair.client().memory(5000);
    Memory remote = pair.server().memory(5000);
    pair.client().write(1, source, remote.address(), remote.key());
    pair.client().read(2, sink, remote.address(), remote.key());
    pair.client().expect(1, CompletionKind.WRITE);
    pair.client().expect(2, CompletionKind.READ);
    sink.assertHolds(source);
  }

  @Test
  default void aFencedSendWaitsForTheReadThatFillsIt(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.server().memory(20_000);
    Memory relay = pair.client().memory(20_000);
    Memory inbox = pair.server().receive(1, 20_000);
    pair.client()
        .post(
            batch -> {
              batch.read(2, source.address(), source.key()).buffer(relay.region, 0, 20_000);
              batch.send(3).buffer(relay.region, 0, 20_000).fenced().signalled();
            });
    pair.client().expect(3, CompletionKind.SEND);
    pair.server().expect(1, CompletionKind.RECEIVE);
    inbox.assertHolds(source);
  }

  @Test
  default void aWriteWithAnImmediateUsesUpAReceive(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.client().memory(3000);
    Memory target = pair.server().memory(3000);
    Consumer<SendBatch> write =
        batch ->
            batch
                .write(2, target.address(), target.key())
                .buffer(source.region, 0, 3000)
                .immediate(0x81020304)
                .signalled();
    if (!pair.client().has(Feature.WRITE_IMMEDIATE)) {
      pair.client().expectUnsupported(Feature.WRITE_IMMEDIATE, write);
      pair.probe();
      target.assertUntouched();
      return;
    }
    Memory inbox = pair.server().receive(1, 8);
    pair.client().post(write);
    pair.client().expect(2, CompletionKind.WRITE);
    Done notice = pair.server().expect(1, CompletionKind.RECEIVE_WRITE_IMMEDIATE);
    assertThat(notice.immediate()).isEqualTo(0x81020304);
    assertThat(notice.length()).isEqualTo(3000);
    target.assertHolds(source);
    inbox.assertUntouched();
  }

  @Test
  default void aPromiseOfOrderedPlacementHolds(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.client().memory(1 << 17);
    Memory target = pair.server().memory(source.size);
    int last = source.size - Long.BYTES;
    long marker = source.segment.get(ValueLayout.JAVA_LONG, last);
    int promised =
        switch (pair.server().queuePair.placement(Operation.WRITE)) {
          case NONE -> Long.BYTES;
          case ALIGNED_128_BYTES -> 128;
          case WHOLE_MESSAGE -> source.size;
        };
    pair.client().write(1, source, target.address(), target.key());
    rig.until("the last bytes", () -> target.segment.get(ValueLayout.JAVA_LONG, last) == marker);
    VarHandle.acquireFence();
    target.assertHolds(source.size - promised, source, source.size - promised, promised);
  }

  @Test
  default void aZeroBasedRegionIsAddressedByOffset(Rig rig) {
    Pair pair = rig.connect();
    Memory source = pair.client().memory(16);
    Memory target;
    try {
      target = pair.server().memory(64, LOCAL_WRITE, REMOTE_WRITE, ZERO_BASED);
    } catch (VerbsException refusal) {
      assertThat(refusal).hasMessageContaining("ZERO_BASED");
      rig.found(Trait.ZERO_BASED_REGIONS, false);
      return;
    }
    rig.found(Trait.ZERO_BASED_REGIONS, true);
    assertThat(target.address()).isZero();
    pair.client().write(1, source, 24, target.key());
    pair.client().expect(1, CompletionKind.WRITE);
    pair.probe();
    target.assertHoldsOnly(24, source);
  }

  @Test
  default void relaxedOrderingIsAcceptedEverywhere(Rig rig) {
    Pair pair = rig.connect();
    assertReadable(pair, pair.server().memory(64, REMOTE_READ, RELAXED_ORDERING));
  }

  @Test
  default void onDemandMemoryWorksOrIsRefusedByName(Rig rig) {
    Pair pair = rig.connect();
    Memory source;
    try {
      source = pair.server().memory(64, REMOTE_READ, ON_DEMAND);
    } catch (VerbsException refusal) {
      assertThat(refusal).hasMessageContaining(ON_DEMAND.name());
      assertThat(refusal.reason()).isEqualTo(UNSUPPORTED);
      return;
    }
    assertReadable(pair, source);
  }

  @Test
  default void anyThreadMayRegister(Rig rig) {
    Pair pair = rig.connect();
    assertReadable(pair, CompletableFuture.supplyAsync(() -> pair.server().memory(64)).join());
  }

  @Test
  default void aMemoryMapGathersARangeThatSpansRegions(Rig rig) {
    Pair pair = rig.connectWithBuffers(3);
    Memory source = pair.client().memory(3000);
    MemoryMap map = new MemoryMap();
    for (long offset = 0; offset < source.size; offset += 1000) {
      map.add(pair.client().domain.register(source.segment.asSlice(offset, 1000), Set.of()));
    }
    Memory inbox = pair.server().receive(1, 1500);
    SendBatch batch = new SendBatch(1, 3);
    SendRequest send = batch.send(2);
    for (MemoryMap.Entry entry : map.lookUp(source.address() + 900, 1500)) {
      send.buffer(entry.region(), entry.offset(), Math.toIntExact(entry.length()));
    }
    assertThat(send.buffers()).isEqualTo(3);
    pair.client().post(batch);
    assertThat(pair.server().expect(1, CompletionKind.RECEIVE).length()).isEqualTo(1500);
    inbox.assertHolds(0, source, 900, 1500);
  }

  private static void assertReadable(Pair pair, Memory source) {
    Memory sink = pair.client().memory(source.size);
    pair.client().read(1, sink, source.address(), source.key());
    pair.client().expect(1, CompletionKind.READ);
    sink.assertHolds(source);
  }
}
