package io.sluice.port;

import io.sluice.buffer.SegmentBuffer;

/** The room that a {@link SlotPort} has lent for one link message. A port reuses the object. */
public final class Slot {
  private final int alignment;
  private SegmentBuffer buffer;
  private int offset;
  private int limit;

  /** {@code alignment} is a power of two; see {@link #alignedEnd}. */
  public Slot(SegmentBuffer buffer, int alignment) {
    this.buffer = buffer;
    this.alignment = alignment;
  }

  /** For the port. */
  @SuppressWarnings("ReferenceEquality")
  public Slot wrap(SegmentBuffer newBuffer, int newOffset, int room) {
    // Skipping the store skips the collector's write barrier.
    if (buffer != newBuffer) {
      buffer = newBuffer;
    }
    offset = newOffset;
    limit = newOffset + room;
    return this;
  }

  public SegmentBuffer buffer() {
    return buffer;
  }

  public int offset() {
    return offset;
  }

  /** Whether it lies in the wire itself, so that a commit sends it without waiting for a flush. */
  public boolean isInWire() {
    return alignment > 1;
  }

  /** The offset at which the room ends. */
  public int limit() {
    return limit;
  }

  /**
   * The first offset from {@code end} on at which a message can end and be sent where it lies. The
   * port has to move a message that ends anywhere else.
   */
  public int alignedEnd(int end) {
    return (end + alignment - 1) & -alignment;
  }
}
