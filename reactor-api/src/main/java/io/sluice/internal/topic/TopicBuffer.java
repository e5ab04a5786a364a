package io.sluice.internal.topic;

import io.sluice.Codec;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * A topic's last messages, encoded. Any thread appends or reads, and none waits for another: a
 * message has its number once it is in its place, and whoever finds it there counts it.
 */
final class TopicBuffer<T> {
  final int capacity;
  private final Encoded.Origin<T> origin;
  private final HeapEncoder<T> encoder;
  private final AtomicReferenceArray<Encoded<T>> messages;
  private final AtomicLong published = new AtomicLong();

  TopicBuffer(Codec<T> codec, int capacity) {
    this.capacity = capacity;
    origin = new Encoded.Origin<>(ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE), codec);
    encoder = new HeapEncoder<>(codec);
    messages = new AtomicReferenceArray<>(capacity);
  }

  /**
   * Tells these sequence numbers from those of any other topic, or of this one before a restart.
   */
  long epoch() {
    return origin.epoch();
  }

  /** The number of messages so far, which is the next one's sequence number. */
  long published() {
    return published.get();
  }

  boolean hasOverwritten(long sequence) {
    return published() - sequence > capacity;
  }

  void append(T message) {
    byte[] bytes = encoder.encode(message);
    boolean placed;
    do {
      long sequence = published();
      Encoded<T> old = messages.get(index(sequence));
      placed =
          (old == null || old.sequence() < sequence)
              && messages.compareAndSet(
                  index(sequence), old, new Encoded<>(origin, sequence, bytes, 0));
      count(sequence);
    } while (!placed);
  }

  private void count(long sequence) {
    published.compareAndSet(sequence, sequence + 1);
  }

  /**
   * The oldest message kept whose number is {@code from} or later. One must have been published.
   */
  Encoded<T> oldest(long from) {
    long wanted = Math.max(from, published() - capacity);
    Encoded<T> message = messages.get(index(wanted));
    while (message.sequence() != wanted) {
      count(message.sequence());
      wanted = message.sequence() - capacity + 1;
      message = messages.get(index(wanted));
    }
    return message;
  }

  private int index(long sequence) {
    return (int) (sequence % capacity);
  }
}
