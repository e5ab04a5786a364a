package io.sluice.verbs.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.port.RequestIds;
import io.sluice.port.Slot;
import io.sluice.port.SlotMemory;
import io.sluice.port.SlotPort;
import io.sluice.verbs.Completion;
import io.sluice.verbs.CompletionStatus;
import io.sluice.verbs.VerbsException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** A port that sends seeded bytes, and checks each slot that it reads against its peer's. */
final class PortEnd implements SlotPort.Receiver {
  static final int SLOT_BYTES = 36 * 1024;

  /** More of the largest packets than an shm ring holds. */
  static final int SLOTS = 12;

  final Side side;
  final SlotPort port;
  PortEnd peer;

  /** What was committed here and has not been read at the peer. */
  final Queue<byte[]> inFlight = new ArrayDeque<>();

  int sent;
  int read;
  int released;
  int transfersDone;
  boolean releasesAtOnce = true;

  /** The count of slots read at which it stops part-way through the next. */
  int stopAt = -1;

  Runnable onRead = () -> {};

  private final SplittableRandom random = new SplittableRandom(1);
  private String fault;

  PortEnd(Side side) {
    this.side = side;
    Memory memory = side.memory((int) SlotMemory.bytesNeeded(SLOT_BYTES, SLOTS));
    SlotMemory slots = new SlotMemory(memory.segment, memory.region, SLOT_BYTES, SLOTS);
    port = SlotPort.open(side.queuePair, slots, 0, this);
  }

  /** The client of two ports. It has spoken, so that on iWARP too either may send. */
  static PortEnd connect(Rig rig) {
    Pair pair = rig.connect();
    PortEnd client = new PortEnd(pair.client());
    client.peer = new PortEnd(pair.server());
    client.peer.peer = client;
    client.send(8);
    client.drain();
    return client;
  }

  boolean canSend() {
    return port.cqCredits() > 0 && sent - peer.released < SLOTS;
  }

  /** Waits for both credits if need be, and claims. */
  Slot claim(int bytes) {
    if (!canSend()) {
      port.flush();
      until("a credit", this::canSend);
    }
    Slot slot = port.claim(bytes);
    assertThat(slot.limit() - slot.offset()).isBetween(bytes, SLOT_BYTES);
    return slot;
  }

  byte[] fill(Slot slot, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    slot.buffer().putBytes(slot.offset(), bytes);
    return bytes;
  }

  void commit(byte[] filled) {
    inFlight.add(filled);
    sent++;
    port.commit(filled.length);
  }

  /** Commits a slot, with no flush. */
  void send(int length) {
    commit(fill(claim(length), length));
  }

  /** Flushes, and waits until the peer has read everything and every CQ credit is back. */
  void drain() {
    port.flush();
    until("every slot", () -> inFlight.isEmpty() && port.cqCredits() == SLOTS);
  }

  void release(int count) {
    port.release(count);
    released += count;
  }

  /** Takes many turns between the rig's pauses, which would add up in the long cases. */
  void until(String awaited, BooleanSupplier condition) {
    Rig rig = side.host.rig;
    rig.until(
        awaited,
        () -> {
          for (int turns = 0; turns < 200; turns++) {
            rig.turn();
            poll();
            peer.poll();
            if (condition.getAsBoolean()) {
              return true;
            }
          }
          return false;
        });
  }

  void poll() {
    side.completions.poll(this::onCompletion, 2 * Side.DEPTH);
    if (fault != null) {
      throw new AssertionError(fault);
    }
  }

  private void onCompletion(Completion completion) {
    if (completion.status() != CompletionStatus.SUCCESS) {
      fault = "A request ended with " + completion.status();
    } else if (RequestIds.kind(completion.id()) == RequestIds.TRANSFER) {
      transfersDone++;
    } else {
      port.onCompletion(completion);
    }
  }

  @Override
  public boolean onSlot(SegmentBuffer buffer, int offset, int length) {
    if (!Arrays.equals(buffer.getBytes(offset, length), peer.inFlight.peek())) {
      fault = "Slot " + read + ", of " + length + " bytes, is not the next that was sent.";
    }
    if (read == stopAt) {
      return false;
    }
    peer.inFlight.poll();
    read++;
    onRead.run();
    if (releasesAtOnce) {
      release(1);
    }
    return true;
  }

  @Override
  public void onBurstEnd() {}

  @Override
  public void onRefused(VerbsException cause) {
    fault = cause.toString();
  }
}
