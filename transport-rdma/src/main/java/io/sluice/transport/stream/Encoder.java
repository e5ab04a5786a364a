package io.sluice.transport.stream;

import java.lang.foreign.MemorySegment;

/** Writes a message straight into a slot. */
@FunctionalInterface
public interface Encoder<T> {
  /**
   * Returns the message's length. If that exceeds {@code room}, nothing was written and it will be
   * asked again.
   */
  int encode(T message, MemorySegment target, long offset, int room);

  /** The bytes that Sluice adds to each of the user's messages, which the size limit leaves out. */
  default int envelopeBytes() {
    return 0;
  }
}
