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

  /** How far {@link #slowest} may be about to move. No subscriber joins behind this. */
  private final AtomicLong floor = new AtomicLong();

  /** The messages that are published, or on their way in. */
  private final AtomicLong admitted = new AtomicLong();

  Gate(int backlog) {
    this.backlog = backlog;
    subscribersAt = new AtomicIntegerArray(backlog + 1);
  }

  private int index(long position) {
    return (int) (position % subscribersAt.length());
  }

  long unsent() {
    return unsent.get();
  }

  /**
   * Counts a new subscriber at {@code wanted}, or as near after it as the publisher can still be
   * held, and returns where. The publisher must then be woken.
   */
  long join(long wanted) {
    while (true) {
      long position = Math.max(wanted, floor.get());
      subscribersAt.incrementAndGet(index(position));
      // If that has moved past, the publisher may have looked at the count too early.
      if (position >= floor.get()) {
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
    long from = slowest.get();
    long found = firstOccupied(from, unsent.get());
    if (found == from) {
      return from + backlog;
    }
    // The second look sees whoever joined before the floor was raised.
    floor.accumulateAndGet(found, Math::max);
    return slowest.accumulateAndGet(firstOccupied(from, found), Math::max) + backlog;
  }

  private long firstOccupied(long from, long end) {
    long position = from;
    while (position < end && subscribersAt.get(index(position)) == 0) {
      position++;
    }
    return position;
  }

  /** Takes the room for one message, if there is any before {@code limit}. */
  boolean admit(long limit) {
    for (long count = admitted.get(); count < limit; count = admitted.get()) {
      if (admitted.compareAndSet(count, count + 1)) {
        return true;
      }
    }
    return false;
  }

  /** Gives back the room of a message that was admitted and will not come. */
  void withdraw() {
    admitted.decrementAndGet();
  }
}
