package io.sluice.transport.stream;

import io.sluice.buffer.SegmentBuffer;
import java.lang.foreign.MemorySegment;

/**
 * A stream's messages that lie one behind another in a slot. It stands on the first when a sink
 * gets it, and its bytes are valid only during that call.
 */
public final class MessageCursor {
  private static final int NEXT_MESSAGE = Frames.DATA | Frames.SAME_STREAM;

  private final int maxMessageBytes;
  private SegmentBuffer slot = SegmentBuffer.EMPTY;
  private int offset;
  private int length;
  private int end;
  private int count;
  private int most;

  MessageCursor(int maxMessageBytes) {
    this.maxMessageBytes = maxMessageBytes;
  }

  /** Stands on a message, from which it may move up to {@code newEnd}. */
  @SuppressWarnings("ReferenceEquality")
  MessageCursor wrap(SegmentBuffer buffer, int newOffset, int newLength, int newEnd) {
    // Skipping the store skips the collector's write barrier.
    if (slot != buffer) {
      slot = buffer;
    }
    offset = newOffset;
    length = newLength;
    end = newEnd;
    count = 1;
    return this;
  }

  /** Lets it give {@code messages} in all. */
  void limit(int messages) {
    most = messages;
  }

  /** The messages that it has stood on. */
  int count() {
    return count;
  }

  public MemorySegment memory() {
    return slot.segment();
  }

  public int offset() {
    return offset;
  }

  public int length() {
    return length;
  }

  /**
   * Moves to the next message, if one follows at once and there is demand and time for it. Any
   * other frame, a malformed one included, is left to the {@link FrameReader}.
   */
  public boolean next() {
    int at = offset + length + Frames.WORD_BYTES;
    if (count == most || at > end) {
      return false;
    }
    int word = slot.getInt(at - Frames.WORD_BYTES);
    int payload = word >>> Frames.LENGTH_SHIFT;
    if ((word & 0xff) != NEXT_MESSAGE || payload > end - at || payload > maxMessageBytes) {
      return false;
    }
    offset = at;
    length = payload;
    count++;
    return true;
  }
}
