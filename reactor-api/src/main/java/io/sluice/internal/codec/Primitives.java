package io.sluice.internal.codec;

import io.sluice.buffer.LittleEndian;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * Primitives at their own width, little-endian. Writes follow {@link Format#write}. A read at or
 * past the end gives zero, as for a field that an older writer does not have. {@link
 * RecordCompiler} calls these by name.
 */
final class Primitives {
  private static final ValueLayout.OfShort SHORT =
      ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private Primitives() {}

  static long write(byte value, MemorySegment out, long at, long limit) {
    if (at < limit) {
      out.set(ValueLayout.JAVA_BYTE, at, value);
    }
    return at + Byte.BYTES;
  }

  static long write(short value, MemorySegment out, long at, long limit) {
    if (at + Short.BYTES <= limit) {
      out.set(SHORT, at, value);
    }
    return at + Short.BYTES;
  }

  static long write(int value, MemorySegment out, long at, long limit) {
    if (at + Integer.BYTES <= limit) {
      out.set(LittleEndian.INT, at, value);
    }
    return at + Integer.BYTES;
  }

  static long write(long value, MemorySegment out, long at, long limit) {
    if (at + Long.BYTES <= limit) {
      out.set(LittleEndian.LONG, at, value);
    }
    return at + Long.BYTES;
  }

  static long write(boolean value, MemorySegment out, long at, long limit) {
    return write((byte) (value ? 1 : 0), out, at, limit);
  }

  static long write(char value, MemorySegment out, long at, long limit) {
    return write((short) value, out, at, limit);
  }

  static long write(float value, MemorySegment out, long at, long limit) {
    return write(Float.floatToRawIntBits(value), out, at, limit);
  }

  static long write(double value, MemorySegment out, long at, long limit) {
    return write(Double.doubleToRawLongBits(value), out, at, limit);
  }

  static long write(byte[] bytes, MemorySegment out, long at, long limit) {
    if (at + bytes.length <= limit) {
      MemorySegment.copy(bytes, 0, out, ValueLayout.JAVA_BYTE, at, bytes.length);
    }
    return at + bytes.length;
  }

  static byte readByte(MemorySegment in, long at, long end) {
    return at < end ? in.get(ValueLayout.JAVA_BYTE, at) : 0;
  }

  static short readShort(MemorySegment in, long at, long end) {
    return at + Short.BYTES <= end ? in.get(SHORT, at) : absent(at, end);
  }

  static int readInt(MemorySegment in, long at, long end) {
    return at + Integer.BYTES <= end ? in.get(LittleEndian.INT, at) : absent(at, end);
  }

  static long readLong(MemorySegment in, long at, long end) {
    return at + Long.BYTES <= end ? in.get(LittleEndian.LONG, at) : absent(at, end);
  }

  static boolean readBoolean(MemorySegment in, long at, long end) {
    byte value = readByte(in, at, end);
    if ((value & ~1) != 0) {
      throw new IllegalArgumentException("a boolean cannot be " + value);
    }
    return value == 1;
  }

  static char readChar(MemorySegment in, long at, long end) {
    return (char) readShort(in, at, end);
  }

  static float readFloat(MemorySegment in, long at, long end) {
    return Float.intBitsToFloat(readInt(in, at, end));
  }

  static double readDouble(MemorySegment in, long at, long end) {
    return Double.longBitsToDouble(readLong(in, at, end));
  }

  private static byte absent(long at, long end) {
    if (at < end) {
      throw new IllegalArgumentException("the bytes end in the middle of a number");
    }
    return 0;
  }

  static ValueLayout layoutOf(Class<?> primitive) {
    ValueLayout layout =
        switch (primitive.getName()) {
          case "boolean" -> ValueLayout.JAVA_BOOLEAN;
          case "byte" -> ValueLayout.JAVA_BYTE;
          case "char" -> ValueLayout.JAVA_CHAR;
          case "short" -> ValueLayout.JAVA_SHORT;
          case "int" -> ValueLayout.JAVA_INT;
          case "float" -> ValueLayout.JAVA_FLOAT;
          case "long" -> ValueLayout.JAVA_LONG;
          case "double" -> ValueLayout.JAVA_DOUBLE;
          default -> throw new IllegalArgumentException(primitive + " is not a primitive");
        };
    return layout.withByteAlignment(1).withOrder(ByteOrder.LITTLE_ENDIAN);
  }
}
