package io.sluice.softnic;

import static java.util.Objects.requireNonNull;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.port.Slot;
import io.sluice.port.SlotPort;
import io.sluice.port.VerbsPort;
import io.sluice.softnic.wire.Circuit;
import io.sluice.verbs.Completion;
import org.jspecify.annotations.Nullable;

/**
 * Slots written straight to the wire and read where they arrive, with no work request and no
 * completion. Each is an ordinary SEND packet, so the peer cannot tell.
 *
 * <p>A slot that has to wait, or that spans packets, is staged in registered memory and goes
 * through the queue pair. It thereby keeps its order with one-sided work.
 */
final class WirePort implements SlotPort {
  private final SoftQueuePair queuePair;
  private final RcTransport transport;
  private final VerbsPort staging;
  private final Receiver receiver;
  private final int slotBytes;
  private final int receives;

  /** The largest slot that fits one packet and ends where a circuit's record does. */
  private final int inPlaceBytes;

  private final Slot inPlace = new Slot(SegmentBuffer.EMPTY, Circuit.LOAN_ALIGNMENT);
  private Slot staged = inPlace;

  /** Kept apart from the transport's, since a loan must be given back even to a closed circuit. */
  private @Nullable Circuit lender;

  private boolean onLoan;
  private int lastLength;

  /** Slots that were read in place and not yet released. They took no receive. */
  private int readInPlace;

  WirePort(SoftQueuePair queuePair, VerbsPort staging, Receiver receiver) {
    this.queuePair = queuePair;
    this.staging = staging;
    this.receiver = receiver;
    transport = queuePair.transport;
    slotBytes = staging.slots().slotBytes();
    receives = staging.slots().count();
    int packetBytes = Packet.HEADER_BYTES + Math.min(slotBytes, Circuit.MAX_PAYLOAD_BYTES);
    inPlaceBytes = Circuit.alignedLoan(packetBytes) - Packet.HEADER_BYTES;
  }

  @Override
  public int cqCredits() {
    return staging.cqCredits();
  }

  /** Whether a packet written now would overtake nothing. */
  private boolean isClear() {
    return transport.requester.isClear() && !staging.holdsCommits();
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public Slot claim(int bytes) {
    Circuit circuit = transport.circuit();
    if (circuit == null || !circuit.lends() || bytes > inPlaceBytes) {
      return stage(slotBytes);
    }
    // A codec would wait for each cache line that the peer last read, where a copy fetches many at
    // once. So while slots leave full, they are staged.
    boolean bulk = lastLength > inPlaceBytes / 4 * 3;
    int offset = bulk ? -1 : circuit.lend(Packet.HEADER_BYTES + inPlaceBytes);
    if (offset < 0) {
      // No larger than one packet, so that the peer can still read it in place.
      return stage(inPlaceBytes);
    }
    if (lender != circuit) {
      lender = circuit;
    }
    onLoan = true;
    return inPlace.wrap(circuit.outbound(), offset + Packet.HEADER_BYTES, inPlaceBytes);
  }

  private Slot stage(int room) {
    staged = staging.claim(room);
    return staged.wrap(staged.buffer(), staged.offset(), room);
  }

  @Override
  public void commit(int length) {
    lastLength = length;
    if (!onLoan) {
      commitStaged(length);
    } else if (isClear() && transport.circuit() != null) {
      onLoan = false;
      transport.sendLoan(inPlace.offset() - Packet.HEADER_BYTES, Packet.HEADER_BYTES + length);
    } else {
      // Other work has yet to leave, or the circuit has closed.
      stage(length).buffer().putBytes(staged.offset(), inPlace.buffer(), inPlace.offset(), length);
      abandon();
      staging.commit(length);
    }
  }

  private void commitStaged(int length) {
    int offset =
        length <= Circuit.MAX_PAYLOAD_BYTES && isClear()
            ? transport.claim(Packet.HEADER_BYTES + length)
            : -1;
    if (offset < 0) {
      staging.commit(length);
      return;
    }
    transport
        .outbound()
        .putBytes(offset + Packet.HEADER_BYTES, staged.buffer(), staged.offset(), length);
    transport.sendClaim(offset);
  }

  @Override
  public void abandon() {
    if (onLoan) {
      onLoan = false;
      requireNonNull(lender).cancelLoan();
    }
  }

  @Override
  public void flush() {
    assert !onLoan : "a flush with a claim open";
    staging.flush();
    // Packets that the claim held up go now, as the next claim may open before the NIC's turn.
    transport.transmitAndFlush();
  }

  /**
   * Whether a SEND of one packet can be read where it lies. Only the poller's own turn may run the
   * receiver, and no earlier slot may still be in a receive.
   */
  boolean readsInPlace(int length) {
    return queuePair.fabric.isInProgress()
        && length <= slotBytes
        && queuePair.receives.holdsSound(receives);
  }

  /** Returns false if the receiver stopped part-way, so that the slot needs a receive after all. */
  boolean deliver(SegmentBuffer packet, int offset, int length) {
    readInPlace++;
    if (receiver.onSlot(packet, offset, length)) {
      return true;
    }
    readInPlace--;
    return false;
  }

  void onBurstEnd() {
    receiver.onBurstEnd();
  }

  @Override
  public void release(int count) {
    // A slot is read in place only while no receive is held, so those slots are the oldest.
    int inReceives = count - readInPlace;
    readInPlace = Math.max(0, -inReceives);
    if (inReceives > 0) {
      staging.release(inReceives);
    }
  }

  @Override
  public boolean resume() {
    return staging.resume();
  }

  @Override
  public void onCompletion(Completion completion) {
    staging.onCompletion(completion);
  }

  @Override
  public void close() {
    abandon();
    transport.port = null;
    staging.close();
  }
}
