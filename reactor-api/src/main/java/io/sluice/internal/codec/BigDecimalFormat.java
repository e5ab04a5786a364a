package io.sluice.internal.codec;

import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;

/** A scale, then the unscaled value: a long if it fits one, and otherwise its big-endian bytes. */
record BigDecimalFormat() implements Format {
  // Without these a few bytes from a peer could make the handler's first sum take minutes.
  private static final int MAX_SCALE = 10_000;
  private static final int MAX_UNSCALED_BYTES = 4096;

  private static final int DIGITS_IN_A_LONG = 18;

  @Override
  public long write(Object value, MemorySegment out, long at, long limit, int depth) {
    BigDecimal number = (BigDecimal) value;
    int scale = checkedScale(number.scale());
    long start = Primitives.write(scale, out, at, limit);
    if (number.precision() <= DIGITS_IN_A_LONG) {
      return Primitives.write(number.scaleByPowerOfTen(scale).longValue(), out, start, limit);
    }
    BigInteger unscaled = number.unscaledValue();
    if (unscaled.bitLength() < Long.SIZE) {
      return Primitives.write(unscaled.longValue(), out, start, limit);
    }
    byte[] bytes = unscaled.toByteArray();
    checkLength(bytes.length);
    return Primitives.write(bytes, out, start, limit);
  }

  @Override
  public Object read(MemorySegment in, long at, long end, int depth) {
    long start = at + Integer.BYTES;
    int length = (int) (end - start);
    checkLength(length);
    int scale = checkedScale(Primitives.readInt(in, at, end));
    return length == Long.BYTES
        ? BigDecimal.valueOf(Primitives.readLong(in, start, end), scale)
        : new BigDecimal(new BigInteger(BuiltInCodecs.BYTES.decode(in, start, length)), scale);
  }

  private static int checkedScale(int scale) {
    if (scale < -MAX_SCALE || scale > MAX_SCALE) {
      throw new IllegalArgumentException(
          "a BigDecimal's scale must be within " + MAX_SCALE + " of zero, and is " + scale);
    }
    return scale;
  }

  private static void checkLength(int bytes) {
    if (bytes < Long.BYTES || bytes > MAX_UNSCALED_BYTES) {
      throw new IllegalArgumentException(
          "a BigDecimal's digits take 8 to " + MAX_UNSCALED_BYTES + " bytes, not " + bytes);
    }
  }
}
