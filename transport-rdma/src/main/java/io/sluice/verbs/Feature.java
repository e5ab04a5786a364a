package io.sluice.verbs;

/**
 * What only some devices have. A device refuses what it lacks, by name, before posting anything.
 */
public enum Feature {
  /** Reliable connected queue pairs. */
  RELIABLE_CONNECTION,
  /** SEND with an immediate. */
  SEND_IMMEDIATE,
  /** WRITE with an immediate. */
  WRITE_IMMEDIATE,
  /** SEND that invalidates one of the peer's keys. */
  SEND_INVALIDATE,
  /** Invalidating a local key through the send queue. */
  LOCAL_INVALIDATE,
  /** Compare-and-swap and fetch-and-add. */
  ATOMICS,
  /** Memory windows bound by a call. */
  WINDOW_TYPE_1,
  /** Memory windows bound by a work request. */
  WINDOW_TYPE_2,
  /** Registering a dma-buf. */
  DMA_BUF,
  /** Shared receive queues. */
  SHARED_RECEIVE_QUEUE,
  /** Posting through {@code ibv_wr_*}. */
  EXTENDED_POST,
  /** Polling through {@code ibv_start_poll}. */
  EXTENDED_POLL,
  /** Queue pairs connected without the connection manager. */
  MANUAL_CONNECTION,
  /** Unreliable datagram queue pairs and address handles. */
  DATAGRAM,
  /** Multicast groups. */
  MULTICAST
}
