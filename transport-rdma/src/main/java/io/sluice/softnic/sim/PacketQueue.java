package io.sluice.softnic.sim;

import io.sluice.buffer.SegmentBuffer;

/** Packets end to end, each after its 4-byte length, in memory that grows up to a limit. */
final class PacketQueue {
  /** The bytes before each packet. */
  private static final int PREFIX_BYTES = Integer.BYTES;

  private final int limit;
  private byte[] array = new byte[1024];
  private SegmentBuffer buffer = new SegmentBuffer(array);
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
    if (head + needed > array.length) {
      // Twice the need, so that moving the bytes down stays rare.
      byte[] target =
          needed * 2 > array.length ? new byte[Integer.highestOneBit(needed) * 4] : array;
      System.arraycopy(array, head, target, 0, tail - head);
      tail -= head;
      head = 0;
      if (target.length != array.length) {
        array = target;
        buffer = new SegmentBuffer(target);
      }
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

  public int firstOffset() {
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
