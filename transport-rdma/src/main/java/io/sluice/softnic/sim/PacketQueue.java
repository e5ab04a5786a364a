package io.sluice.softnic.sim;

import io.sluice.buffer.SegmentBuffer;

/** Packets end to end, each after its 4-byte length, in memory that grows up to a limit. */
final class PacketQueue {
  /** The bytes before each packet. */
  private static final int PREFIX_BYTES = Integer.BYTES;

  private final int limit;
  private int capacity = 1024;
  private SegmentBuffer buffer = SegmentBuffer.allocate(capacity);
  private int head;
  private int tail;
  private int claimed;

  PacketQueue(int limitBytes) {
    limit = limitBytes;
  }

  SegmentBuffer buffer() {
    return buffer;
  }

  /** The offset for a packet, or -1 if it would pass the limit. May move the queue's memory. */
  int claim(int length) {
    int needed = tail - head + PREFIX_BYTES + length;
    if (needed > limit) {
      return -1;
    }
    if (head + needed > capacity) {
      SegmentBuffer old = buffer;
      // Twice the need, so that moving the bytes down stays rare.
      if (needed * 2 > capacity) {
        capacity = Integer.highestOneBit(needed) * 4;
        buffer = SegmentBuffer.allocate(capacity);
      }
      buffer.putBytes(0, old, head, tail - head);

      tail -= head;
      head = 0;
    }
    claimed = length;
    return tail + PREFIX_BYTES;
  }

  /** Adds the latest claim, and returns its length. */
  int commit() {
    buffer.putInt(tail, claimed);
    tail += PREFIX_BYTES + claimed;
    return claimed;
  }

  int bytes() {
    return tail - head;
  }

  int firstOffset() {
    return head + PREFIX_BYTES;
  }

  int firstLength() {
    return buffer.getInt(head);
  }

  void removeFirst() {
    head += PREFIX_BYTES + firstLength();
    if (head == tail) {
      clear();
    }
  }

  void clear() {
    head = 0;
    tail = 0;
  }
}
