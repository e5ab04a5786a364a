package io.sluice.internal.codec;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;

/** UTF-8, written without the array that {@link String#getBytes} would allocate. */
record StringFormat() implements Format {
  private static final int SCRATCH_BYTES = 1024;

  /** A string can be made only from an array, of which it takes its own copy. */
  private static final ThreadLocal<byte[]> SCRATCH =
      ThreadLocal.withInitial(() -> new byte[SCRATCH_BYTES]);

  @Override
  public long write(Object value, MemorySegment out, long at, long limit, int depth) {
    String text = (String) value;
    long end = at + text.length();
    // The JDK copies ASCII in bulk, and needs room for a terminator that is not sent.
    if (end < limit && isAscii(text)) {
      out.setString(at, text);
      return end;
    }
    return writeEach(text, out, at, limit);
  }

  private static boolean isAscii(String text) {
    int bits = 0;
    for (int i = 0; i < text.length(); i++) {
      bits |= text.charAt(i);
    }
    return bits < 0x80;
  }

  private static long writeEach(String text, MemorySegment out, long at, long limit) {
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        throw new IllegalArgumentException(
            "a string has half of a surrogate pair at index " + i + ", which UTF-8 cannot carry");
      }
      i += Character.charCount(point);
      int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
      int lead = more == 0 ? 0 : 0xff80 >> more;
      at = Primitives.write((byte) (lead | (point >> (6 * more))), out, at, limit);
      while (more-- > 0) {
        at = Primitives.write((byte) (0x80 | ((point >> (6 * more)) & 0x3f)), out, at, limit);
      }
    }
    return at;
  }

  @Override
  public Object read(MemorySegment in, long at, long end, int depth) {
    int length = (int) (end - at);
    byte[] bytes = length <= SCRATCH_BYTES ? SCRATCH.get() : new byte[length];
    MemorySegment.copy(in, ValueLayout.JAVA_BYTE, at, bytes, 0, length);
    return new String(bytes, 0, length, StandardCharsets.UTF_8);
  }

  @Override
  public long minLength(Object value) {
    return ((String) value).length();
  }
}
