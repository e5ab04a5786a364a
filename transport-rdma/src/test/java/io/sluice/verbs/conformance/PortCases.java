package io.sluice.verbs.conformance;

import static io.sluice.port.RequestIds.TRANSFER;
import static io.sluice.verbs.conformance.PortEnd.SLOTS;
import static io.sluice.verbs.conformance.PortEnd.SLOT_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.port.Slot;
import io.sluice.port.VerbsPort;
import io.sluice.verbs.CompletionKind;
import io.sluice.verbs.ConnectionEvent;
import io.sluice.verbs.Scheme;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract of a slot port, on whichever port the device gives. */
interface PortCases {
  int PACKET_BYTES = 16 * 1024;

  /** More than an shm ring holds, so that a transfer is still under way after its post. */
  int TRANSFER_BYTES = 200_000;

  /** When one-sided work is posted, as against a claim. */
  enum Moment {
    BEFORE,
    DURING,
    AFTER
  }

  @Test
  default void onlyAPolledWireGetsTheWirePort(Rig rig) {
    assertThat(PortEnd.connect(rig).port instanceof VerbsPort)
        .isNotEqualTo(Set.of("shm", "tcp", "sim polled").contains(rig.subject.column().orElse("")));
  }

  @Test
  default void slotsOfEveryLengthArriveWholeAndInOrder(Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    SplittableRandom random = new SplittableRandom(2);
    for (int last : new int[] {130, PACKET_BYTES + 65, SLOT_BYTES}) {
      for (int length = last - 129; length <= last; length++) {
        client.send(length);
        if (random.nextBoolean()) {
          client.drain();
        }
      }
    }
    client.drain();
    assertThat(client.peer.read).isEqualTo(1 + 3 * 130);
  }

  @Test
  default void aSlotMayUseAllTheRoomThatItWasLent(Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    for (int i = 0; i < 3 * SLOTS; i++) {
      Slot slot = client.claim(1);
      client.commit(client.fill(slot, slot.limit() - slot.offset()));
    }
    client.drain();
  }

  @Test
  default void anAbandonedClaimSendsNothingAndCostsNothing(Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    for (int i = 0; i < 3 * SLOTS; i++) {
      int length = i % 2 == 0 ? 1000 : SLOT_BYTES;
      client.fill(client.claim(length), length);
      client.port.abandon();
      client.port.flush();
      assertThat(client.port.cqCredits()).isEqualTo(SLOTS);
      client.send(10);
      client.drain();
    }
    assertThat(client.peer.read).isEqualTo(1 + 3 * SLOTS);
  }

  @Test
  default void slotsThatFindTheWireFullWaitAndAreNotOvertaken(Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    for (int round = 0; round < 4; round++) {
      // The peer gets no turn meanwhile. The last two would fit the room that is left.
      for (int i = 0; i < SLOTS; i++) {
        client.send(i < SLOTS - 2 ? 16_000 : 8);
        if (round % 2 == 0) {
          client.port.flush();
        }
      }
      if (rig.subject.column().orElse("").equals("shm")) {
        assertThat(client.port.cqCredits()).as("CQ credits, with slots staged").isLessThan(SLOTS);
      }
      client.drain();
    }
  }

  @Test
  default void aSlotThatIsLeftPartWayComesAgainBeforeThoseBehindIt(Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    PortEnd server = client.peer;
    server.stopAt = 3;
    for (int i = 0; i < 6; i++) {
      client.send(100 + i);
    }
    client.port.flush();
    client.until("a slot that waits", () -> !server.port.resume());
    rig.linger();
    server.poll();
    assertThat(server.port.resume()).isFalse();
    assertThat(server.read).isEqualTo(3);

    server.stopAt = -1;
    assertThat(server.port.resume()).isTrue();
    client.drain();
    assertThat(server.read).isEqualTo(7);
  }

  @Test
  default void everySlotThatIsReleasedCanBeFilledAgainHoweverItWasRead(Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    PortEnd server = client.peer;
    server.releasesAtOnce = false;
    SplittableRandom random = new SplittableRandom(3);
    for (int round = 0; round < 100; round++) {
      server.stopAt = server.read + random.nextInt(SLOTS);
      while (client.canSend()) {
        client.send(random.nextInt(8) == 0 ? SLOT_BYTES : 64);
      }
      client.port.flush();
      client.until("the stop", () -> server.read == Math.min(server.stopAt, client.sent));
      server.stopAt = -1;
      server.port.resume();
      client.drain();
      assertThat(server.read - server.released).isEqualTo(SLOTS);
      server.release(random.nextBoolean() ? SLOTS : 1 + random.nextInt(SLOTS));
    }
  }

