package io.sluice.softnic.wire;

import io.sluice.verbs.Address;

/** One end of an ordered, two-way path for packets, with bounded room. */
public interface Circuit {
  /** The most data in one packet. */
  int MAX_PAYLOAD_BYTES = 16 * 1024;

  /** The longest packet, header included. */
  int MAX_PACKET_BYTES = MAX_PAYLOAD_BYTES + 56;

  /** Finds room for a packet: its offset in {@link #outbound}, or -1 if there is none now. */
  int claim(int length);

  /** Where the latest claim is. */
  PacketBuffer outbound();

  /** Sends the latest claim. A claim that is not committed is forgotten. */
  void commit();

  /** Ends a burst of commits. */
  void flush();

  /** This end's address, where it differs from the listener's. */
  default Address localAddress(Address listener) {
    return listener;
  }

  /** The peer's address, where it differs from the listener's. */
  default Address peerAddress(Address listener) {
    return listener;
  }

  /** Leaves its wire. It is then silent until adopted, and any one thread may close it. */
  void detach();

  /** Hangs up after what was committed. The handler hears no more. */
  void close();
}
