package io.sluice.verbs;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What sends and receives share: an id and a list of local buffers. A batch reuses its requests.
 */
public abstract sealed class WorkRequest permits SendRequest, ReceiveRequest {
  private final int maxBuffers;
  // Most requests have one buffer, and a field costs neither a bounds check nor a second load.
  private @Nullable MemoryRegion firstRegion;
  private long firstOffset;
  private int firstLength;
  // The buffers after the first, at their own indexes.
  private final MemoryRegion[] regions;
  private final long[] offsets;
  private final int[] lengths;
  private long id;
  private int buffers;
  private long totalBytes;

  WorkRequest(int maxBuffers) {
    this.maxBuffers = maxBuffers;
    regions = new MemoryRegion[maxBuffers];
    offsets = new long[maxBuffers];
    lengths = new int[maxBuffers];
  }

  final void reset(long newId) {
    id = newId;
    buffers = 0;
    totalBytes = 0;
  }

  @SuppressWarnings("ReferenceEquality")
  final void add(MemoryRegion region, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, region.length());
    // Skipping a region's store skips the collector's write barrier; the region rarely changes.
    if (buffers == 0 && maxBuffers > 0) {
      if (firstRegion != region) {
        firstRegion = region;
      }
      firstOffset = offset;
      firstLength = length;
    } else {
      if (regions[buffers] != region) {
        regions[buffers] = region;
      }
      offsets[buffers] = offset;
      lengths[buffers] = length;
    }
    buffers++;
    totalBytes += length;
  }

  /** The caller's id, which the completion returns. */
  public final long id() {
    return id;
  }

  /** The number of buffers. */
  public final int buffers() {
    return buffers;
  }

  /** The sum of the buffers' lengths. */
  public final long totalBytes() {
    return totalBytes;
  }

  /** The region that buffer {@code index} is in. */
  public final MemoryRegion region(int index) {
    return index == 0 ? Objects.requireNonNull(firstRegion) : regions[index];
  }

  /** Where buffer {@code index} starts in its region. */
  public final long offset(int index) {
    return index == 0 ? firstOffset : offsets[index];
  }

  /** The length of buffer {@code index}. */
  public final int length(int index) {
    return index == 0 ? firstLength : lengths[index];
  }
}
