package io.sluice.softnic.wire;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import org.agrona.concurrent.UnsafeBuffer;

/** Memory that holds packets. Numbers are little-endian, and every access is bounds-checked. */
public final class PacketBuffer {
  private final MemorySegment bytes;
  private final UnsafeBuffer fields;

  /** Wraps native memory, which the caller keeps alive while it uses this. */
  public PacketBuffer(MemorySegment memory) {
    bytes = memory;
    fields = new UnsafeBuffer(memory.address(), Math.toIntExact(memory.byteSize()));
  }

  /** Wraps an array. */
  public PacketBuffer(byte[] array) {
    bytes = MemorySegment.ofArray(array);
    fields = new UnsafeBuffer(array);
  }

  /** The memory, for copies to and from users' segments, which may be closed at any time. */
  public MemorySegment bytes() {
    return bytes;
  }

  /** The memory, for ordered access. */
  public UnsafeBuffer fields() {
    return fields;
  }

  public int getInt(int offset) {
    return fields.getInt(offset, ByteOrder.LITTLE_ENDIAN);
  }

  public long getLong(int offset) {
    return fields.getLong(offset, ByteOrder.LITTLE_ENDIAN);
  }

  public void putInt(int offset, int value) {
    fields.putInt(offset, value, ByteOrder.LITTLE_ENDIAN);
  }

  public void putLong(int offset, long value) {
    fields.putLong(offset, value, ByteOrder.LITTLE_ENDIAN);
  }
}
