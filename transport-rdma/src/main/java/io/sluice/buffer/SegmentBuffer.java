package io.sluice.buffer;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.agrona.BufferUtil;
import org.agrona.UnsafeApi;

/**
 * Off-heap memory as little-endian numbers. A segment's own accessors are too much code for the
 * compiler to inline on the data path, and a system property can switch off the bounds checks of
 * Agrona's buffers. These are small, and always checked.
 */
public final class SegmentBuffer {
  private static final boolean SWAPS = ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN;

  public static final SegmentBuffer EMPTY = new SegmentBuffer(MemorySegment.NULL);

  private final MemorySegment segment;

  private final long address;
  private long size;

  /** Wraps native memory of under 2 GiB. Its owner calls {@link #invalidate} before freeing it. */
  public SegmentBuffer(MemorySegment memory) {
    if (!memory.isNative()) {
      throw new IllegalArgumentException("The segment is on the heap. Allocate it from an Arena.");
    }
    segment = memory;

    address = memory.address();
    size = Math.toIntExact(memory.byteSize());
  }

  /** Zeroed memory that lives as long as the buffer. */
  public static SegmentBuffer allocate(int bytes) {
    return new SegmentBuffer(Arena.ofAuto().allocate(bytes, Long.BYTES));
  }

  /** The same memory, for codecs and for copies to and from users' segments. */
  public MemorySegment segment() {
    return segment;
  }

  /** Makes every later access throw, where it would otherwise reach freed memory. */
  public void invalidate() {
    size = 0;
  }

  private long at(int offset, int bytes) {
    long start = Integer.toUnsignedLong(offset);
    if (start + bytes > size) {
      throw new IndexOutOfBoundsException(offset);
    }
    return address + start;
  }

  private long range(int offset, int length) {
    return address + Objects.checkFromIndexSize(offset, length, size);
  }

  public int getUnsignedByte(int offset) {
    return Byte.toUnsignedInt(UnsafeApi.getByte(at(offset, Byte.BYTES)));
  }

  public int getUnsignedShort(int offset) {
    short value = UnsafeApi.getShort(at(offset, Short.BYTES));
    return Short.toUnsignedInt(SWAPS ? Short.reverseBytes(value) : value);
  }

  public int getInt(int offset) {
    int value = UnsafeApi.getInt(at(offset, Integer.BYTES));
    return SWAPS ? Integer.reverseBytes(value) : value;
  }

  public long getLong(int offset) {
    long value = UnsafeApi.getLong(at(offset, Long.BYTES));
    return SWAPS ? Long.reverseBytes(value) : value;
  }

  /**
   * For an aligned word that another thread or process publishes, in the processor's byte order.
   */
  public long getLongAcquire(int offset) {
    return UnsafeApi.getLongAcquire(null, at(offset, Long.BYTES));
  }

  public void putLongRelease(int offset, long value) {
    UnsafeApi.putLongRelease(null, at(offset, Long.BYTES), value);
  }

  public long getAndSetLong(int offset, long value) {
    return UnsafeApi.getAndSetLong(null, at(offset, Long.BYTES), value);
  }

  public byte[] getBytes(int offset, int length) {
    long from = range(offset, length);
    byte[] bytes = new byte[length];
    UnsafeApi.copyMemory(null, from, bytes, BufferUtil.ARRAY_BASE_OFFSET, length);
    return bytes;
  }

  public String getText(int offset, int length) {
    return new String(getBytes(offset, length), StandardCharsets.UTF_8);
  }

  public void putByte(int offset, int value) {
    UnsafeApi.putByte(at(offset, Byte.BYTES), (byte) value);
  }

  public void putShort(int offset, int value) {
    short bits = SWAPS ? Short.reverseBytes((short) value) : (short) value;
    UnsafeApi.putShort(at(offset, Short.BYTES), bits);
  }

  public void putInt(int offset, int value) {
    UnsafeApi.putInt(at(offset, Integer.BYTES), SWAPS ? Integer.reverseBytes(value) : value);
  }

  public void putLong(int offset, long value) {
    UnsafeApi.putLong(at(offset, Long.BYTES), SWAPS ? Long.reverseBytes(value) : value);
  }

  public void putBytes(int offset, byte[] bytes) {
    UnsafeApi.copyMemory(
        bytes, BufferUtil.ARRAY_BASE_OFFSET, null, range(offset, bytes.length), bytes.length);
  }

  /** Copies from {@code source}, which may be this buffer and may overlap the target. */
  public void putBytes(int offset, SegmentBuffer source, int sourceOffset, int length) {
    try {
      UnsafeApi.copyMemory(source.range(sourceOffset, length), range(offset, length), length);
    } finally {
      // The source may be an allocated buffer that its owner is replacing.
      Reference.reachabilityFence(source);
    }
  }
}
