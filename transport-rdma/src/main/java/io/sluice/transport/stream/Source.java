package io.sluice.transport.stream;

import io.sluice.transport.TransportException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What feeds a stream's output. Called on the poller. */
public interface Source {
  /** Writes about {@code quantumBytes} at most, and returns whether it wants another turn. */
  boolean onTurn(int quantumBytes);

  /** Writes the header of a stream that this end opens, as an {@link Encoder} would. */
  default int encodeHeader(MemorySegment target, long offset, int room) {
    return 0;
  }

  /** The peer's subscriber has been given everything before {@link Stream#mark}. */
  default void onReceipt() {}

  /** COMPLETE went out, or with a {@code failure}, the peer cancelled or the connection ended. */
  void onOutputEnded(@Nullable TransportException failure);
}
