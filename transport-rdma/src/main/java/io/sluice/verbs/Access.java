package io.sluice.verbs;

/** Rights to registered memory. Reading it locally needs none. */
public enum Access {
  /** The local device may write: for receives and the results of READs and atomics. */
  LOCAL_WRITE,
  /** The peer may write. Registration needs {@link #LOCAL_WRITE} too. */
  REMOTE_WRITE,
  /** The peer may read. */
  REMOTE_READ,
  /** The peer may run atomics. Registration needs {@link #LOCAL_WRITE} too. */
  REMOTE_ATOMIC,
  /** Memory windows may be bound to it. */
  WINDOW_BIND,
  /** The peer addresses it by offset from 0, rather than by virtual address. */
  ZERO_BASED,
  /** Pages are faulted in on use, rather than pinned. */
  ON_DEMAND,
  /** All of it is in huge pages; goes with {@link #ON_DEMAND}. */
  HUGE_PAGES,
  /** The device may reorder its writes to it. Ignored where unsupported. */
  RELAXED_ORDERING
}
