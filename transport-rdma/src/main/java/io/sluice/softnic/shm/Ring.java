package io.sluice.softnic.shm;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.softnic.wire.WireViolation;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * One direction of a circuit, for one writer and one reader that do not trust each other.
 *
 * <p>A record starts on a cache line, with a word that holds its length and a stamp made from its
 * position. The reader spins on that word alone, and nobody clears used records, so a message costs
 * no cache line but its own. A record that meets the end of the ring runs on into an overhang.
 */
public final class Ring {
  static final int CAPACITY = 128 * 1024;
  private static final int LINE = Circuit.LOAN_ALIGNMENT;
  private static final int WORD = Circuit.LOAN_OFFSET;

  // Two lines each, because processors fetch lines in pairs.
  private static final int READ_POSITION = 0;
  private static final int READER_STATE = 2 * LINE;
  private static final int RECORDS = 4 * LINE;

  /** The memory that a ring takes. */
  public static final int BYTES = RECORDS + CAPACITY + Circuit.MAX_PACKET_BYTES + WORD + LINE;

  /** The reader is spinning. */
  static final int AWAKE = 0;

  /** The reader wants to be woken for the next record. */
  static final int ASLEEP = 1;

  /** The reader also wants to be woken for room in the ring that it writes. */
  static final int STARVED = 2;

  private final SegmentBuffer buffer;
  private final UnsafeBuffer words;

  /** How far this end has written, or read. */
  private long position;

  /** The writer's last sight of the reader's position. */
  private long read;

  private int claimed;

  private boolean corrupt;

  /** One end's view of {@link #BYTES} of native memory. */
  public Ring(MemorySegment memory) {
    buffer = new SegmentBuffer(memory);
    words = new UnsafeBuffer(memory.address(), Math.toIntExact(memory.byteSize()));
  }

  SegmentBuffer buffer() {
    return buffer;
  }

  long position() {
    return position;
  }

  private static int offset(long position) {
    return RECORDS + ((int) position & (CAPACITY - 1));
  }

  private static int stamp(long position) {
    return (int) (position / LINE) | Integer.MIN_VALUE;
  }

  private static int recordBytes(int length) {
    return (WORD + length + LINE - 1) & -LINE;
  }

  /** A packet ends with its record, so that a full payload is copied in whole cache lines. */
  private int packetOffset(int length) {
    return offset(position) + recordBytes(length) - length;
  }

  /** The offset for a packet, or -1 if there is no room. */
  int claim(int length) {
    claimed = length;
    return position + recordBytes(length) - read <= CAPACITY || hasRoom()
        ? packetOffset(length)
        : -1;
  }

  /** The offset for a packet of {@code maxLength} at most, or -1 if there is no room. */
  int lend(int maxLength) {
    return claim(maxLength) < 0 ? -1 : offset(position) + WORD;
  }

  /** Publishes the start of what was lent, after moving it if it does not end with its record. */
  void commitLoan(int length) {
    int lent = offset(position) + WORD;
    if (packetOffset(length) != lent) {
      buffer.putBytes(packetOffset(length), buffer, lent, length);
    }
    claimed = length;
    commit();
  }

  /** Looks at the reader's position again, and returns whether the latest claim fits now. */
  boolean hasRoom() {
    long latest = words.getLongAcquire(READ_POSITION);
    if (latest < read || latest > position) {
      corrupt = true;
      return false;
    }
    read = latest;
    return position + recordBytes(claimed) - read <= CAPACITY;
  }

  /** Whether the reader has claimed a position that it cannot be at. */
  boolean isCorrupt() {
    return corrupt;
  }

  void commit() {
    long next = position + recordBytes(claimed);
    // Old data where the next record will start must not pass for that record.
    if ((int) (words.getLong(offset(next)) >>> 32) == stamp(next)) {
      words.putLong(offset(next), 0);
    }
    words.putLongRelease(offset(position), (long) stamp(position) << 32 | claimed);
    position = next;
  }

  boolean hasRecord() {
    return (int) (words.getLongAcquire(offset(position)) >>> 32) == stamp(position);
  }

  /**
   * Hands over the next packet, and returns whether there was one. Throws {@link WireViolation}.
   */
  public boolean read(PacketHandler handler) {
    int offset = offset(position);
    long word = words.getLongAcquire(offset);
    if ((int) (word >>> 32) != stamp(position)) {
      return false;
    }
    int length = (int) word;
    if (length < 0 || length > Circuit.MAX_PACKET_BYTES) {
      throw new WireViolation("a ring record of " + Integer.toUnsignedString(length) + " bytes");
    }
    handler.onPacket(buffer, packetOffset(length), length);
    position += recordBytes(length);
    words.putLongRelease(READ_POSITION, position);
    return true;
  }

  /**
   * Tells the writer the reader's state. A full fence must follow before the reader looks again.
   */
  void announce(int state) {
    words.putIntRelease(READER_STATE, state);
  }

  /**
   * For the writer, after it published: whether the reader was at least so sleepy, and needs a
   * bell.
   */
  boolean rouse(int sleepiness) {
    VarHandle.fullFence();
    return words.getIntAcquire(READER_STATE) >= sleepiness
        && words.getAndSetInt(READER_STATE, AWAKE) != AWAKE;
  }
}
