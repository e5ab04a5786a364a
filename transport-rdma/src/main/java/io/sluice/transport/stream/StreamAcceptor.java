package io.sluice.transport.stream;

import java.lang.foreign.MemorySegment;

/** Takes the streams that the peer opens. Called on the poller. */
public interface StreamAcceptor {
  /**
   * Gives the stream a sink and a source, or aborts it. The header is valid only during the call.
   */
  void onOpen(Stream stream, MemorySegment header, long offset, int length);

  /** The peer is shutting down or the connection has ended, so no stream can be opened. */
  default void onNoMoreCalls() {}
}
