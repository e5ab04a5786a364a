package io.sluice.internal.codec;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A value behind its length, as everything but a primitive is. The prefix is one byte: 0 for null,
 * or the length plus one, or 255 and then the length in four bytes.
 */
final class Prefixed {
  private static final int NULL = -1;
  private static final int ABSENT = -2;
  private static final int MAX_SHORT = 253;
  private static final int LONG_MARK = 255;
  private static final int LONG_BYTES = 1 + Integer.BYTES;

  /** The most that {@code maxMessageBytes} can be. */
  private static final int MAX_LENGTH = 1 << 30;

  private Prefixed() {}

  static long write(
      Format format, @Nullable Object value, MemorySegment out, long at, long limit, int depth) {
    if (value == null) {
      return Primitives.write((byte) 0, out, at, limit);
    }
    long start = at + prefixBytes(format.minLength(value));
    long end = format.write(value, out, start, limit, depth);
    if (end - start > MAX_SHORT) {
      return finishLong(out, at, start, end - start, limit);
    }
    Primitives.write((byte) (end - start + 1), out, at, limit);
    return end;
  }

  private static long finishLong(MemorySegment out, long at, long start, long length, long limit) {
    if (length > MAX_LENGTH) {
      throw new IllegalArgumentException("a value takes more than 1 GiB");
    }
    long place = at + LONG_BYTES;
    if (start != place && place + length <= limit) {
      MemorySegment.copy(out, start, out, place, length);
    }
    return writeCount((int) length, out, at, limit) + length;
  }

  /** Writes a number of elements in the form of a prefix. */
  static long writeCount(int count, MemorySegment out, long at, long limit) {
    return count <= MAX_SHORT
        ? Primitives.write((byte) (count + 1), out, at, limit)
        : Primitives.write(count, out, Primitives.write((byte) LONG_MARK, out, at, limit), limit);
  }

  /**
   * Reads a field's prefix, for {@link #read} and {@link #next}. The peer may be changing the
   * bytes, so this is the only reading of it.
   */
  static int fieldLength(MemorySegment in, long at, long end) {
    if (at >= end) {
      return ABSENT;
    }
    int first = Byte.toUnsignedInt(Primitives.readByte(in, at, end));
    int length = first == LONG_MARK ? longLength(in, at + 1, end) : first - 1;
    if (next(at, length) > end) {
      throw falseLength(length, end - at);
    }
    return length;
  }

  private static int longLength(MemorySegment in, long at, long end) {
    int length = Primitives.readInt(in, at, end);
    if (length <= MAX_SHORT) {
      throw falseLength(length, end - at);
    }
    return length;
  }

  /** As {@link #fieldLength}, for an element, which may not be missing. */
  static int elementLength(MemorySegment in, long at, long end) {
    if (at >= end) {
      throw new IllegalArgumentException("a collection has fewer elements than its count");
    }
    return fieldLength(in, at, end);
  }

  /**
   * Reads a number of elements, each of which takes a byte or more. They start at its prefix's end.
   */
  static int readCount(MemorySegment in, long at, long end) {
    int count = fieldLength(in, at, end);
    if (count < 0) {
      throw new IllegalArgumentException("a collection has no count");
    }
    return count;
  }

  static @Nullable Object read(Format format, MemorySegment in, long at, int length, int depth) {
    if (length < 0) {
      return length == NULL ? null : format.absent();
    }
    long start = at + prefixBytes(length);
    return format.read(in, start, start + length, depth);
  }

  /** Where the value ends whose prefix is at {@code at}. */
  static long next(long at, int length) {
    return at + prefixBytes(length) + Math.max(length, 0);
  }

  static int prefixBytes(long length) {
    return length <= MAX_SHORT ? 1 : LONG_BYTES;
  }

  private static IllegalArgumentException falseLength(int length, long left) {
    return new IllegalArgumentException(
        "a false length of " + length + ", with " + left + " bytes left");
  }
}
