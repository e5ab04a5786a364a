package io.sluice.internal.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.sluice.Codec;
import io.sluice.buffer.LittleEndian;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.Function;

/**
 * The codecs of {@link Codec}'s static methods. All decode to copies, so every operator is safe.
 */
public final class BuiltInCodecs {
  public static final Codec<byte[]> BYTES = new Bytes();
  public static final Codec<String> UTF8 =
      mapped(
              BYTES,
              bytes -> new String(bytes, StandardCharsets.UTF_8),
              text -> text.getBytes(StandardCharsets.UTF_8))
          .named("utf8");
  public static final Codec<Integer> INT32 = new Int32();
  public static final Codec<Long> INT64 = new Int64();
  public static final Codec<Double> FLOAT64 =
      mapped(INT64, Double::longBitsToDouble, Double::doubleToRawLongBits).named("float64");
  public static final Codec<ByteBuf> BYTE_BUF = new Buffers();

  private BuiltInCodecs() {}

  public static <T, U> Codec<U> mapped(
      Codec<T> inner,
      Function<? super T, ? extends U> afterDecode,
      Function<? super U, ? extends T> beforeEncode) {
    return new Codec<>() {
      @Override
      public int encode(U message, MemorySegment target, long offset, int room) {
        T converted = beforeEncode.apply(message);
        int length = -1;
        try {
          length = inner.encode(converted, target, offset, room);
          return length;
        } finally {
          if (length < 0 || length > room) {
            inner.discard(converted);
          }
        }
      }

      @Override
      public U decode(MemorySegment source, long offset, int length) {
        return afterDecode.apply(inner.decode(source, offset, length));
      }

      @Override
      public Optional<String> typeName() {
        return inner.typeName();
      }
    };
  }

  static void requireLength(int length, int expected) {
    if (length != expected) {
      throw new IllegalArgumentException("expected " + expected + " bytes but got " + length);
    }
  }

  private static final class Bytes implements Codec<byte[]> {
    @Override
    public int encode(byte[] message, MemorySegment target, long offset, int room) {
      if (message.length <= room) {
        MemorySegment.copy(message, 0, target, ValueLayout.JAVA_BYTE, offset, message.length);
      }
      return message.length;
    }

    @Override
    public byte[] decode(MemorySegment source, long offset, int length) {
      byte[] message = new byte[length];
      MemorySegment.copy(source, ValueLayout.JAVA_BYTE, offset, message, 0, length);
      return message;
    }
  }

  private static final class Int32 implements Codec<Integer> {
    @Override
    public int encode(Integer message, MemorySegment target, long offset, int room) {
      if (room >= Integer.BYTES) {
        target.set(LittleEndian.INT, offset, message);
      }
      return Integer.BYTES;
    }

    @Override
    public Integer decode(MemorySegment source, long offset, int length) {
      requireLength(length, Integer.BYTES);
      return source.get(LittleEndian.INT, offset);
    }

    @Override
    public Optional<String> typeName() {
      return Optional.of("int32");
    }
  }

  private static final class Int64 implements Codec<Long> {
    @Override
    public int encode(Long message, MemorySegment target, long offset, int room) {
      if (room >= Long.BYTES) {
        target.set(LittleEndian.LONG, offset, message);
      }
      return Long.BYTES;
    }

    @Override
    public Long decode(MemorySegment source, long offset, int length) {
      requireLength(length, Long.BYTES);
      return source.get(LittleEndian.LONG, offset);
    }

    @Override
    public Optional<String> typeName() {
      return Optional.of("int64");
    }
  }

  private static final class Buffers implements Codec<ByteBuf> {
    @Override
    public int encode(ByteBuf message, MemorySegment target, long offset, int room) {
      int length = message.readableBytes();
      if (length <= room) {
        message.getBytes(message.readerIndex(), target.asSlice(offset, length).asByteBuffer());
        message.release();
      }
      return length;
    }

    @Override
    public ByteBuf decode(MemorySegment source, long offset, int length) {
      return Unpooled.unreleasableBuffer(
          Unpooled.wrappedBuffer(BYTES.decode(source, offset, length)));
    }

    @Override
    public void discard(ByteBuf message) {
      // One that was sent after its last release has failed its stream already.
      if (message.refCnt() > 0) {
        message.release();
      }
    }
  }
}
