package io.sluice;

import java.lang.foreign.MemorySegment;

/**
 * Native memory for one-sided access. It registers with a connection on first use. Closing it
 * revokes its exposures, and lets go of the memory once no device can reach it.
 */
public interface Region extends Lifecycle {
  /** The bytes. */
  MemorySegment segment();

  /** The size in bytes. */
  long size();

  /**
   * A view of part of this region. It lives as long as the whole does, and closing it does nothing.
   * Its {@link #shutdown} completes once the transfers that touch its bytes have ended, cancelled
   * ones included, and fails if any of them is exposed.
   */
  Region slice(long offset, long bytes);
}
