package io.sluice.verbs;

/**
 * A reused view of one completion, valid until its handler returns. A failed completion defines
 * only {@link #id}, {@link #status}, {@link #queuePairNumber} and {@link #vendorError}.
 */
public interface Completion {
  /** The bytes that precede a datagram's data in its receive, kept for a global routing header. */
  int DATAGRAM_HEADER_BYTES = 40;

  /** The work request's id. */
  long id();

  /** How it ended. */
  CompletionStatus status();

  /** The local queue pair. */
  int queuePairNumber();

  /** The device's own code for a failure. */
  int vendorError();

  /** What completed. */
  CompletionKind kind();

  /** The bytes received or read, a datagram's header included. */
  int length();

  /** Whether the peer sent an immediate. */
  boolean hasImmediate();

  /** The immediate, in host order. */
  int immediate();

  /** Whether the message revoked a local key. */
  boolean hasInvalidatedKey();

  /** The key that was revoked. */
  int invalidatedKey();

  /** The queue pair that a datagram came from. */
  int sourceQueuePair();

  /** The LID that a datagram came from, on InfiniBand. */
  int sourceLid();

  /** Whether a datagram's receive starts with a routing header, which names the sender's GID. */
  boolean hasRoutingHeader();
}
