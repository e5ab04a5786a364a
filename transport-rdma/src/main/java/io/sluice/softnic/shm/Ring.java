package io.sluice.softnic.shm;

import io.sluice.buffer.SegmentBuffer;
import io.sluice.softnic.wire.Circuit;
import io.sluice.softnic.wire.PacketHandler;
import io.sluice.softnic.wire.WireViolation;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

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
  private static final int LINE_SHIFT = Integer.numberOfTrailingZeros(LINE);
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

  /** How far this end has written, or read. */
  private long position;

  /** The writer's last sight of the reader's position. */
  private long read;

  private int claimed;

  private boolean corrupt;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the load.
  private long secondLine;

  /** One end's view of {@link #BYTES} of native memory. */
  public Ring(MemorySegment memory) {
    buffer = new SegmentBuffer(memory);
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
    return (int) (position >>> LINE_SHIFT) | Integer.MIN_VALUE;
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
    return fits(length) ? packetOffset(length) : -1;
  }

  /** The offset for a packet of {@code maxLength} at most, or -1 if there is no room. */
  int lend(int maxLength) {
    return fits(maxLength) ? offset(position) + WORD : -1;
  }

  /** Publishes the start of what was lent, after moving it if it does not end with its record. */
  void commitLoan(int length) {
    if (recordBytes(length) != WORD + length) {
      buffer.putBytes(packetOffset(length), buffer, offset(position) + WORD, length);
    }
    publish(length);
  }

  /** Whether the latest claim fits now. */
  boolean hasRoom() {
    return fits(claimed);
  }

  private boolean fits(int length) {
    long end = position + recordBytes(length);
    return end - read <= CAPACITY || (lookAtReader() && end - read <= CAPACITY);
  }

  private boolean lookAtReader() {
    long latest = buffer.getLongAcquire(READ_POSITION);
    corrupt |= latest < read || latest > position;
    read = corrupt ? read : latest;
    return !corrupt;
  }

  /** Whether the reader has claimed a position that it cannot be at. */
  boolean isCorrupt() {
    return corrupt;
  }

  void commit() {
    publish(claimed);
  }

  private void publish(int length) {
    long start = position;
    long next = start + recordBytes(length);
    SegmentBuffer memory = buffer;
    position = next;
    // Old data where the next record will start must not pass for that record.
    if (isRecord(memory.getLongAcquire(offset(next)), next)) {
      memory.putLong(offset(next), 0);
    }
    memory.putLongRelease(offset(start), (long) stamp(start) << 32 | length);
  }

  private static boolean isRecord(long word, long position) {
    return (int) (word >>> 32) == stamp(position);
  }

  boolean hasRecord() {
    long at = position;
    // Most records take two lines, and waiting on both fetches them side by side.
    secondLine = buffer.getLong(offset(at) + LINE);
    return isRecord(buffer.getLongAcquire(offset(at)), at);
  }

  /**
   * Hands over the next packet, and returns whether there was one. Throws {@link WireViolation}.
   */
  public boolean read(PacketHandler handler) {
    long start = position;
    long word = buffer.getLongAcquire(offset(start));
    if (!isRecord(word, start)) {
      return false;
    }
    int length = (int) word;
    if (length < 0 || length > Circuit.MAX_PACKET_BYTES) {
      throw new WireViolation("a ring record of " + Integer.toUnsignedString(length) + " bytes");
    }
    int recordBytes = recordBytes(length);
    position = start + recordBytes;
    handler.onPacket(buffer, offset(start) + recordBytes - length, length);
    buffer.putLongRelease(READ_POSITION, position);
    return true;
  }

  /**
   * Tells the writer the reader's state. A full fence must follow before the reader looks again.
   */
  void announce(int state) {
    buffer.putLongRelease(READER_STATE, state);
  }

  /**
   * For the writer, after it published: whether the reader was at least so sleepy, and needs a
   * bell.
   */
  boolean rouse(int sleepiness) {
    VarHandle.fullFence();
    return buffer.getLongAcquire(READER_STATE) >= sleepiness
        && buffer.getAndSetLong(READER_STATE, AWAKE) != AWAKE;
  }
}
