package io.sluice.softnic.wire;

import io.sluice.buffer.SegmentBuffer;

/** The NIC's end of a {@link Circuit}. A wire never calls it from inside a claim or a commit. */
public interface PacketHandler {
  /** Why a circuit ended. */
  enum Ending {
    NOBODY_LISTENING,
    UNREACHABLE,
    /** The peer hung up or died. */
    LOST,
    /** The peer sent what no Sluice would. */
    VIOLATION
  }

  /** A packet arrived. Its bytes are untrusted, may change under the reader, and go afterwards. */
  void onPacket(SegmentBuffer buffer, int offset, int length);

  /** No more packets follow at once. */
  void onBurstEnd();

  /** Nothing more will arrive. The handler closes the circuit. */
  void onEnd(Ending ending, String explanation);

  /** For a wire that steps the NIC itself: send whatever waits, acknowledgements included. */
  void step();

  /** For a wire that can lose packets: how long to resend them. */
  long patienceNanos();

  /** Packets to or from this end were lost for good. */
  void onSilence();
}
