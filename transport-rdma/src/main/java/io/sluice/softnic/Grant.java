package io.sluice.softnic;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What one remote key gives access to: a whole region, or the part that a window is bound to. */
final class Grant {
  final int key;
  final SoftRegion region;
  final @Nullable SoftWindow window;

  /** The only queue pair that it serves, if it does not serve the whole domain. */
  final @Nullable SoftQueuePair holder;

  final long length;
  final int rights;
  private final long address;
  private final long start;

  /** A window's key exists from the post of its bind, but works only once that has run. */
  boolean inForce;

  Grant(
      int key,
      SoftRegion region,
      long start,
      long length,
      int rights,
      @Nullable SoftWindow window,
      @Nullable SoftQueuePair holder) {
    this.key = key;
    this.region = region;
    this.start = start;
    this.length = length;
    this.rights = rights;
    this.window = window;
    this.holder = holder;
    address = (rights & Rights.ZERO_BASED) != 0 ? 0 : region.address() + start;
    inForce = window == null;
  }

  /** Whether a peer of {@code queuePair} may use {@code right} on the whole range. */
  boolean allows(SoftQueuePair queuePair, int right, long from, int bytes) {
    long offset = from - address;
    return inForce
        && region.domain == queuePair.domain
        && (holder == null || holder == queuePair)
        && (rights & right) != 0
        && bytes >= 0
        && offset >= 0
        && offset <= length - bytes;
  }

  /** Where an allowed address is in the region. */
  long offsetOf(long from) {
    return start + (from - address);
  }

  boolean reaches(MemorySegment memory) {
    return inForce && (rights & Rights.REMOTE) != 0 && region.overlaps(start, length, memory);
  }
}
