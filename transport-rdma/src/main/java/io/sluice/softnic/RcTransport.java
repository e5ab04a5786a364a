package io.sluice.softnic;

import static java.util.Objects.requireNonNull;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.WireViolation;
import io.sluice.verbs.QueuePairAttributes;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Joins a queue pair's {@link Requester} and {@link Responder} to a circuit, and decides when an
 * acknowledgement travels alone. Every packet carries one, so usually none has to.
 */
final class RcTransport {
  /** The turns that an acknowledgement waits to be piggybacked, before it is sent alone. */
  static final int ACK_DELAY_TURNS = 64;

  /** The same when the peer is waiting: long enough for a completion handler to post a reply. */
  static final int URGENT_ACK_DELAY_TURNS = 2;

  final Requester requester;
  final Responder responder;

  /** The port whose slots bypass the work queues, if the queue pair has one. */
  @Nullable WirePort port;

  private final SoftQueuePair queuePair;
  private @Nullable Circuit circuit;
  private boolean ownsCircuit;
  private int acknowledged;
  private int turnsUntilAck = ACK_DELAY_TURNS;
  private int unflushed;
  private boolean blocked;
  private boolean enlisted;

  RcTransport(SoftQueuePair queuePair) {
    this.queuePair = queuePair;
    requester = new Requester(queuePair, this);
    responder = new Responder(queuePair, this);
  }

  /** Uses a circuit of the connection manager's, or none. */
  void use(@Nullable Circuit newCircuit) {
    circuit = newCircuit;
  }

  /** Uses a circuit that ends with this transport. */
  void own(Circuit newCircuit) {
    circuit = newCircuit;
    ownsCircuit = true;
  }

  void configure(QueuePairAttributes attributes) {
    requester.configure(attributes);
    responder.configure(attributes);
  }

  /** How long hardware would resend into silence. A time-out code of 0 means for ever. */
  long patienceNanos() {
    QueuePairAttributes attributes = queuePair.attributes;
    return attributes.timeout() == 0
        ? Long.MAX_VALUE
        : (4096L << attributes.timeout()) * (attributes.retryCount() + 1);
  }

  /** Handles a request or an answer. Throws {@link WireViolation}. */
  void onPacket(long header, SegmentBuffer buffer, int offset, int length) {
    int type = Packet.type(header);
    requester.onDone(Packet.done(header));
    if (type >= Packet.SEND && type <= Packet.FETCH_AND_ADD) {
      requester.onPeerSpoke();
      responder.onRequest(header, buffer, offset, length);
    } else if (type == Packet.RESPONSE) {
      requester.onResponse(
          header, buffer, offset + Packet.HEADER_BYTES, length - Packet.HEADER_BYTES);
    } else if (type == Packet.REFUSAL) {
      requester.onRefusal(Packet.value(header));
    } else if (type != Packet.ACK) {
      throw new WireViolation("a packet of type " + type + " on an open connection");
    }
  }

  /** Lets the port reply first, since a reply carries the acknowledgement and saves an ACK. */
  void onBurstEnd() {
    if (port != null && queuePair.fabric.isInProgress()) {
      port.onBurstEnd();
    }
    if (acknowledged != responder.done()) {
      enlist();
    }
  }

  @Nullable Circuit circuit() {
    return circuit;
  }

  /** Finds room for a packet: its offset in {@link #outbound}, or -1 to try in a later turn. */
  int claim(int length) {
    int offset = circuit == null ? -1 : circuit.claim(length);
    if (offset < 0) {
      wake();
    }
    return offset;
  }

  SegmentBuffer outbound() {
    return requireNonNull(circuit).outbound();
  }

  /** Gives the claimed packet its header, and sends it. */
  void commit(int offset, int type, int flags, int value) {
    putHeader(offset, type, flags, value);
    requireNonNull(circuit).commit();
  }

  /** Sends a port's slot, which it has copied into the claimed packet. */
  void sendClaim(int offset) {
    commit(offset, Packet.SEND, Packet.LAST, 0);
    requester.onSentDirectly();
  }

  /** Sends a port's slot, which it has filled in room that the circuit lent. */
  void sendLoan(int offset, int length) {
    putHeader(offset, Packet.SEND, Packet.LAST, 0);
    requireNonNull(circuit).commitLoan(length);
    requester.onSentDirectly();
  }

  private void putHeader(int offset, int type, int flags, int value) {
    acknowledged = responder.done();
    turnsUntilAck = ACK_DELAY_TURNS;
    outbound().putLong(offset, Packet.header(type, flags, acknowledged, value));
    unflushed++;
  }

  /** The last packet of a response acknowledges its request, so that one needs no ACK. */
  void onResponseSent() {
    acknowledged++;
    acknowledgeWithin(URGENT_ACK_DELAY_TURNS);
    enlist();
  }

  /** Ends a burst, and returns its number of packets. */
  int flush() {
    int packets = unflushed;
    if (packets > 0 && circuit != null) {
      circuit.flush();
    }
    unflushed = 0;
    return packets;
  }

  /** Has the acknowledgement sent within {@code turns} of the end of this burst. */
  void acknowledgeWithin(int turns) {
    turnsUntilAck = Math.min(turnsUntilAck, turns);
  }

  /** Has the next turn look for something to send. */
  void wake() {
    blocked = true;
    enlist();
  }

  private void enlist() {
    if (!enlisted) {
      enlisted = true;
      queuePair.fabric.enlist(this);
    }
  }

  /** Sends what waited, and the acknowledgement if it is overdue or wanted {@code now}. */
  int turn(boolean now) {
    transmit();
    if (acknowledged != responder.done() && (now || --turnsUntilAck <= 0)) {
      int offset = claim(Packet.HEADER_BYTES);
      if (offset >= 0) {
        commit(offset, Packet.ACK, 0, 0);
      }
    }
    return flush();
  }

  void transmitAndFlush() {
    transmit();
    flush();
  }

  private void transmit() {
    if (blocked) {
      blocked = false;
      responder.transmit();
      requester.transmit();
    }
  }

  /** Whether it needs no more turns; if so it is taken off the fabric's list. */
  boolean retire() {
    enlisted = circuit != null && (blocked || acknowledged != responder.done());
    return !enlisted;
  }

  /** Flushes all work, as the queue pair fails. */
  void fail() {
    responder.fail();
    requester.fail();
  }

  /** Drops all work without completions, as the queue pair is reset or destroyed. */
  void abandon() {
    responder.abandon();
    requester.abandon();
    turn(true);
    if (ownsCircuit && circuit != null) {
      circuit.close();
      circuit = null;
    }
  }

  boolean reaches(MemorySegment memory) {
    return requester.reaches(memory) || responder.reaches(memory);
  }
}
