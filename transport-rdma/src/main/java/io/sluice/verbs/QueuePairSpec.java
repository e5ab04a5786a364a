package io.sluice.verbs;

import org.jspecify.annotations.Nullable;

/**
 * The queues and sizes of a new queue pair.
 *
 * @param sendCompletions where sends complete
 * @param receiveCompletions where receives complete
 * @param sendDepth places in the send queue; one is free again once a later completion is polled
 * @param receiveDepth places in the receive queue
 * @param maxBuffers scatter/gather entries per request
 * @param inlineBytes the inline size wanted; {@link QueuePair#maxInlineBytes} tells what the device
 *     gave
 * @param sharedReceives the queue to take receives from, in place of its own
 * @param extendedPost whether to post through {@code ibv_wr_*}; needs {@link Feature#EXTENDED_POST}
 */
public record QueuePairSpec(
    CompletionQueue sendCompletions,
    CompletionQueue receiveCompletions,
    int sendDepth,
    int receiveDepth,
    int maxBuffers,
    int inlineBytes,
    @Nullable SharedReceiveQueue sharedReceives,
    boolean extendedPost) {

  /** One completion queue for both directions, one buffer per request, and no inline data. */
  public static QueuePairSpec of(CompletionQueue completions, int sendDepth, int receiveDepth) {
    return new QueuePairSpec(completions, completions, sendDepth, receiveDepth, 1, 0, null, false);
  }

  /** This spec with room for {@code count} buffers per request. */
  public QueuePairSpec withMaxBuffers(int count) {
    return withOptions(count, inlineBytes, sharedReceives, extendedPost);
  }

  /** This spec with up to {@code bytes} of inline data. */
  public QueuePairSpec withInlineBytes(int bytes) {
    return withOptions(maxBuffers, bytes, sharedReceives, extendedPost);
  }

  /** This spec with its receives taken from {@code queue}. */
  public QueuePairSpec withSharedReceives(SharedReceiveQueue queue) {
    return withOptions(maxBuffers, inlineBytes, queue, extendedPost);
  }

  /** This spec posting through {@code ibv_wr_*}. */
  public QueuePairSpec withExtendedPost() {
    return withOptions(maxBuffers, inlineBytes, sharedReceives, true);
  }

  private QueuePairSpec withOptions(
      int buffers, int inline, @Nullable SharedReceiveQueue shared, boolean extended) {
    return new QueuePairSpec(
        sendCompletions,
        receiveCompletions,
        sendDepth,
        receiveDepth,
        buffers,
        inline,
        shared,
        extended);
  }
}
