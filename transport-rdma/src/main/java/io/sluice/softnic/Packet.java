package io.sluice.softnic;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.softnic.wire.WireViolation;
import java.util.List;

/**
 * The layout of packets. All start with one 8-byte word: type, flags, the count of the peer's
 * requests that are done (16 bits), and a 32-bit value.
 */
public final class Packet {
  // The connection manager's. The value holds the parameters; private data follows.
  static final int CONNECT = 1;
  static final int ACCEPT = 2;
  static final int REJECT = 3;
  static final int READY = 4;
  static final int DISCONNECT = 5;

  // Requests. The value is an immediate, or a key to invalidate.
  static final int SEND = 6;
  static final int WRITE = 7;
  static final int READ = 8;
  static final int COMPARE_AND_SWAP = 9;
  static final int FETCH_AND_ADD = 10;

  // Answers. A response or a refusal is for the oldest request that is not done.
  static final int ACK = 11;
  static final int RESPONSE = 12;
  static final int REFUSAL = 13;

  /** The message ends with this packet. */
  static final int LAST = 1;

  static final int IMMEDIATE = 2;
  static final int INVALIDATE = 4;
  static final int SOLICITED = 8;

  /** The requester is waiting, so the acknowledgement should not be delayed for long. */
  static final int URGENT = 16;

  /** The first packet sent again after the receiver was not ready. */
  static final int RESENT = 32;

  static final int HEADER_BYTES = 8;

  // One-sided requests go on with a target: its address, its key and the bytes that remain.
  static final int ADDRESS = 8;
  static final int KEY = 16;
  static final int REMAINING = 20;
  static final int TARGET_BYTES = 24;

  // Atomics go on with their operands.
  static final int OPERAND = 24;
  static final int SWAP = 32;
  static final int ATOMIC_BYTES = 40;

  private static final List<String> NAMES =
      List.of(
          "?",
          "CONNECT",
          "ACCEPT",
          "REJECT",
          "READY",
          "DISCONNECT",
          "SEND",
          "WRITE",
          "READ",
          "COMPARE_AND_SWAP",
          "FETCH_AND_ADD",
          "ACK",
          "RESPONSE",
          "REFUSAL");

  private Packet() {}

  static long header(int type, int flags, int done, int value) {
    return (long) value << 32 | (done & 0xffffL) << 16 | (long) flags << 8 | type;
  }

  /** Reads the header, once: the peer may be able to change it. */
  static long header(SegmentBuffer buffer, int offset, int length) {
    if (length < HEADER_BYTES) {
      throw new WireViolation("a packet of " + length + " bytes");
    }
    return buffer.getLong(offset);
  }

  static int type(long header) {
    return (int) header & 0xff;
  }

  static int flags(long header) {
    return (int) header >>> 8 & 0xff;
  }

  static int done(long header) {
    return (int) header >>> 16;
  }

  static int value(long header) {
    return (int) (header >>> 32);
  }

  static String name(int type) {
    return NAMES.get(type < NAMES.size() ? type : 0);
  }

  /** One line about a packet, for a trace. */
  public static String describe(SegmentBuffer buffer, int offset, int length) {
    long header = header(buffer, offset, length);
    return name(type(header)) + " " + length + " B, done " + done(header);
  }
}
