package io.sluice.internal.topic;

import org.jspecify.annotations.Nullable;

/**
 * A topic's subscribers, as a linked list. Joining and leaving take a lock and constant time, and
 * waking them takes no lock.
 */
final class Cursors {
  /** A cursor's place in the list. */
  static final class Entry {
    private final Cursor<?> cursor;
    private @Nullable Entry previous;

    /** Kept when the entry is removed, for a walk that stands on it. */
    private volatile @Nullable Entry next;

    Entry(Cursor<?> cursor) {
      this.cursor = cursor;
    }
  }

  private volatile @Nullable Entry first;

  synchronized void add(Entry entry) {
    Entry second = first;
    entry.next = second;
    if (second != null) {
      second.previous = entry;
    }
    first = entry;
  }

  /** Once for each entry. */
  synchronized void remove(Entry entry) {
    Entry before = entry.previous;
    Entry after = entry.next;
    entry.previous = null;
    if (after != null) {
      after.previous = before;
    }
    if (before == null) {
      first = after;
    } else {
      before.next = after;
    }
  }

  /** The least position of any, or {@link Long#MAX_VALUE} if there is none. */
  long slowest() {
    long slowest = Long.MAX_VALUE;
    for (Entry entry = first; entry != null; entry = entry.next) {
      slowest = Math.min(slowest, entry.cursor.position());
    }
    return slowest;
  }

  void wakeAll() {
    for (Entry entry = first; entry != null; entry = entry.next) {
      entry.cursor.wake();
    }
  }
}
