package io.sluice.internal.topic;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps a holding topic's publisher from overwriting a message that is still owed: to a subscriber,
 * or to the next one if nobody has had it. It counts the subscribers at each position, so finding
 * the slowest does not visit them. Any thread.
 */
final class Gate {
  private final int backlog;
  private final AtomicIntegerArray subscribersAt;

  /** The first message that nobody has had. No subscriber is beyond it. */
  private final AtomicLong unsent = new AtomicLong();

  /** No subscriber is behind this. */
  private final AtomicLong slowest = new AtomicLong();

  Gate(int backlog) {
    this.backlog = backlog;
    subscribersAt = new AtomicIntegerArray(backlog + 1);
  }

  private int index(long position) {
    return (int) (position % subscribersAt.length());
  }

  /** Counts a new subscriber, and returns where it starts. The publisher must then be woken. */
  long join() {
    while (true) {
      long position = unsent.get();
      subscribersAt.incrementAndGet(index(position));
      // If that has moved on, the publisher may have looked at the count too early.
      if (position == unsent.get()) {
        return position;
      }
      leave(position);
    }
  }

  /**
   * Moves a subscriber past the message at {@code position}, and returns as {@link #leave} does.
   */
  boolean pass(long position) {
    subscribersAt.incrementAndGet(index(position + 1));
    if (unsent.get() == position) {
      unsent.compareAndSet(position, position + 1);
    }
    return leave(position);
  }

  /** Returns whether that may have made room. */
  boolean leave(long position) {
    return subscribersAt.decrementAndGet(index(position)) == 0;
  }

  /** The sequence number that the publisher must stop before. */
  long limit() {
    long end = unsent.get();
    long position = slowest.get();
    while (position < end && subscribersAt.get(index(position)) == 0) {
      position++;
    }
    return slowest.accumulateAndGet(position, Math::max) + backlog;
  }
}
