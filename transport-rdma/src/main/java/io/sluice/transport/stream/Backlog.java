package io.sluice.transport.stream;

import org.agrona.concurrent.OneToOneConcurrentArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Messages between one producer and the poller. It starts small and grows by linking a larger ring,
 * so that a quiet stream costs little and a busy one stops allocating.
 */
final class Backlog<T> {
  private static final int FIRST_CAPACITY = 16;

  private static final class Ring<T> {
    final OneToOneConcurrentArrayQueue<T> queue;
    volatile @Nullable Ring<T> next;

    Ring(int capacity) {
      queue = new OneToOneConcurrentArrayQueue<>(capacity);
    }
  }

  private final int maxCapacity;
  private Ring<T> writing = new Ring<>(FIRST_CAPACITY);
  private Ring<T> reading = writing;

  Backlog(int maxCapacity) {
    this.maxCapacity = maxCapacity;
  }

  /** For the producer. Returns false if full. */
  boolean offer(T message) {
    if (writing.queue.offer(message)) {
      return true;
    }
    if (writing.queue.capacity() >= maxCapacity) {
      return false;
    }
    Ring<T> larger = new Ring<>(Math.min(maxCapacity, writing.queue.capacity() * 8));
    larger.queue.offer(message);
    writing.next = larger;
    writing = larger;
    return true;
  }

  /** For the poller. */
  @Nullable T poll() {
    T message = reading.queue.poll();
    Ring<T> next = message == null ? reading.next : null;
    if (next == null) {
      return message;
    }
    // The producer may have filled this ring between the look at it and the link to the next.
    message = reading.queue.poll();
    if (message != null) {
      return message;
    }
    reading = next;
    return poll();
  }
}
