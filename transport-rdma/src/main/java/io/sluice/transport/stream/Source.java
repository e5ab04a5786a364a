package io.sluice.transport.stream;

import io.sluice.transport.TransportException;
import org.jspecify.annotations.Nullable;

/** What feeds a stream's output. Called on the poller. */
public interface Source extends UserCode {
  /** The holder of the one message that {@link Stream#writeOnly} writes. */
  interface Single {
    /** The message is the encoder's now, and must not be discarded. */
    void onTaken();
  }

  /** Writes about {@code quantumBytes} at most, and returns whether it wants another turn. */
  boolean onTurn(int quantumBytes);

  /** The peer's subscriber has been given everything that was written. */
  default void onReceipt() {}

  /** COMPLETE went out, or with a {@code failure}, the peer cancelled or the connection ended. */
  void onOutputEnded(@Nullable TransportException failure);
}
