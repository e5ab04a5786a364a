package io.sluice.transport.link;

import java.lang.foreign.MemorySegment;

/**
 * What the streams need of a link: somewhere to write the next message, when a credit allows one.
 */
public interface MessageSlots {
  MemorySegment memory();

  /** The most bytes in one message. */
  int capacity();

  /** The bytes that may be on their way at once. */
  int windowBytes();

  /**
   * Whether there is both a peer credit and a CQ credit. It stays true until the next send or
   * flush.
   */
  boolean canSend();

  /** Where in {@link #memory} the next message starts. */
  long nextOffset();

  /** Queues the message written there, spending both credits. */
  void send(int length);

  /** Rings the doorbell for what is queued. No message may be half-written. */
  void flush();
}
