package io.sluice.verbs.conformance;

import static io.sluice.verbs.CompletionStatus.WR_FLUSH_ERR;
import static io.sluice.verbs.ConnectionEvent.Type.DISCONNECTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.CompletionQueue;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** Completion events, sleeping and waking. */
interface NotificationCases {
  @Test
  default void armingRaisesOneEventForTheNextEntry(Rig rig) {
    Pair pair = rig.connect();
    CompletionQueue queue = pair.server().completions;
    pair.probe();
    assertEvents(rig, queue, 0);
    for (int round = 1; round <= 2; round++) {
      queue.arm();
      pair.probe();
      assertEvents(rig, queue, round);
      pair.probe();
      assertEvents(rig, queue, round);
    }
  }

  @Test
  default void anEntryAlreadyThereRaisesNoEvent(Rig rig) {
    Pair pair = rig.connect();
    Memory remote = pair.server().memory(8);
    pair.server().receive(1, 8);
    pair.client().send(2, 8);
    // Once the READ behind it is answered, the message has its entry.
    pair.client().read(3, pair.client().memory(8), remote.address(), remote.key());
    pair.client().expect(2, CompletionKind.SEND);
    pair.client().expect(3, CompletionKind.READ);
    pair.server().completions.arm();
    assertEvents(rig, pair.server().completions, 0);
    pair.server().expect(1, CompletionKind.RECEIVE);
  }

  @Test
  default void aSolicitedArmWaitsForASolicitedMessage(Rig rig) {
    Pair pair = rig.connect();
    CompletionQueue queue = pair.server().completions;
    queue.armSolicited();
    pair.probe();
    if (!rig.hasUnless(Trait.SOLICITED_ONLY, () -> !rig.passive.completionEvents.isEmpty())) {
      assertEvents(rig, queue, 1);
      rig.passive.completionEvents.clear();
      queue.armSolicited();
    }
    assertEvents(rig, queue, 0);
    pair.server().receive(1, 8);
    pair.client().post(batch -> batch.send(2).solicited().signalled());
    assertEvents(rig, queue, 1);
    pair.server().expect(1, CompletionKind.RECEIVE);
  }

  @Test
  default void aSolicitedArmIsRaisedByAFailure(Rig rig) {
    Pair pair = rig.connect();
    pair.server().receive(1, 8);
    pair.server().completions.armSolicited();
    pair.disconnect();
    pair.server().expect(1, WR_FLUSH_ERR);
    if (rig.hasIf(Trait.FAILURE_IS_SOLICITED, () -> !rig.passive.completionEvents.isEmpty())) {
      assertEvents(rig, pair.server().completions, 1);
    }
  }

  @Test
  default void aMessageWakesASleeper(Rig rig) {
    Pair pair = rig.connect();
    Memory inbox = pair.server().receive(1, 8);
    Memory message = pair.client().memory(8);
    pair.server().completions.arm();
    sleepThrough(
        rig,
        () -> pair.client().post(batch -> batch.send(2).buffer(message.region, 0, 8)),
        () -> !rig.passive.completionEvents.isEmpty());
    pair.server().expect(1, CompletionKind.RECEIVE);
    inbox.assertHolds(message);
  }

  @Test
  default void aRequestWakesASleeper(Rig rig) {
    Side client = rig.resolve().open();
    sleepThrough(
        rig,
        () -> client.endpoint.connect(Rig.PLAIN),
        () -> !rig.passive.connectionEvents.isEmpty());
    assertThat(rig.passive.request().listener()).isSameAs(rig.listener());
  }

  @Test
  default void aDisconnectWakesASleeper(Rig rig) {
    Pair pair = rig.connect();
    sleepThrough(
        rig, pair.client().endpoint::disconnect, () -> !rig.passive.connectionEvents.isEmpty());
    pair.server().expect(DISCONNECTED);
  }

  @Test
  default void anotherThreadWakesASleeper(Rig rig) {
    AtomicBoolean woken = new AtomicBoolean();
    sleepThrough(
        rig,
        () -> {
          woken.set(true);
          rig.passive.fabric.wakeUp();
        },
        woken::get);
  }

  @Test
  default void aWakeUpBeforeTheSleepIsKept(Rig rig) {
    rig.passive.fabric.wakeUp();
    assertReturns(() -> rig.passive.fabric.await(2 * Rig.PATIENCE.toNanos()));
  }

  @Test
  default void aSleepEndsWithItsTime(Rig rig) {
    for (long nanos : new long[] {0, 1, 2_000_000}) {
      assertReturns(() -> rig.passive.fabric.await(nanos));
    }
  }

  @Test
  default void closingAfterASleepDoesNotWaitForEvents(Rig rig) {
    Pair pair = rig.connect();
    Side server = pair.server();
    server.completions.arm();
    pair.probe();
    assertEvents(rig, server.completions, 1);
    rig.passive.takesEvents = false;
    server.completions.arm();
    pair.probe();
    rig.passive.fabric.await(1_000_000);

    assertReturns(
        () -> {
          server.queuePair.close();
          server.completions.close();
          server.endpoint.close();
        });
    rig.passive.takesEvents = true;
    assertEvents(rig, server.completions, 1);
  }

  private static void assertEvents(Rig rig, CompletionQueue queue, int count) {
    rig.until("a completion event", () -> rig.passive.completionEvents.size() >= count);
    rig.linger();
    assertThat(rig.passive.completionEvents).isEqualTo(Collections.nCopies(count, queue));
  }

  private static void assertReturns(Runnable call) {
    long start = System.nanoTime();
    call.run();
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Rig.PATIENCE);
  }

  /** Sleeps on the passive fabric while another thread runs {@code cause} and drives the active. */
  private static void sleepThrough(Rig rig, Runnable cause, BooleanSupplier effect) {
    AtomicBoolean over = new AtomicBoolean();
    CompletableFuture<Void> peer =
        CompletableFuture.runAsync(
            () -> {
              // The pause makes it likely that the sleep has begun; either order must work.
              LockSupport.parkNanos(20_000_000);
              cause.run();
              while (!over.get()) {
                rig.active.turn();
                LockSupport.parkNanos(200_000);
              }
            },
            task -> Thread.ofPlatform().name("conformance-peer").start(task));
    long start = System.nanoTime();
    try {
      while (!effect.getAsBoolean()) {
        rig.passive.fabric.await(2 * Rig.PATIENCE.toNanos());
        assertThat(Duration.ofNanos(System.nanoTime() - start))
            .as("the sleep")
            .isLessThan(Rig.PATIENCE);
        rig.passive.turn();
      }
    } finally {
      over.set(true);
      peer.join();
    }
  }
}
