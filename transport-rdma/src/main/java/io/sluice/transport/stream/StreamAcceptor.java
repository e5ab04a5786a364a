package io.sluice.transport.stream;

import io.sluice.buffer.SegmentBuffer;

/** Takes the streams that the peer opens. Called on the poller. */
public interface StreamAcceptor {
  /**
   * Gives the stream a sink and a source, or aborts it. The header is valid only during the call.
   */
  void onOpen(Stream stream, SegmentBuffer header, int offset, int length);

  /** The peer is shutting down or the connection has ended, so no stream can be opened. */
  default void onNoMoreCalls() {}

  /** The peer wants a handle back, and waits for {@link Multiplexer#answerRecall}. */
  default void onRecall(long handle) {}

  /** The peer has answered a {@link Multiplexer#recall}. */
  default void onRecalled(long handle) {}

  /** This end has begun to shut down gracefully. */
  default void onDraining() {}

  /** Whether no handler is at work that has outlived its stream. */
  default boolean isIdle() {
    return true;
  }
}