  private static void sendAround(PortEnd client, Moment moment, Runnable post) {
    if (moment == Moment.BEFORE) {
      post.run();
    }
    byte[] filled = client.fill(client.claim(500), 500);
    if (moment == Moment.DURING) {
      post.run();
    }
    client.commit(filled);
    client.port.flush();
    if (moment == Moment.AFTER) {
      post.run();
    }
    client.send(8);
    client.drain();
    client.until("the transfer", () -> client.transfersDone == 1);
    client.transfersDone = 0;
  }

  @ParameterizedTest
  @EnumSource
  default void aWriteIsPlacedBeforeTheSlotsThatFollowIt(Moment moment, Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    for (int bytes : new int[] {8, TRANSFER_BYTES}) {
      Memory source = client.side.memory(bytes);
      Memory target = client.peer.side.memory(bytes);
      List<Boolean> placed = new ArrayList<>();
      client.peer.onRead = () -> placed.add(Arrays.equals(target.bytes(), source.bytes()));

      sendAround(
          client,
          moment,
          () -> client.side.write(TRANSFER, source, target.address(), target.key()));

      assertThat(placed.subList(moment == Moment.AFTER ? 1 : 0, 2)).containsOnly(true);
      target.assertHolds(source);
    }
  }

  @ParameterizedTest
  @EnumSource
  default void aReadAndTheSlotsAroundItAllArrive(Moment moment, Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    for (int bytes : new int[] {8, TRANSFER_BYTES}) {
      Memory sink = client.side.memory(bytes);
      Memory source = client.peer.side.memory(bytes);

      sendAround(
          client, moment, () -> client.side.read(TRANSFER, sink, source.address(), source.key()));

      sink.assertHolds(source);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  default void aReadIsAnsweredThoughAClaimIsOpenInEveryTurn(boolean commits, Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    PortEnd server = client.peer;
    Memory sink = client.side.memory(TRANSFER_BYTES);
    Memory source = server.side.memory(TRANSFER_BYTES);
    client.side.read(TRANSFER, sink, source.address(), source.key());

    // This wait gives no turn of its own, since that would come between two claims.
    long start = System.nanoTime();
    while (client.transfersDone == 0) {
      assertThat(System.nanoTime() - start).isLessThan(Rig.PATIENCE.toNanos());
      byte[] filled = server.canSend() ? server.fill(server.claim(64), 64) : null;
      rig.turn();
      client.poll();
      server.poll();
      if (filled != null && commits) {
        server.commit(filled);
      } else if (filled != null) {
        server.port.abandon();
      }
      server.port.flush();
    }

    server.drain();
    sink.assertHolds(source);
  }

  @Test
  default void moreSlotsThanAnAcknowledgementCanCountLeaveTheQueuePairSound(Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    // The 16-bit count is the software NIC's, and an emulated device is slow.
    int count = rig.subject.unusedAddress().scheme() == Scheme.RDMA ? 500 : 66_000;
    for (int i = 0; i < count; i++) {
      client.send(8);
    }
    Memory sink = client.side.memory(8);
    Memory source = client.peer.side.memory(8);

    sendAround(
        client,
        Moment.AFTER,
        () -> client.side.read(TRANSFER, sink, source.address(), source.key()));

    sink.assertHolds(source);
    assertThat(client.peer.read).isEqualTo(count + 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  default void aClaimOutlivesAPeerThatCloses(boolean commits, Rig rig) {
    PortEnd client = PortEnd.connect(rig);
    Slot slot = client.claim(1000);
    client.peer.port.close();
    rig.release(rig.passive).close();
    client.side.expect(ConnectionEvent.Type.DISCONNECTED);
    client.side.endpoint.disconnect();
    rig.linger();

    byte[] filled = client.fill(slot, 1000);
    assertThat(slot.buffer().getBytes(slot.offset(), 1000)).isEqualTo(filled);
    if (commits) {
      client.commit(filled);
      client.port.flush();
    }
    client.port.close();
    rig.linger();
    assertThat(client.peer.read).isEqualTo(1);
  }

  @Test
  default void aPortTalksToPlainVerbs(Rig rig) {
    Pair pair = rig.connect();
    PortEnd client = new PortEnd(pair.client());
    // The port is its own peer in the books, since plain verbs keep none.
    client.peer = client;
    for (int length : new int[] {1, 48, 100, PACKET_BYTES, PACKET_BYTES + 1, SLOT_BYTES}) {
      Memory inbox = pair.server().receive(length, length);
      client.send(length);
      client.port.flush();
      assertThat(pair.server().expect(length, CompletionKind.RECEIVE).length()).isEqualTo(length);
      assertThat(inbox.bytes()).isEqualTo(client.inFlight.remove());

      client.inFlight.add(pair.server().send(length, length).bytes());
      client.drain();
      pair.server().expect(length, CompletionKind.SEND);
    }
    assertThat(client.read).isEqualTo(6);
  }
}
