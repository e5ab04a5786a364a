package io.sluice.internal.codec;

import static java.util.Map.entry;

import io.sluice.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;

/** A value that always takes the same number of bytes. */
record FixedFormat<T>(Class<T> type, int bytes, Writer<T> writer, Reader<T> reader)
    implements Format {
  interface Writer<T> {
    long write(T value, MemorySegment out, long at, long limit);
  }

  interface Reader<T> {
    T read(MemorySegment in, long at, long end);
  }

  static final Map<Class<?>, Format> BY_TYPE =
      Map.ofEntries(
          of(Boolean.class, 1, Primitives::write, Primitives::readBoolean),
          of(Byte.class, 1, Primitives::write, Primitives::readByte),
          of(Character.class, 2, Primitives::write, Primitives::readChar),
          of(Short.class, 2, Primitives::write, Primitives::readShort),
          of(Integer.class, 4, Primitives::write, Primitives::readInt),
          of(Float.class, 4, Primitives::write, Primitives::readFloat),
          of(Long.class, 8, Primitives::write, Primitives::readLong),
          of(Double.class, 8, Primitives::write, Primitives::readDouble),
          of(Instant.class, 12, FixedFormat::writeInstant, FixedFormat::readInstant),
          of(UUID.class, 16, FixedFormat::writeUuid, FixedFormat::readUuid),
          of(
              RemoteRegion.class,
              RemoteRegionCodec.BYTES,
              FixedFormat::writeHandle,
              FixedFormat::readHandle));

  private static <T> Map.Entry<Class<?>, Format> of(
      Class<T> type, int bytes, Writer<T> writer, Reader<T> reader) {
    return entry(type, new FixedFormat<>(type, bytes, writer, reader));
  }

  @Override
  public long write(Object value, MemorySegment out, long at, long limit, int depth) {
    return writer.write(type.cast(value), out, at, limit);
  }

  @Override
  public Object read(MemorySegment in, long at, long end, int depth) {
    BuiltInCodecs.requireLength((int) (end - at), bytes);
    return reader.read(in, at, end);
  }

  private static long writeInstant(Instant time, MemorySegment out, long at, long limit) {
    long nanosAt = Primitives.write(time.getEpochSecond(), out, at, limit);
    return Primitives.write(time.getNano(), out, nanosAt, limit);
  }

  private static Instant readInstant(MemorySegment in, long at, long end) {
    long seconds = Primitives.readLong(in, at, end);
    int nanos = Primitives.readInt(in, at + Long.BYTES, end);
    if (nanos < 0
        || nanos > Instant.MAX.getNano()
        || seconds < Instant.MIN.getEpochSecond()
        || seconds > Instant.MAX.getEpochSecond()) {
      throw new IllegalArgumentException("an Instant is out of range");
    }
    return Instant.ofEpochSecond(seconds, nanos);
  }

  private static long writeUuid(UUID id, MemorySegment out, long at, long limit) {
    long lowAt = Primitives.write(id.getMostSignificantBits(), out, at, limit);
    return Primitives.write(id.getLeastSignificantBits(), out, lowAt, limit);
  }

  private static UUID readUuid(MemorySegment in, long at, long end) {
    return new UUID(
        Primitives.readLong(in, at, end), Primitives.readLong(in, at + Long.BYTES, end));
  }

  /** A handle is a record, but only its own codec ties it to the connection that it comes by. */
  private static long writeHandle(RemoteRegion handle, MemorySegment out, long at, long limit) {
    return at + RemoteRegionCodec.INSTANCE.encode(handle, out, at, (int) Math.max(0, limit - at));
  }

  private static RemoteRegion readHandle(MemorySegment in, long at, long end) {
    return RemoteRegionCodec.INSTANCE.decode(in, at, (int) (end - at));
  }
}
