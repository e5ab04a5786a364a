package io.sluice.softnic.wire;

/** Packets end to end, each after its 4-byte length, in memory that grows up to a limit. */
public final class PacketQueue {
  /** The bytes before each packet. */
  public static final int PREFIX_BYTES = Integer.BYTES;

  private final int limit;
  private byte[] array = new byte[1024];
  private PacketBuffer buffer = new PacketBuffer(array);
  private int head;
  private int tail;
  private int claimed;

  public PacketQueue(int limitBytes) {
    limit = limitBytes;
  }

  public PacketBuffer buffer() {
    return buffer;
  }

  /** The offset for a packet, or -1 if it would pass the limit. May move the queue's memory. */
  public int claim(int length) {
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
        buffer = new PacketBuffer(target);
      }
    }
    claimed = length;
    return tail + PREFIX_BYTES;
  }

  /** Adds the latest claim, and returns its length. */
  public int commit() {
    buffer.putInt(tail, claimed);
    tail += PREFIX_BYTES + claimed;
    return claimed;
  }

  public int firstOffset() {
    return head + PREFIX_BYTES;
  }

  public int firstLength() {
    return buffer.getInt(head);
  }

  public void removeFirst() {
    head += PREFIX_BYTES + firstLength();
    if (head == tail) {
      clear();
    }
  }

  public void clear() {
    head = 0;
    tail = 0;
  }
}
