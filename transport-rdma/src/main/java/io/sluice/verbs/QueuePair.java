package io.sluice.verbs;

/**
 * A send queue and a receive queue. A buffer is the device's from its post until its completion is
 * polled.
 */
public interface QueuePair extends AutoCloseable {
  /** The number by which peers and completions name it. */
  int number();

  /** The most bytes that an {@linkplain SendRequest#inline inline} request may carry. */
  int maxInlineBytes();

  /**
   * Posts the batch with one doorbell, and returns how many requests the device took. If that is
   * fewer than all, it is the index of the request that failed: {@link #postFailure} says why, and
   * neither it nor those after it will complete. The batch may be reused at once.
   */
  int post(SendBatch batch);

  /** Posts receives, with the same result as {@link #post(SendBatch)}. */
  int post(ReceiveBatch batch);

  /** Why the last short post stopped. */
  VerbsException postFailure();

  /** The state now. */
  QueuePairState state();

  /**
   * Whether it has stopped sending, or its device no longer answers. Some devices then refuse a
   * post that others would flush.
   */
  default boolean hasFailed() {
    try {
      return state().compareTo(QueuePairState.READY_TO_SEND) > 0;
    } catch (VerbsException unanswered) {
      return true;
    }
  }

  /** The settings now. */
  QueuePairAttributes attributes();

  /**
   * Takes one step to {@code state}. {@link QueuePairState#ERROR} and {@link QueuePairState#RESET}
   * can be reached from any.
   */
  void modify(QueuePairState state, QueuePairAttributes attributes);

  /** Whether the bytes of one incoming {@code operation} become visible in address order. */
  Placement placement(Operation operation);

  /** Makes a datagram queue pair receive a group's messages. Needs {@link Feature#MULTICAST}. */
  void attachMulticast(Gid group, int lid);

  /** Undoes {@link #attachMulticast}. */
  void detachMulticast(Gid group, int lid);

  /**
   * Destroys it. The device then touches none of its buffers; completions already queued may
   * remain.
   */
  @Override
  void close();

  /** What a reader who polls memory, rather than completions, may rely on. */
  enum Placement {
    /** No order is promised. */
    NONE,
    /** Each aligned block of 128 bytes lands in order. */
    ALIGNED_128_BYTES,
    /** The whole message lands in order. */
    WHOLE_MESSAGE
  }
}
